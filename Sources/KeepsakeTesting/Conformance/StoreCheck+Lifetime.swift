import Keepsake

extension StoreCheck {
  private struct Stranger: Entity {
    static var entityName: String { Label.entityName }

    var name = 0.5
  }

  static let lifetime: [StoreCheck] = [
    .blocking("only commits outlast closing", needsPersistence: true) { description in
      let id = try BareStore.open(description) { bare in
        try bare.commit(bare.insertions(1))
        try bare.transact { try $0.write(bare.change(0, from: 1, to: 2)) }
        return bare.id(0)
      }
      let row = try BareStore.open(description) { bare in
        try bare.read { try $0.row(id, in: bare.table) }
      }
      try verify("the row", row, is: StoreAPI.Row(id: id, values: [.integer(1)]))
    },
    .blocking("no ID is given out again after reopening", needsPersistence: true) { description in
      let next = try BareStore.open(description) { bare in
        try bare.commit(bare.insertions(1))
        try bare.commit(bare.change(0, from: 1, to: nil))
        return bare.id(10)
      }
      let first = try BareStore.open(description) { $0.id(0) }
      try verify("whether the first ID, \(first), is at least \(next)", first >= next, is: true)
    },
    .blocking("a second stack shares the store safely or is refused", needsPersistence: true) {
      description in
      try BareStore.open(description) { first in
        do {
          try BareStore.open(description) { try checkSharing(first, $0) }
        } catch let error as StoreError where error.reason == .inUse {}
      }
    },
    StoreCheck("another model is refused, and nothing is lost", needsPersistence: true) { store in
      try await withTestContainer(ObjectModel(Label.self), store: store) { container in
        try await container.transaction { $0.insert(Label(name: "kept")) }
        await container.close()
        do {
          let description = container.coordinator.storeDescription
          try await description.run {
            try description.openBareStore(for: ObjectModel(Stranger.self)).close()
          }
          throw Mismatch(description: "it opened with a model in which text had become a number")
        } catch let error as StoreError {
          guard case .incompatibleModel = error.reason else { throw error }
        }
        try await verify("the data", container.reopened().dump(), is: "Label#1 name=\"kept\"")
      }
    },
    StoreCheck("links keep their members and order, and go with their targets") { store in
      try await withTestContainer(ObjectModel(Book.self, Shelf.self, Label.self), store: store) {
        container in
        let book = try await container.transaction { graph in
          let book = graph.insert(Book())
          for name in ["a", "b", "c", "d"] { try book.labels.add(graph.insert(Label(name: name))) }
          return book.objectID
        }
        try await container.transaction { graph in
          let labels = try graph.existingObject(with: book).labels
          try labels.move(labels[0], to: 2)
          try graph.delete(Label.filter { $0.name == "c" })
        }
        let names = try await container.reopened(if: store.isPersistent).transaction {
          try $0.existingObject(with: book).labels.map(\.name)
        }
        try verify("the members", names, is: ["b", "a", "d"])
      }
    },
    StoreCheck("history is kept with each commit, and can be pruned") { store in
      let container = try await PersistentContainer.open(
        model: ObjectModel(Label.self), store: store.makeDescription().keepingHistory())
      for name in ["a", "b", "c"] {
        try await container.transaction(author: name) { $0.insert(Label(name: name)) }
      }
      let entries = try await container.history()
      try verify("the authors", entries.map(\.author), is: ["a", "b", "c"])
      try await container.pruneHistory(through: entries[1].token)
      let later = try await container.reopened(if: store.isPersistent)
      try await verify("the authors left", later.history().map(\.author), is: ["c"])
      try await verify("the latest token", later.currentHistoryToken(), is: entries[2].token)
      await later.close()
    },
  ]

  private static func checkSharing(_ first: BareStore, _ second: BareStore) throws {
    let overlap = first.store.reservedIDs.overlaps(second.store.reservedIDs)
    try verify("whether the two stacks' IDs overlap", overlap, is: false)
    try first.transact { _ in
      do {
        try second.transact { _ in throw Mismatch(description: "both stacks got the write lock") }
      } catch let error as StoreError where error.reason == .locked {}
    }
    // The one that was refused writes next, since a fair lock may now refuse the other.
    _ = try first.store.pollForOtherWriters()
    try second.commit(second.insertions(1))
    try verify("whether polling finds the commit", first.store.pollForOtherWriters(), is: true)
    try first.read { try second.expect([1], in: $0, "the other stack's rows") }
  }
}

extension PersistentContainer {
  func reopened(if isPersistent: Bool) async throws -> PersistentContainer {
    isPersistent ? try await reopened() : self
  }
}
