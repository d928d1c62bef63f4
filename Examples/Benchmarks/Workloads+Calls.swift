import Keepsake
import KeepsakeTesting

extension Workload {
  /// Single calls on many rows, each against the one statement that does its job.
  static func calls(_ count: Int) -> [Workload] {
    let items = Item.make(count)
    func reading(
      _ name: String, _ sql: String, _ call: @escaping @Sendable (ObjectContext) async throws -> Int
    ) -> Workload {
      Workload(name: name) { trial in
        let baseline = try await trial.baseline(with: items)
        return try await trial.measure {
          try await sql.contains(" * ")
            ? baseline.fetch(sql).sum { $0.item.count } : baseline.integers(sql).sum { $0 }
        }
      } keepsake: { trial in
        let context = try await trial.container(with: items).newBackgroundContext()
        return try await trial.measure { try await call(context) }
      }
    }
    func writing(
      _ name: String, _ sql: String,
      _ call: @escaping @Sendable (PersistentContainer) async throws -> Int
    ) -> Workload {
      Workload(name: name) { trial in
        let baseline = try await trial.baseline(with: items)
        try await trial.measure { try await baseline.execute(sql) }
        return try await baseline.fetch().sum { $0.item.checksum }
      } keepsake: { trial in
        let container = try await trial.container(with: items)
        try await trial.measure { try await call(container) }
        return try await container.mainContext.fetch(Item.all).sum { $0.wrappedValue.checksum }
      }
    }
    let (all, flagged) = ("SELECT * FROM item", Item.filter { $0.isFlagged })
    return [
      reading("Fetch by entity name", all) {
        try await $0.fetch(DynamicQuery("Item")).sum { try $0.value("count") }
      },
      reading("Fetch in batches", all) {
        try await $0.batches(of: Item.all).reduce(0) { $0 + $1.sum { $0.wrappedValue.count } }
      },
      reading("Fetch a live query's first result", all) {
        var results = $0.observe(Item.all).makeAsyncIterator()
        return try await results.nextValue().snapshots.sum { $0.wrappedValue.count }
      },
      reading("Fetch one attribute", "SELECT count FROM item") {
        let counts: [Int] = try await $0.fetch(Item.all.select(\.count))
        return counts.sum { $0 }
      },
      reading("Sum an attribute", "SELECT sum(count) FROM item") {
        try await $0.fetch(Item.all.sum(of: \.count))
      },
      reading("Find the greatest", "SELECT max(count) FROM item") {
        try await $0.fetch(Item.all.maximum(of: \.count)) ?? 0
      },
      reading("Sum by group", "SELECT sum(count) FROM item GROUP BY category") {
        try await $0.fetch(Item.all.grouped(by: \.category).sum(of: \.count)).sum { $0.value }
      },
      reading("Count matches of text", "SELECT count(*) FROM item WHERE instr(name, '12')") {
        try await $0.count(Item.filter { $0.name.contains("12") })
      },
      reading(
        "Fetch by either of two indexed conditions",
        "SELECT * FROM item WHERE category = 1 OR category > 998"
      ) {
        try await $0.fetch(Item.filter { $0.category == 1 || $0.category > 998 }).sum {
          $0.wrappedValue.count
        }
      },
      writing("Batch update of all", "UPDATE item SET count = 7") {
        try await $0.update(Item.all, .set(\.count, to: 7))
      },
      writing("Batch delete of a third", "DELETE FROM item WHERE isFlagged = 1") {
        try await $0.delete(flagged)
      },
    ]
  }
}
