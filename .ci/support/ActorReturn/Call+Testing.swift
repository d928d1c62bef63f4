import Foundation
import Keepsake
import KeepsakeCoreData
import KeepsakeTesting

extension Call {
  static let testingCalls: [Call] = [
    Call("PersistentContainer.forTesting(_:store:spy:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await PersistentContainer.forTesting(
        scene.model, store: .sqliteInMemory, spy: scene.spy)
    },
    Call("PersistentContainer.forTesting(_:store:spy:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await PersistentContainer.forTesting(Shelf.self, Jar.self, spy: scene.spy)
    },
    Call("withTestContainer(_:store:spy:_:)") { _, scene in
      defer { scene.notePlace() }
      try await withTestContainer(scene.model, store: .sqliteInMemory) { _ in
        scene.notePlace()
        await Task.yield()
        scene.notePlace()
        try scene.failIfAsked()
      }
    },
    Call("Fixture.open(store:spy:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await Fixture(scene.model) { _ in }.open(spy: scene.spy)
    },
    Call("PersistentContainer.reopened()") { _, scene in
      defer { scene.notePlace() }
      _ = try await scene.container.reopened()
    },
    Call("PersistentContainer.openAnother()") { _, scene in
      defer { scene.notePlace() }
      _ = try await scene.container.openAnother()
    },
    Call("PersistentContainer.migrated(to:through:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await scene.container.migrated(to: scene.model, through: [MigrationStage("new")])
    },
    Call("SchemaRecord.open(store:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await SchemaRecord(scene.model).open(store: scene.testStore)
    },
    Call("SchemaRecord.checkOpens(with:through:)") { _, scene in
      defer { scene.notePlace() }
      let model =
        scene.fails ? try ObjectModel(entities: [EntityDescription(name: "Box")]) : scene.model
      try await SchemaRecord(scene.model).checkOpens(with: model)
    },
    Call("PersistentContainer.dump(omitting:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await scene.container.dump()
    },
    Call("ObjectContext.dump(omitting:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await scene.context.dump()
    },
    Call("PersistentContainer.saves(during:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await scene.container.saves {
        scene.notePlace()
        await Task.yield()
        scene.notePlace()
        try scene.failIfAsked()
      }
    },
    Call("ObjectContext.saves(during:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await scene.context.saves {
        scene.notePlace()
        await Task.yield()
        scene.notePlace()
        try scene.failIfAsked()
      }
    },
    Call("PersistentContainer.waitForDelivery(within:)") { _, scene in
      defer { scene.notePlace() }
      try await scene.container.waitForDelivery()
    },
    Call("SavePause.waitUntilReached(within:)") { _, scene in
      defer { scene.notePlace() }
      let spy = StackSpy()
      let pause = spy.pauseNextSave()
      let container = try await PersistentContainer.forTesting(scene.model, spy: spy)
      if !scene.fails { Task { _ = try? await container.delete(Jar.all) } }
      try await pause.waitUntilReached(within: scene.timeout)
    },
    Call("StoreCheck.run(on:)") { _, scene in
      defer { scene.notePlace() }
      try await StoreCheck.all[0].run(on: scene.testStore)
    },
    Call("StoreCheck.failures(of:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await StoreCheck.failures(of: scene.testStore)
    },
    Call("CoreDataImport.run(store:model:version:to:droppingBrokenLinks:progress:)") { _, scene in
      defer { scene.notePlace() }
      let source = try scene.makeCoreDataFiles()
      _ = try await CoreDataImport.run(
        store: source.store, model: source.model, to: .binary(scene.url("Imported")))
    },
  ]
}

extension Scene {
  /// Cannot be opened in a failing scene.
  fileprivate var testStore: TestStore {
    guard fails else { return .inMemory }
    return TestStore("missing", isPersistent: true) {
      .sqlite($0.appending(component: "Store")).mustExist()
    }
  }

  fileprivate func makeCoreDataFiles() throws -> (store: URL, model: URL) {
    let store = try url("Old.sqlite")
    let model = store.deletingLastPathComponent().appending(component: "Old.xcdatamodel")
    try FileManager.default.createDirectory(at: model, withIntermediateDirectories: true)
    try Data(#"<model><entity name="Box"/></model>"#.utf8)
      .write(to: model.appending(component: "contents"))
    let tables = """
      CREATE TABLE Z_PRIMARYKEY (Z_ENT INTEGER PRIMARY KEY, Z_NAME VARCHAR);
      INSERT INTO Z_PRIMARYKEY VALUES (1, 'Box');
      CREATE TABLE ZBOX (Z_PK INTEGER PRIMARY KEY, Z_ENT INTEGER);
      """
    var database: OpaquePointer?
    sqlite3_open(store.path, &database)
    sqlite3_exec(database, tables, nil, nil, nil)
    sqlite3_close(database)
    return (store, model)
  }
}
