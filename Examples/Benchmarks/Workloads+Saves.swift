import Keepsake

extension Workload {
  /// Many small saves, and the live queries that follow them.
  static var saves: [Workload] {
    [
      writers("1,000 one-row saves in sequence", tasks: 1, each: 1_000, required: 1.4, goal: 1.1),
      writers(
        "64 tasks with a context each, 50 one-row saves each", tasks: 64, each: 50, required: 0.2,
        goal: 0.1),
      liveQueries,
    ]
  }

  private static func writers(_ name: String, tasks: Int, each: Int, required: Double, goal: Double)
    -> Workload
  {
    let items = Item.make(tasks * each)
    @Sendable func inParallel(_ work: @escaping @Sendable (ArraySlice<Item>) async throws -> Void)
      async throws
    {
      try await withThrowingTaskGroup { group in
        for task in 0..<tasks {
          group.addTask { try await work(items[(task * each)...].prefix(each)) }
        }
        try await group.waitForAll()
      }
    }
    return Workload(name: name, required: required, goal: goal, judge: .wall) { trial in
      let baseline = try await trial.baseline()
      try await trial.measure {
        try await inParallel { for item in $0 { try await baseline.insert([item]) } }
      }
      return try await baseline.fetch().sum { $0.item.checksum }
    } keepsake: { trial in
      let container = try await trial.container()
      try await trial.measure {
        try await inParallel { items in
          let context = container.newBackgroundContext()
          for item in items { try await context.performAndSave { $0.insert(item) } }
        }
      }
      return try await container.mainContext.fetch(Item.all).sum { $0.wrappedValue.checksum }
    }
  }

  /// Each write waits until its result has been delivered, so that none can be skipped.
  private static var liveQueries: Workload {
    let items = Item.make(100_000)
    let writes = (0..<50).map { Item(number: 100_000 + $0 * 2) }
    return Workload(
      name: "100 live queries, 50 writes, all delivered", required: 2, goal: 1, judge: .wall
    ) {
      trial in
      let baseline = try await trial.baseline(with: items)
      let sql = "SELECT * FROM item WHERE category = ?"
      for category in 0..<100 { _ = try await baseline.fetch(sql, category) }
      var sum = 0
      try await trial.measure {
        for item in writes {
          try await baseline.insert([item])
          sum += try await baseline.fetch(sql, item.category).sum { $0.item.checksum }
        }
      }
      return sum
    } keepsake: { trial in
      let container = try await trial.container(with: items)
      let (writer, reader) = (container.newBackgroundContext(), container.newBackgroundContext())
      let (stream, deliveries) = AsyncStream<Int>.makeStream()
      let consumers = (0..<100).map { category in
        Task {
          for try await results in reader.observe(Item.filter { $0.category == category }) {
            deliveries.yield(results.snapshots.sum { $0.wrappedValue.checksum })
          }
        }
      }
      defer { for consumer in consumers { consumer.cancel() } }
      var delivered = stream.makeAsyncIterator()
      for _ in consumers { _ = await delivered.next() }
      var sum = 0
      try await trial.measure {
        for item in writes {
          try await writer.performAndSave { $0.insert(item) }
          sum += await delivered.next() ?? 0
        }
      }
      return sum
    }
  }
}
