import ExampleTesting
import Foundation
import Keepsake
import KeepsakeTesting

/// A folder with a store in it, in which the built tool is run as a user would run it.
final class Workbench: Sendable {
  struct Band: Entity {
    var name = ""
    var songs = ToMany<Song>()

    static var rules: [Rule<Self>] { [.relationship(\.songs, inverse: \.band), .unique(\.name)] }
  }

  struct Song: Entity {
    var title = ""
    var seconds = 0
    var price: Decimal = 0
    var gain: Float = 0
    var released: Date?
    var isLive = false
    var cover = Data()
    var tags: [String] = []
    var band: ObjectID<Band>?

    static var rules: [Rule<Self>] { [.range(\.seconds, 0...9_999)] }
  }

  struct Run {
    let status: Int32
    let output: String
    let errors: String

    var rows: [[String: Any]]? { json as? [[String: Any]] }
    var json: Any? { try? JSONSerialization.jsonObject(with: Data(output.utf8)) }
  }

  static let formats = ["sqlite", "xml", "binary"]
  static let awkwardText = "\u{1B}[2J\u{9B}\u{202E}\"}],\n\\ é"

  let folder: TemporaryFolder
  private let streams: TemporaryFolder

  /// Makes the store `music`, whose name does not tell its format.
  init(format: String = "sqlite", extraSongs: Int = 0) async throws {
    (folder, streams) = (try TemporaryFolder(), try TemporaryFolder())
    let url = file("music")
    let store: StoreDescription =
      format == "xml" ? .xml(url) : format == "binary" ? .binary(url) : .sqlite(url)
    try await PersistentContainer.open(model: ObjectModel(Band.self, Song.self), store: store)
      .closing {
        let context = $0.newBackgroundContext()
        try await context.perform { graph in
          let band = graph.insert(Band(name: "Tides")).objectID
          graph.insert(
            Song(
              title: "Ebb", seconds: 200, price: 99 / 100, gain: 0.1,
              released: Date(timeIntervalSinceReferenceDate: 700_000_000.123_456_7), isLive: true,
              cover: Data([1, 2, 3]), tags: ["calm"], band: band))
          graph.insert(Song(title: "Flow", seconds: 300, released: .distantPast, band: band))
          graph.insert(Song(title: Self.awkwardText, gain: .infinity, tags: [Self.awkwardText]))
          for _ in 0..<extraSongs { graph.insert(Song()) }
        }
        try await context.save()
      }
  }

  func file(_ name: String) -> URL { folder.url.appendingPathComponent(name) }

  /// The bytes of each file in the folder.
  func contents() throws -> [String: Data] {
    try FileManager.default.contentsOfDirectory(atPath: folder.url.path).reduce(into: [:]) {
      $0[$1] = try Data(contentsOf: file($1))
    }
  }

  func run(_ arguments: String...) async throws -> Run { try await run(arguments) }

  /// Runs the tool. With `isRead` off, its output goes to a pipe that nothing reads.
  func run(_ arguments: [String], isRead: Bool = true) async throws -> Run {
    #if os(macOS) || os(Linux)
      var products = Bundle(for: Workbench.self).bundleURL
      if products.pathExtension == "xctest" { products.deleteLastPathComponent() }
      let files = ["output", "errors"].map { streams.url.appendingPathComponent($0) }
      for file in files { try Data().write(to: file) }
      let tool = Process()
      (tool.executableURL, tool.arguments) = (
        products.appendingPathComponent("keepsake-tool"), arguments
      )
      tool.currentDirectoryURL = folder.url
      (tool.standardOutput, tool.standardError) = try (
        FileHandle(forWritingTo: files[0]), FileHandle(forWritingTo: files[1])
      )
      if !isRead {
        let pipe = Pipe()
        try pipe.fileHandleForReading.close()
        tool.standardOutput = pipe
      }
      let status = try await tool.runToEnd()
      let texts = try files.map { try String(contentsOf: $0, encoding: .utf8) }
      return Run(status: status, output: texts[0], errors: texts[1])
    #else
      throw CocoaError(.featureUnsupported)
    #endif
  }
}
