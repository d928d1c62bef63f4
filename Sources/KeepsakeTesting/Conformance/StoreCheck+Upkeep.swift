import Foundation
import Keepsake

/// Migrating, copying and checking a store. A store that records no schema must refuse to migrate.
extension StoreCheck {
  private enum Later {
    struct Label: Entity {
      var title = ""
      var rank = 7
      var length = 0

      static var rules: [Rule<Self>] { [.renamed(\.title, from: "name"), .index(\.rank)] }
    }
  }

  private static let measuring = MigrationStage("Measure") { migration in
    try migration.forEach("Label") {
      try $0.set("length", to: $0.value("title", as: String.self).count)
    }
  }

  static let upkeep: [StoreCheck] = [
    StoreCheck("a migration runs once and keeps the data, or is refused", needsPersistence: true) {
      let description = try await filled($0)
      let later = try ObjectModel(Later.Label.self)
      guard try await description.recordsSchema else {
        try await expectRefusal(of: later, by: description)
        try await expectRefusal(
          of: labels, by: description.migrating(through: [MigrationStage("A")]))
        return try await expectLabels(in: description)
      }
      let again = MigrationStage(measuring.name) { _ in throw Mismatch(description: "it ran again")
      }
      for stage in [measuring, again] {
        let dump = try await PersistentContainer.open(
          model: later, store: description.migrating(through: [stage])
        ).closing { try await $0.dump() }
        try verify(
          "the data", dump,
          is: "Label#1 title=\"a\" rank=7 length=1\nLabel#2 title=\"bb\" rank=7 length=2")
      }
    },
    StoreCheck("a migration that fails changes nothing", needsPersistence: true) { store in
      let description = try await filled(store)
      let failing = MigrationStage("Fail") { _ in throw InjectedFault() }
      try await expectRefusal(
        of: ObjectModel(Later.Label.self), by: description.migrating(through: [measuring, failing]))
      try await expectLabels(in: description)
    },
    StoreCheck("a backup holds the data, and replaces no store", needsPersistence: true) { store in
      let backup = try store.makeDescription()
      try await PersistentContainer.open(model: labels, store: filled(store)).closing { container in
        try await container.backup(to: backup)
        try await container.delete(Label.all)
        guard case .failure = await Result(awaiting: { try await container.backup(to: backup) })
        else {
          throw Mismatch(description: "a second backup took the place of the first")
        }
      }
      try await expectLabels(in: backup)
    },
    StoreCheck("restoring brings a backup back, and no ID is used again", needsPersistence: true) {
      let description = try await filled($0)
      guard try await description.recordsSchema else { return }
      let backup = try TestStore.binary.makeDescription()
      let lost = try await PersistentContainer.open(model: labels, store: description).closing {
        try await $0.backup(to: backup)
        return try await $0.transaction { $0.insert(Label(name: "lost")).objectID }
      }
      try await PersistentContainer.restore(description, from: backup)
      try await expectLabels(in: description)
      let next = try await PersistentContainer.open(model: labels, store: description).closing {
        try await $0.transaction { $0.insert(Label()).objectID }
      }
      try verify("whether ID \(next) is above \(lost)", next > lost, is: true)
    },
    StoreCheck(
      "an integrity check passes sound data, and finds a dangling link", needsPersistence: true
    ) {
      let description = try $0.makeDescription()
      let model = try ObjectModel(Book.self, Shelf.self, Label.self)
      func reasons() async throws -> [ObjectValidationError.Reason] {
        let report = try await PersistentContainer.open(model: model, store: description)
          .closing { try await $0.checkIntegrity() }
        try verify("the damage", report.damage, is: [])
        return report.failures.map(\.reason)
      }
      let shelf = try await PersistentContainer.open(model: model, store: description).closing {
        try await $0.transaction {
          $0.insert(Book(shelf: $0.insert(Shelf()).objectID)).wrappedValue.shelf
        }
      }
      try await verify("the failures", reasons(), is: [])
      try await description.run { try deleteShelves(in: description, model) }
      do {
        try await verify(
          "the failures", reasons(), is: shelf.map { [.missingTarget(AnyObjectID($0))] } ?? [])
      } catch let error as StoreError where error.reason == .damaged {
        // Refusing to open is right too.
      }
    },
    StoreCheck("a transaction may go on from another thread") { store in
      let description = try store.makeDescription()
      let steps = Locked<(bare: BareStore, transaction: any StoreAPI.StoreTransaction)?>(nil)
      // Each step has a queue of its own if the store blocks, and so perhaps another thread.
      try await description.run {
        let bare = try BareStore(description)
        try steps.withLock { $0 = (bare, try bare.store.beginTransaction()) }
      }
      try await description.run {
        try steps.withLock { try $0?.transaction.write($0?.bare.insertions(1, 2) ?? []) }
      }
      try await description.run {
        guard let (bare, transaction) = steps.withLock({ $0.take() }) else { return }
        defer { bare.store.close() }
        do {
          defer { transaction.finish() }
          try transaction.commit(nextID: bare.id(10))
        }
        try bare.expectCommitted([1, 2], "the rows")
      }
    },
  ]

  private static var labels: ObjectModel { get throws { try ObjectModel(Label.self) } }

  /// Describes a closed store that holds two labels.
  private static func filled(_ store: TestStore) async throws -> StoreDescription {
    let description = try store.makeDescription()
    try await PersistentContainer.open(model: labels, store: description).closing {
      try await $0.transaction { graph in
        for name in ["a", "bb"] { graph.insert(Label(name: name)) }
      }
    }
    return description
  }

  private static func expectLabels(in description: StoreDescription) async throws {
    let dump = try await PersistentContainer.open(model: labels, store: description)
      .closing { try await $0.dump() }
    try verify("the data", dump, is: "Label#1 name=\"a\"\nLabel#2 name=\"bb\"")
  }

  private static func expectRefusal(of model: ObjectModel, by description: StoreDescription)
    async throws
  {
    do {
      try await PersistentContainer.open(model: model, store: description).close()
    } catch is KeepsakeError {
      return
    }
    throw Mismatch(description: "it opened, though it could not be migrated")
  }

  /// Deletes rows beneath the rules that would clear the links to them.
  private static func deleteShelves(in description: StoreDescription, _ model: ObjectModel) throws {
    let store = try description.openBareStore(for: model)
    defer { store.close() }
    let transaction = try store.beginTransaction()
    defer { transaction.finish() }
    var changes: [StoreAPI.RowChange] = []
    for table in model.tables where table.name == Shelf.entityName {
      try transaction.fetch(StoreAPI.FetchRequest(table)) { row in
        changes += [StoreAPI.RowChange(table: table, old: row, new: nil)].compactMap(\.self)
        return true
      }
    }
    try transaction.write(changes)
    try transaction.commit(nextID: store.reservedIDs.lowerBound)
  }
}

extension StoreDescription {
  fileprivate var recordsSchema: Bool { get async throws { try await run(storedSchema) != nil } }
}
