#if os(Linux) && (arch(x86_64) || arch(arm64))
  import Foundation
  import Keepsake
  import KeepsakeCoreData
  import KeepsakeTesting
  import Testing

  /// One operation on a fresh copy of a stocked store, with a fault at one of its system calls.
  final class FaultTrial {
    enum Later {
      struct Sign: Entity {
        var text = "", rank = 3
        static var rules: [Rule<Self>] { [.index(\.rank)] }
      }
    }

    static var operations: KeyValuePairs<String, (FaultTrial) -> () async throws -> Void> {
      [
        "create": create, "open": open, "save": save, "group": group, "backup": backup,
        "restore": restore, "migration": migration, "upgrade": upgrade, "import": coreDataImport,
      ]
    }

    private static let stock = ["a", "b", "c"]

    let comment: Comment
    private(set) var hasMetFault = false
    private let kind: FileKind
    private let folder: TemporaryFolder
    private let store: StoreDescription
    private let disk: FaultyDisk
    private let fault: FaultyDisk.Fault
    private let arm: @Sendable () -> Void

    init(
      _ kind: FileKind, contents: Data, disk: FaultyDisk, fault: FaultyDisk.Fault, after calls: Int,
      named name: String
    ) throws {
      (self.kind, self.disk, self.fault) = (kind, disk, fault)
      comment = "\(kind) \(name), \(fault) after \(calls) calls"
      folder = try TemporaryFolder()
      store = kind.store(in: folder).waitingForLocks(upTo: .milliseconds(50))
      arm = { [url = folder.url] in disk.arm(fault, in: url, after: calls) }
      try contents.write(to: folder["store"])
    }

    /// Runs `body` on the faulty disk, and returns whether it took effect, or nil if that is unknown.
    private func attempt(armsItself: Bool = false, _ body: () async throws -> Void) async throws
      -> Bool?
    {
      if !armsItself { arm() }
      defer { hasMetFault = disk.disarm() }
      do {
        try await body()
        return true
      } catch let error as StoreError {
        let expected: [StoreError.Reason] =
          fault == .full ? [.diskFull] : [.inputOutput, .outcomeUnknown]
        #expect(expected.contains(error.reason), "\(comment): \(error)")
        return error.reason == .outcomeUnknown ? nil : false
      }
    }

    /// Checks that the store is sound, holds one of these lists of crates, and takes a save.
    private func expect(_ store: StoreDescription, toHold choices: [[String]]) async throws {
      try await Depot.open(store).closing { container in
        #expect(try await choices.contains(container.crateLabels()), comment)
        #expect(try await container.checkIntegrity().isClean, comment)
        try await container.addCrate("later")
      }
    }

    private func choices(_ tookEffect: Bool?, from old: [String], to new: [String]) -> [[String]] {
      tookEffect.map { [$0 ? new : old] } ?? [old, new]
    }

    private func create() async throws {
      let store = kind.store(in: folder, named: "inner/new")
      _ = try await attempt { try await Depot.open(store).close() }
      try await expect(store, toHold: [[]])
    }

    private func open() async throws {
      _ = try await attempt {
        let labels = try await Depot.open(store).closing { try await $0.crateLabels() }
        #expect(labels == Self.stock, comment)
      }
      try await expect(store, toHold: [Self.stock])
    }

    /// Checks what the stack and a new reader see, and that the stack's next save lasts.
    private func expect(_ container: PersistentContainer, toHold choices: [[String]]) async throws {
      let onDisk = try await Depot.open(store.readOnly()).closing { try await $0.crateLabels() }
      let shown = try await container.crateLabels()
      #expect(choices.contains(onDisk) && choices.contains(shown), comment)
      try await container.addCrate("next")
      await container.close()
      try await expect(store, toHold: [shown + ["next"]])
    }

    private func save() async throws {
      let container = try await Depot.open(store)
      let context = container.newBackgroundContext()
      let outcome = try await attempt {
        try await context.performAndSave { graph in
          try graph.delete(Depot.Crate.filter { $0.label == "b" })
          graph.insert(Depot.Crate(label: "d"))
        }
      }
      try await expect(container, toHold: choices(outcome, from: Self.stock, to: ["a", "c", "d"]))
    }

    private func group() async throws {
      let (spy, labels) = (StackSpy(), ["1", "2", "3"])
      let container = try await Depot.open(store.watched(by: spy))
      var results: [Result<Void, any Error>] = []
      _ = try await attempt(armsItself: true) {
        results = try await container.addCratesAsAGroup(labels, spy: spy, willWrite: arm)
        for result in results { try result.get() }
      }
      // A member whose own read fails, before anything is written, fails alone.
      var (saved, unknown) = (Self.stock + ["first"], [String]())
      for (label, result) in zip(labels, results) {
        let reason = try await storeFailure { try result.get() }
        if reason == nil { saved.append(label) }
        if reason == .outcomeUnknown { unknown.append(label) }
      }
      try await expect(container, toHold: [saved, saved + unknown])
    }

    private func backup() async throws {
      let (container, backup) = (try await Depot.open(store), kind.store(in: folder, named: "copy"))
      let outcome = try await attempt { try await container.backup(to: backup) }
      let names = try folder.names
      #expect(outcome == nil || outcome == names.contains("copy"), comment)
      if fault == .full { #expect(!names.contains { $0.hasPrefix(".") }, comment) }
      if !names.contains("copy") { try await container.backup(to: backup) }
      try await expect(backup, toHold: [Self.stock])
      try await expect(container, toHold: [Self.stock])
    }

    private func restore() async throws {
      let backup = kind.store(in: folder, named: "copy")
      try FileManager.default.copyItem(at: folder["store"], to: folder["copy"])
      try await Depot.open(store).closing { try await $0.addCrate("d") }
      let outcome = try await attempt { try await PersistentContainer.restore(store, from: backup) }
      try await expect(store, toHold: choices(outcome, from: Self.stock + ["d"], to: Self.stock))
    }

    private func coreDataImport() async throws {
      let (model, source) = (folder["App.xcdatamodel"], folder["App.sqlite"])
      try FileManager.default.createDirectory(at: model, withIntermediateDirectories: false)
      let entity = #"<entity name="Sign"><attribute name="text" attributeType="String"/></entity>"#
      try Data("<model>\(entity)</model>".utf8).write(to: model.appending(component: "contents"))
      try OtherProgram(
        source,
        runs: """
          PRAGMA synchronous = OFF;
          CREATE TABLE Z_PRIMARYKEY (Z_ENT INTEGER PRIMARY KEY, Z_NAME VARCHAR);
          INSERT INTO Z_PRIMARYKEY VALUES (1, 'Sign');
          CREATE TABLE ZSIGN (Z_PK INTEGER PRIMARY KEY, Z_ENT INTEGER, ZTEXT VARCHAR);
          INSERT INTO ZSIGN VALUES (1, 1, 'in'), (2, 1, 'out');
          """)
      let (original, output) = (try Data(contentsOf: source), kind.store(in: folder, named: "new"))
      func run() async throws {
        try await CoreDataImport.run(store: source, model: model, to: output)
      }
      let outcome = try await attempt {
        do {
          try await run()
        } catch let error as CoreDataError {
          guard case .unreadableModel = error.reason else { throw error }
          throw StoreError(.inputOutput)
        }
      }
      #expect(try outcome == nil || outcome == folder.names.contains("new"), comment)
      #expect(try Data(contentsOf: source) == original, comment)
      if try !folder.names.contains("new") { try await run() }
      let texts = try await PersistentContainer.open(
        model: ObjectModel(storedIn: output), store: output
      )
      .closing { try await $0.mainContext.fetch(DynamicQuery("Sign")) }
      .map { try $0.value("text", as: String.self) }
      #expect(texts == ["in", "out"], comment)
    }

    private func upgrade() async throws {
      try FormatUpgrade.writeSample(kind, to: folder["store"])
      let outcome = try await attempt { try await FormatUpgrade.run(on: store).close() }
      #expect(
        try await FormatUpgrade.audit(kind, at: folder["store"], comment) || outcome != true,
        comment)
    }

    private func migration() async throws {
      let old = try await Depot.open(store).closing { container in
        try await container.transaction { $0.insert(Depot.Sign(text: "exit")) }
        return try await container.dump()
      }
      let model = try ObjectModel(Depot.Crate.self, Depot.Shelf.self, Later.Sign.self)
      let outcome = try await attempt {
        try await PersistentContainer.open(model: model, store: store).close()
      }
      let stored = try await ObjectModel(storedIn: store)
      let isMigrated = stored.entities.last?.attributes.count == 2
      #expect(isMigrated || outcome != true, comment)
      if !isMigrated { #expect(try await Depot.dump(store.readOnly()) == old, comment) }
      let container = try await PersistentContainer.open(model: model, store: store)
      #expect(try await container.dump() == old + " rank=3", comment)
      #expect(try await container.checkIntegrity().isClean, comment)
      await container.close()
    }
  }
#endif
