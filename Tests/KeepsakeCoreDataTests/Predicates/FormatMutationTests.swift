import Foundation
import Keepsake
import KeepsakeCoreData
import KeepsakeTesting
import Testing

struct FormatMutationTests {
  private static let samples = Part.formats.map { $0.split(separator: " ").map(String.init) }

  private static let words =
    samples.flatMap { $0 } + [
      "%@", "%K", "\\", "'", "\0", "\u{301}", "1e999", "1e-200", "box", "bytes",
    ]

  /// Whatever a mutant is taken to mean, SQLite and the evaluator in memory must agree on it.
  @Test func mutantsAreAnsweredAlikeOrRefusedWithAPosition() async throws {
    let scale = ProcessInfo.processInfo.environment["KEEPSAKE_TEST_SCALE"].flatMap(Int.init) ?? 1
    let formats = (0..<1_500 * scale).map(Self.mutant)
    var results: [[String?]] = []
    for store in [TestStore.inMemory, .sqliteInMemory] {
      results.append(
        try await Part.check(on: store) { graph in try formats.map { try Self.answer($0, graph) } })
    }
    for (format, (first, second)) in zip(formats, zip(results[0], results[1])) where first != second
    {
      Issue.record("The stores disagree on \(format)")
    }
    #expect(results[0].count { $0 != nil } > formats.count / 20)
  }

  private static func answer(_ format: String, _ graph: ObjectGraph) throws -> String? {
    do {
      return try graph.names(Part.filter(format: format))
    } catch let error as PredicateTranslationError {
      #expect((1...format.count + 1).contains(error.position ?? 0), "\(format)")
      return nil
    } catch let error as QueryError where error.reason == .overflow {
      return "an overflow"
    }
  }

  private static func mutant(seed: Int) -> String {
    var state = UInt64(seed) &* 0x9E37_79B9_7F4A_7C15
    func random(_ limit: Int) -> Int {
      state = state &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
      return Int(state >> 33) % limit
    }
    var parts = samples[random(samples.count)]
    for _ in 0...random(2) {
      let (place, word) = (random(parts.count), words[random(words.count)])
      switch random(6) {
      case 0: parts.insert(word, at: place)
      case 1: parts[place] = String(parts[place].dropLast())
      case 2: parts.swapAt(place, random(parts.count))
      default: parts[place] = word
      }
    }
    return parts.joined(separator: random(8) == 0 ? "" : " ")
  }
}
