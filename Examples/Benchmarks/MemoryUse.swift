import Foundation
import Keepsake
import KeepsakeTesting

/// How far a job raises the peak of resident memory, each in a new process. It reads `/proc`, so it
/// works on Linux only.
enum MemoryUse: String, CaseIterable {
  case snapshots = "Fetch 100,000 as snapshots"
  case objects = "Fetch 100,000 as managed objects"
  case batches = "Iterate over 1,000,000 in batches"
  case operations = "1,000,000 operations on one context"
  case migration = "Migrate 1,000,000, adding a UUID to each"

  struct Result: Encodable {
    let name: String
    let mebibytes: Double
  }

  /// Makes the store, and starts this program again to measure each job.
  static func measureAll() async throws -> [Result] {
    let folder = try TemporaryFolder()
    let url = folder.url.appendingPathComponent("store")
    defer { withExtendedLifetime(folder) {} }
    var (stored, results) = (0, [Result]())
    for job in allCases {
      let container = try await PersistentContainer.open(
        model: ObjectModel(Item.self), store: .sqlite(url))
      while stored < job.rowCount {
        try await container.transaction { [stored] graph in
          for number in stored..<stored + 100_000 { graph.insert(Item(number: number)) }
        }
        stored += 100_000
      }
      await container.close()
      results.append(try job.measureInNewProcess(storeAt: url))
    }
    return results
  }

  private var rowCount: Int { self == .snapshots || self == .objects ? 100_000 : 1_000_000 }

  private func measureInNewProcess(storeAt url: URL) throws -> Result {
    let output = Pipe()
    let process = Process()
    (process.executableURL, process.standardOutput) = (Bundle.main.executableURL, output)
    process.arguments = ["--memory-of", rawValue, url.path]
    try process.run()
    let text = String(decoding: output.fileHandleForReading.readDataToEndOfFile(), as: UTF8.self)
    process.waitUntilExit()
    guard let mebibytes = Double(text.trimmingCharacters(in: .newlines)) else {
      throw Workload.Mismatch(description: "\(rawValue) failed")
    }
    return Result(name: rawValue, mebibytes: mebibytes)
  }

  func measure(storeAt url: URL) async throws -> Double {
    let container = try await PersistentContainer.open(
      model: ObjectModel(Item.self), store: .sqlite(url))
    let context = container.newBackgroundContext()
    let ids = try await context.fetch(Item.all.limit(1_000).objectIDs)
    let before = try Self.mebibytes("VmRSS")
    switch self {
    case .snapshots: _ = try await context.fetch(Item.all)
    case .objects: try await context.perform { try $0.fetch(Item.all).count }
    case .batches: for try await _ in context.batches(of: Item.all) {}
    case .operations:
      for turn in 0..<1_000_000 {
        try await context.update(ids[turn % ids.count]) { $0.count += 1 }
        if turn.isMultiple(of: 5_000) { try await context.save() }
      }
    case .migration:
      var entities = container.model.entities
      entities[0].attributes.append(AttributeDescription(name: "added", type: .uuid))
      try await container.migrated(to: ObjectModel(entities: entities)).close()
    }
    await container.close()
    return try Self.mebibytes("VmHWM") - before
  }

  private static func mebibytes(_ field: String) throws -> Double {
    let status = try String(contentsOfFile: "/proc/self/status", encoding: .utf8)
    let line = status.split(separator: "\n").first { $0.hasPrefix(field) }
    return (line.flatMap { Double($0.filter(\.isNumber)) } ?? .nan) / 1_024
  }
}
