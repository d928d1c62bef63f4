import Foundation
import Keepsake
import KeepsakeTesting
import Testing

@Suite struct BadFileTests {
  let folder: TemporaryFolder

  init() throws {
    folder = try TemporaryFolder()
  }

  /// Opens the file for writing and for reading, and checks that nothing in the folder changes.
  private func expectRefusal(
    as kind: FileKind, _ reason: StoreError.Reason,
    sourceLocation: SourceLocation = #_sourceLocation
  ) async throws {
    let (before, store) = (try folder.contents, kind.store(in: folder))
    for store in [store, store.readOnly()] {
      let error = await Depot.refusal(of: store, sourceLocation: sourceLocation)
      #expect(error?.reason == reason, sourceLocation: sourceLocation)
      #expect(error?.path?.hasSuffix("/store") == true, sourceLocation: sourceLocation)
    }
    #expect(try folder.contents == before, sourceLocation: sourceLocation)
  }

  @Test(arguments: FileKind.allCases) func aTruncatedFileIsRefused(kind: FileKind) async throws {
    let url = try await Depot.make(kind.store(in: folder))
    let whole = try Data(contentsOf: url)
    for size in [20, 99, 100, 101, whole.count / 2, whole.count / 8_192 * 4_096, whole.count - 2]
    where size > 0 {
      try whole.prefix(size).write(to: url)
      try await expectRefusal(as: kind, .truncated)
    }
  }

  @Test(arguments: FileKind.allCases) func aDamagedFileIsRefused(kind: FileKind) async throws {
    try await Depot.make(kind.store(in: folder)).damage()
    try await expectRefusal(as: kind, .damaged)
  }

  static let foreignTexts = [
    "x", "Dear diary,", "{\"a\": 1}", "<?xml version=\"1.0\"?><plist/>", "<html", "<!-- to do",
    String(repeating: "\0", count: 5_000),
  ]

  @Test(arguments: FileKind.allCases) func aForeignFileIsNeitherOpenedNorRemoved(kind: FileKind)
    async throws
  {
    let (store, backup) = (kind.store(in: folder), kind.store(in: folder, named: "backup"))
    try await Depot.make(backup)
    func check() async throws {
      let before = try folder.contents
      try await expectRefusal(as: kind, .notAStore)
      #expect(try await storeFailure { try await PersistentContainer.destroy(store) } == .notAStore)
      #expect(
        try await storeFailure { try await PersistentContainer.restore(store, from: backup) }
          == .notAStore)
      #expect(try folder.contents == before)
      unlink(folder["store"].path)
    }
    for text in Self.foreignTexts {
      try Data(text.utf8).write(to: folder["store"])
      try await check()
    }
    for mode in ["DELETE", "WAL"] {
      try OtherProgram(folder["store"], runs: "PRAGMA journal_mode = \(mode); CREATE TABLE t (a)")
      try await check()
    }
  }

  @Test(arguments: FileKind.allCases) func aStoreOfAnotherKindIsNamed(actual: FileKind) async throws
  {
    let store = actual.store(in: folder)
    #expect(try await StoreDescription.existing(at: Depot.make(store)).kind == store.kind)
    for kind in FileKind.allCases where kind != actual {
      let removal = try await storeFailure {
        try await PersistentContainer.destroy(kind.store(in: folder))
      }
      #expect(removal == .wrongKind(store.kind))
      try await expectRefusal(as: kind, .wrongKind(store.kind))
    }
  }

  @Test(arguments: FileKind.allCases) func aNewerFormatIsRefused(kind: FileKind) async throws {
    let url = try await Depot.make(kind.store(in: folder))
    switch kind {
    case .sqlite: try OtherProgram(url, runs: "PRAGMA user_version = 9")
    case .xml: try url.replaceText("format=\"2\"", with: "format=\"9\"")
    case .binary:
      var bytes = try Data(contentsOf: url)
      bytes[8] = 9
      try BinaryStoreTests.sealed(bytes).write(to: url)
    }
    try await expectRefusal(as: kind, .newerFormat(version: 9))
  }

  @Test(arguments: FileKind.allCases) func aFolderOrAPipeIsNotAStore(kind: FileKind) async {
    mkdir(folder["folder"].path, 0o700)
    mkfifo(folder["pipe"].path, 0o600)
    for name in ["folder", "pipe"] {
      #expect(await Depot.refusal(of: kind.store(in: folder, named: name))?.reason == .notAStore)
    }
  }

  @Test(arguments: FileKind.allCases) func aStoreInUseOutlivesAFailedOpen(kind: FileKind)
    async throws
  {
    let store = kind.store(in: folder)
    let (url, spy) = (try await Depot.make(store), StackSpy())
    let holder = try await Depot.open(store.watched(by: spy))
    let save = try await HeldSave(in: holder.newBackgroundContext(), at: .beforeCommit, by: spy) {
      $0.insert(Depot.Crate(label: "d"))
    }
    let error = await Depot.refusal(of: kind.store(at: url).waitingForLocks(upTo: .zero))
    #expect(error?.reason == (kind == .sqlite ? .locked : .inUse))
    try await save.finish()
    #expect(try await holder.reopened().crateLabels() == ["a", "b", "c", "d"])
  }

  @Test(arguments: FileKind.allCases) func aStoreOfANewerModelOutlivesAFailedOpen(kind: FileKind)
    async throws
  {
    let store = kind.store(in: folder)
    try await Depot.make(store)
    let before = try folder.contents
    await #expect(throws: MigrationError.self) {
      try await PersistentContainer.open(model: ObjectModel(Depot.Sign.self), store: store)
    }
    #expect(try folder.contents == before)
    #expect(try await Depot.open(store).crateLabels() == ["a", "b", "c"])
  }
}

extension URL {
  /// Overwrites part of a store, after what tells its kind and before its end.
  func damage() throws {
    var bytes = try Data(contentsOf: self)
    bytes.replaceSubrange(100..<200, with: repeatElement(0xFF, count: 100))
    try bytes.write(to: self)
  }
}
