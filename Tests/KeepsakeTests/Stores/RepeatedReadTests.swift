import Foundation
import Keepsake
import KeepsakeTesting
import Testing

/// A stack that reads again and again neither falls behind nor holds up the log.
@Suite struct RepeatedReadTests {
  private struct Counter: Entity {
    var value = 0
    var padding = Data()
  }

  private let container: PersistentContainer
  private let context: ObjectContext
  private let id: ObjectID<Counter>
  private let url: URL

  init() async throws {
    container = try await PersistentContainer.forTesting(Counter.self, store: .sqlite)
    context = container.newBackgroundContext()
    id = try await context.performAndSave { $0.insert(Counter()).objectID }
    url = try #require(container.coordinator.storeDescription.url)
  }

  private func readRepeatedly() async throws -> Set<Int> {
    var values: Set<Int> = []
    for _ in 0..<20 { values.insert(try await context.existingObject(with: id).value) }
    return values
  }

  @Test func theNextReadSeesAnyonesCommit() async throws {
    let other = try await container.openAnother()
    let program = try OtherProgram(url, runs: "")
    for value in 1...30 {
      switch value % 3 {
      case 0: try await container.update(Counter.all, .set(\.value, to: value))
      case 1: try await other.update(Counter.all, .set(\.value, to: value))
      default: try program.run("UPDATE Counter SET value = \(value)")
      }
      #expect(try await readRepeatedly() == [value])
    }
  }

  @Test func anIdleStackLetsAnotherProgramEmptyTheLog() async throws {
    #expect(try await readRepeatedly() == [0])
    try OtherProgram(url, runs: "PRAGMA busy_timeout = 60000; PRAGMA wal_checkpoint(TRUNCATE)")
    #expect(try logSize() == 0)
  }

  @Test(arguments: [100_000, 1_500_000])
  func theLogStaysShortWhileReadsAndSavesAlternate(size: Int) async throws {
    for turn in 0..<12_000_000 / size {
      let padding = Data(repeating: UInt8(turn + 1), count: size)
      try await container.update(Counter.all, .set(\.padding, to: padding))
      for _ in 0..<12 { #expect(try await context.count(Counter.all) == 1) }
    }
    #expect(try logSize() < 5_000_000)
  }

  @Test func closingLeavesNoLog() async throws {
    #expect(try await readRepeatedly() == [0])
    await container.close()
    #expect(!FileManager.default.fileExists(atPath: url.path + "-wal"))
  }

  private func logSize() throws -> Int {
    try #require(FileManager.default.attributesOfItem(atPath: url.path + "-wal")[.size] as? Int)
  }
}
