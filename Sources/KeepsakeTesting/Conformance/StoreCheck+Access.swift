import Keepsake

extension StoreCheck {
  static let reading: [StoreCheck] = [
    bare("a new store is empty") { try $0.expectCommitted([], "the rows") },
    bare("a reader keeps its state while others commit") { bare in
      try bare.commit(bare.insertions(1, 2))
      try bare.read { reader in
        let version = try reader.version()
        try bare.commit(
          bare.change(0, from: 1, to: 5) + bare.change(1, from: 2, to: nil) + bare.change(2, to: 3))
        try bare.expectCommitted([5, 3], "a new reader's rows")
        try bare.expect([1, 2], in: reader, "the earlier reader's rows")
        try verify("its version", reader.version(), is: version)
      }
    },
    bare("a fetch stops when asked to, and passes on an error") { bare in
      try bare.commit(bare.insertions(1, 2, 3))
      try bare.read { reader in
        var calls = 0
        try reader.fetch(StoreAPI.FetchRequest(bare.table)) { _ in
          calls += 1
          return calls < 2
        }
        try verify("the number of rows passed", calls, is: 2)
        let result = Result {
          try reader.fetch(StoreAPI.FetchRequest(bare.table)) { _ in throw InjectedFault() }
        }
        guard case .failure(_ as InjectedFault) = result else {
          throw Mismatch(description: "the error that the closure threw was lost")
        }
        try bare.expect([1, 2, 3], in: reader, "the rows afterwards")
      }
    },
    bare("reads can be nested in a fetch") { bare in
      try bare.commit(bare.insertions(1, 2, 3))
      func nest(in source: any StoreAPI.RowSource) throws {
        var calls = 0
        try source.fetch(StoreAPI.FetchRequest(bare.table)) { _ in
          try bare.expect([1, 2, 3], in: source, "the rows of the inner fetch")
          calls += 1
          return calls < 10
        }
        try verify("the number of rows of the outer fetch", calls, is: 3)
      }
      try bare.read(nest)
      try bare.transact(nest)
    },
    StoreCheck("readers on other threads see whole commits") { store in
      try await withTestContainer(ObjectModel(Book.self, Shelf.self, Label.self), store: store) {
        container in
        try await container.transaction { graph in for _ in 1...5 { graph.insert(Book()) } }
        try await withThrowingTaskGroup { group in
          for round in 1...4 {
            group.addTask { _ = try await container.update(Book.all, .set(\.pages, to: round)) }
            group.addTask {
              let pages = try await container.newBackgroundContext().perform { graph in
                try (1...5).flatMap { _ in try graph.snapshots(Book.all).map(\.pages) }
              }
              try verify("the number of states that one reader saw", Set(pages).count, is: 1)
            }
          }
          try await group.waitForAll()
        }
      }
    },
  ]

  static let transactions: [StoreCheck] = [
    bare("a transaction sees its own writes, and nobody else does until it commits") { bare in
      try bare.transact { transaction in
        try transaction.write(bare.insertions(1, 2))
        try transaction.write(bare.change(0, from: 1, to: 7) + bare.change(2, to: 3))
        try transaction.write(bare.change(1, from: 2, to: nil))
        try bare.expect([7, 3], in: transaction, "the transaction's rows")
        try bare.expectCommitted([], "a reader's rows before the commit")
        try transaction.commit(nextID: bare.id(10))
      }
      try bare.expectCommitted([7, 3], "the rows after the commit")
    },
    bare("finishing without a commit undoes the writes") { bare in
      try bare.commit(bare.insertions(1, 2))
      let version = try bare.read { try $0.version() }
      try bare.transact {
        try $0.write(
          bare.change(0, from: 1, to: nil) + bare.change(1, from: 2, to: 4) + bare.change(2, to: 3))
      }
      try bare.expectCommitted([1, 2], "the rows")
      try verify("the version", bare.read { try $0.version() }, is: version)
      try bare.commit(bare.change(3, to: 9))
      try bare.expectCommitted([1, 2, 9], "the rows after the next commit")
    },
    bare("each commit makes the next version") { bare in
      let first = try bare.read { try $0.version() }
      for step in 0..<3 {
        try bare.transact { transaction in
          try transaction.write(bare.change(Int64(step), to: Int64(step)))
          try verify("a transaction's version", transaction.version(), is: first + step)
          try transaction.commit(nextID: bare.id(10))
          try verify("its version once committed", transaction.version(), is: first + step)
        }
        try verify("a reader's version", bare.read { try $0.version() }, is: first + step + 1)
      }
    },
    bare("two rows can swap unique values") { bare in
      try bare.commit(bare.insertions(1, 2))
      try bare.commit(bare.change(0, from: 1, to: 2) + bare.change(1, from: 2, to: 1))
      try bare.expectCommitted([2, 1], "the rows")
    },
    bare("a deleted row can come back under its ID") { bare in
      try bare.commit(bare.insertions(1, 2))
      try bare.commit(bare.change(0, from: 1, to: nil))
      try bare.commit(bare.change(0, to: 3))
      try bare.expectCommitted([3, 2], "the rows")
    },
    bare("reserved IDs are positive, and can be moved up") { bare in
      let ids = bare.store.reservedIDs
      try verify(
        "whether \(ids) are positive and plenty", ids.lowerBound > 0 && ids.count > 1_000, is: true)
      let minimum = ids.lowerBound + 1 << 40
      let higher = try bare.transact { try $0.reserveIDs(from: minimum) }
      try verify(
        "whether \(higher) holds IDs from \(minimum) up",
        higher.lowerBound >= minimum && !higher.isEmpty, is: true)
    },
  ]
}
