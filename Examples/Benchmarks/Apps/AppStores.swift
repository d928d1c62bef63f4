import Foundation
import Keepsake
import KeepsakeTesting

/// An app's data on both sides, which is built when first needed and then shared by all its jobs.
actor AppStores {
  enum Side: String {
    case baseline, keepsake
  }

  /// One of the files that each side has.
  enum Copy: String {
    /// The sample as generated, for reads.
    case original
    /// For reads over unsaved changes, which the baseline has to commit.
    case edited
    /// Gathers the saves of jobs that can be repeated.
    case written
    /// Gathers the saves that live queries over unsaved changes follow.
    case editedAndWritten
  }

  let app: any SampleApp
  private var folder: TemporaryFolder?
  private var baselines: [Copy: Baseline] = [:]
  private var containers: [Copy: PersistentContainer] = [:]
  private var turns: [Side: Int] = [:]

  init(_ app: any SampleApp) {
    self.app = app
  }

  /// The baseline's connection to a file, which stays open so that its cache is warm.
  func baseline(_ copy: Copy) async throws -> Baseline {
    if let open = baselines[copy] { return open }
    let baseline = try await Baseline(path: file(copy, of: .baseline).path)
    baselines[copy] = baseline
    return baseline
  }

  /// Keepsake's stack over a file, which stays open likewise.
  func container(_ copy: Copy) async throws -> PersistentContainer {
    if let open = containers[copy] { return open }
    let store = try await StoreDescription.sqlite(file(copy, of: .keepsake))
    let container = try await PersistentContainer.open(model: app.model, store: store)
    containers[copy] = container
    return container
  }

  /// A number that a side has not had before, by which both can make the same new objects.
  func nextTurn(of side: Side) -> Int {
    defer { turns[side, default: 0] += 1 }
    return turns[side, default: 0]
  }

  /// Closes a side's original file, and returns where it is.
  func closedOriginal(of side: Side) async throws -> URL {
    switch side {
    case .baseline: await baselines.removeValue(forKey: .original)?.close()
    case .keepsake: await containers.removeValue(forKey: .original)?.close()
    }
    return try await file(.original, of: side)
  }

  /// Copies a side's original file, and syncs the copy so that no job pays for that.
  func copyOriginal(of side: Side, to url: URL) async throws {
    try await FileManager.default.copyItem(at: closedOriginal(of: side), to: url)
    try FileHandle(forUpdating: url).synchronize()
  }

  private func file(_ copy: Copy, of side: Side) async throws -> URL {
    let folder = if let folder { folder } else { try await build() }
    let url = Self.url(copy, of: side, in: folder)
    if copy != .original { try await copyOriginal(of: side, to: url) }
    return url
  }

  private func build() async throws -> TemporaryFolder {
    let folder = try TemporaryFolder()
    let contents = app.makeContents()
    let baseline = try Baseline(path: Self.url(.original, of: .baseline, in: folder).path)
    try await baseline.execute(app.schema)
    try await contents.commit(to: baseline)
    try await baseline.execute("ANALYZE")
    await baseline.close()
    let store = StoreDescription.sqlite(Self.url(.original, of: .keepsake, in: folder))
    try await PersistentContainer.open(model: app.model, store: store).closing {
      try await $0.transaction { try contents.write(to: $0) }
    }
    self.folder = folder
    return folder
  }

  private static func url(_ copy: Copy, of side: Side, in folder: TemporaryFolder) -> URL {
    folder.url.appendingPathComponent("\(side) \(copy)")
  }
}
