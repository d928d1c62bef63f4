import Foundation
import Keepsake

extension Call {
  static let containerCalls: [Call] = [
    Call("PersistentContainer.open(model:store:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await PersistentContainer.open(model: scene.model, store: .sqlite(scene.url("New")))
    },
    Call("PersistentContainer.open(model:stores:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await PersistentContainer.open(
        model: scene.model, stores: [.sqlite(scene.url("New"))])
    },
    Call("PersistentContainer.open(name:model:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await PersistentContainer.open(
        name: scene.fails ? "" : "KeepsakeActorReturn", model: scene.model)
    },
    Call("PersistentContainer.close()", canThrow: false) { _, scene in
      defer { scene.notePlace() }
      await scene.container.close()
    },
    Call("PersistentContainer.suspend()", canThrow: false) { _, scene in
      defer { scene.notePlace() }
      await scene.container.suspend()
    },
    Call("PersistentContainer.resume()") { _, scene in
      defer { scene.notePlace() }
      await scene.container.suspend()
      try await scene.container.resume()
    },
    Call("PersistentContainer.closing(after:)") { _, scene in
      defer { scene.notePlace() }
      try await scene.container.closing { _ in
        scene.notePlace()
        await Task.yield()
        scene.notePlace()
        try scene.failIfAsked()
      }
    },
    Call("PersistentContainer.destroy()") { _, scene in
      defer { scene.notePlace() }
      // A second stack keeps the store from being destroyed.
      let other = scene.kind == .closed ? try await scene.container.openAnother() : nil
      defer { withExtendedLifetime(other) {} }
      try await scene.container.destroy()
    },
    Call("PersistentContainer.destroy(_:)") { _, scene in
      defer { scene.notePlace() }
      try await PersistentContainer.destroy(scene.otherStore())
    },
    Call("PersistentContainer.transaction(author:_:)") { _, scene in
      defer { scene.notePlace() }
      try await scene.container.transaction { _ in try scene.failIfAsked() }
    },
    Call("PersistentContainer.transaction(author:_:)") { _, scene in
      defer { scene.notePlace() }
      let _: ConfinedObject = try await scene.container.transaction {
        try $0.existingObject(with: scene.id)
      }
    },
    Call("PersistentContainer.transaction(author:_:)") { _, scene in
      defer { scene.notePlace() }
      let _: ConfinedObject = try await scene.container.transaction {
        try $0.existingObject(with: scene.id).jars
      }
    },
    Call("PersistentContainer.upsert(_:by:updating:)") { _, scene in
      defer { scene.notePlace() }
      try await scene.container.upsert(Shelf(), by: \.number, updating: [])
    },
    Call("PersistentContainer.upsert(contentsOf:by:updating:)") { _, scene in
      defer { scene.notePlace() }
      try await scene.container.upsert(contentsOf: [Shelf()], by: \.number, updating: [])
    },
    Call("PersistentContainer.update(_:_:)") { _, scene in
      defer { scene.notePlace() }
      try await scene.container.update(Shelf.all, .set(\.number, to: 2))
    },
    Call("PersistentContainer.delete(_:)") { _, scene in
      defer { scene.notePlace() }
      try await scene.container.delete(Shelf.all)
    },
    Call("PersistentContainer.backup(to:)") { _, scene in
      defer { scene.notePlace() }
      try await scene.container.backup(to: .binary(scene.url("Backup")))
    },
    Call("PersistentContainer.copy(to:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await scene.container.copy(to: .inMemory)
    },
    Call("PersistentContainer.restore(_:from:)") { _, scene in
      defer { scene.notePlace() }
      try await PersistentContainer.restore(
        .binary(scene.url("Restored")), from: scene.otherStore())
    },
    Call("PersistentContainer.migrationPlan(model:store:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await PersistentContainer.migrationPlan(model: scene.model, store: scene.otherStore())
    },
    Call("ObjectModel.init(storedIn:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await ObjectModel(storedIn: scene.otherStore())
    },
    Call("PersistentContainer.history(since:limit:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await scene.container.history()
    },
    Call("PersistentContainer.currentHistoryToken()") { _, scene in
      defer { scene.notePlace() }
      _ = try await scene.container.currentHistoryToken()
    },
    Call("PersistentContainer.pruneHistory(through:)") { _, scene in
      defer { scene.notePlace() }
      try await scene.container.pruneHistory(through: scene.token)
    },
    Call("PersistentContainer.checkIntegrity()") { _, scene in
      defer { scene.notePlace() }
      _ = try await scene.container.checkIntegrity()
    },
    Call("PersistentContainer.queryPlan(for:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await scene.container.queryPlan(for: Shelf.all)
    },
    Call("PersistentContainer.rawQuery(_:_:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await scene.container.rawQuery(scene.fails ? "SELECT" : "SELECT 1")
    },
  ]
}
