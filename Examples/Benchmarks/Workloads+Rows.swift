import Foundation
import Keepsake
import KeepsakeTesting

extension Workload {
  /// Reading and writing many rows.
  static func rows(_ count: Int, in kind: ContextKind = .background) -> [Workload] {
    let items = Item.make(count)
    let label = count.formatted(.number.locale(Locale(identifier: "en_US")))
    let stored: @Sendable (Baseline) async throws -> Int = {
      try await $0.fetch().sum { $0.item.checksum }
    }
    let saved: @Sendable (PersistentContainer) async throws -> Int = {
      try await kind.context($0).fetch(Item.all).sum { $0.wrappedValue.checksum }
    }
    let fetchBaseline: Side = { trial in
      let baseline = try await trial.baseline(with: items)
      return try await trial.measure { try await stored(baseline) }
    }
    func writing(
      _ name: String, required: Double, goal: Double, startingWith seed: [Item],
      reference: @escaping @Sendable (Baseline) async throws -> Void,
      keepsake: @escaping @Sendable (ObjectGraph) throws -> Void
    ) -> Workload {
      Workload(name: name, required: required, goal: goal) { trial in
        let baseline = try await trial.baseline(with: seed)
        try await trial.measure { try await reference(baseline) }
        return try await stored(baseline)
      } keepsake: { trial in
        let container = try await trial.container(with: seed)
        try await trial.measure {
          try await kind.context(container).performAndSave(toStore: true, keepsake)
        }
        return try await saved(container)
      }
    }
    let lookups = (0..<20_000).map { $0 * 7_919 % count }
    return [
      writing("Insert \(label) and save", required: 1.1, goal: 0.8, startingWith: []) {
        try await $0.insert(items)
      } keepsake: { graph in
        for item in items { graph.insert(item) }
      },
      Workload(
        name: "Fetch \(label) as snapshots", required: 1.3, goal: 0.7, reference: fetchBaseline
      ) { trial in
        let container = try await trial.container(with: items)
        return try await trial.measure { try await saved(container) }
      },
      Workload(
        name: "Fetch \(label) as managed objects, and free them", required: 1.8, goal: 1.2,
        reference: fetchBaseline
      ) { trial in
        let container = try await trial.container(with: items)
        return try await trial.measure {
          try await kind.context(container).perform {
            try $0.fetch(Item.all).sum { $0.wrappedValue.checksum }
          }
        }
      },
      writing(
        "Fetch \(label), change one field in each, save", required: 1.4, goal: 0.75,
        startingWith: items
      ) {
        try await $0.fetchAndChangeAll()
      } keepsake: { graph in
        for item in try graph.fetch(Item.all) { item.count = item.changedCount }
      },
      writing("Fetch \(label), delete each, save", required: 1.3, goal: 0.75, startingWith: items) {
        try await $0.fetchAndDelete()
      } keepsake: { graph in
        for item in try graph.fetch(Item.all) { try graph.delete(item) }
      },
      writing(
        "Fetch a third of \(label), delete each, save", required: 1.3, goal: 0.75,
        startingWith: items
      ) {
        try await $0.fetchAndDelete("SELECT * FROM item WHERE isFlagged = 1")
      } keepsake: { graph in
        for item in try graph.fetch(Item.filter { $0.isFlagged }) { try graph.delete(item) }
      },
      Workload(name: "20,000 lookups by ID, one await each", required: 1.5, goal: 1) { trial in
        let baseline = try await trial.baseline(with: items)
        var sum = 0
        try await trial.measure {
          for place in lookups { sum += try await baseline.item(id: place + 1)?.checksum ?? 0 }
        }
        return sum
      } keepsake: { trial in
        let context = try await kind.context(trial.container(with: items))
        let ids = try await context.fetch(Item.all.objectIDs)
        return try await trial.measure {
          try await kind.calling {
            var sum = 0
            for place in lookups {
              sum += try await context.object(with: ids[place])?.wrappedValue.checksum ?? 0
            }
            return sum
          }
        }
      },
      Workload(name: "2,000 indexed queries", required: 1.2, goal: 0.85) { trial in
        let baseline = try await trial.baseline(with: items)
        let sql = "SELECT * FROM item WHERE category = ? ORDER BY name LIMIT 20"
        var sum = 0
        try await trial.measure {
          for place in lookups.prefix(2_000) {
            sum += try await baseline.fetch(sql, place % Item.categoryCount).sum {
              $0.item.checksum
            }
          }
        }
        return sum
      } keepsake: { trial in
        let context = try await kind.context(trial.container(with: items))
        return try await trial.measure {
          try await kind.calling {
            var sum = 0
            for place in lookups.prefix(2_000) {
              sum += try await context.fetch(Item.firstByName(in: place % Item.categoryCount)).sum {
                $0.wrappedValue.checksum
              }
            }
            return sum
          }
        }
      },
    ]
  }

  /// Opening and saving the stores that are read and written whole, against the baseline's insert.
  static func fileStores(_ count: Int) -> [Workload] {
    let items = Item.make(count)
    let insert: Side = { trial in
      let baseline = try await trial.baseline()
      try await trial.measure { try await baseline.insert(items) }
      return count
    }
    let stores: [(String, Double, @Sendable (URL) -> StoreDescription)] = [
      ("XML", 10, StoreDescription.xml), ("binary", 1, StoreDescription.binary),
    ]
    return stores.flatMap { name, required, describe in
      [
        Workload(
          name: "Open \(count) rows of \(name), against inserting them", required: required,
          reference: insert
        ) { trial in
          let first = try await trial.container(with: items, store: describe(trial.url("store")))
          await first.close()
          let container = try await trial.measure { try await first.openAnother() }
          return try await container.mainContext.count(Item.all)
        },
        Workload(
          name: "Save \(count) rows of \(name), against inserting them", required: required,
          reference: insert
        ) { trial in
          let container = try await trial.container(
            with: items, store: describe(trial.url("store")))
          try await trial.measure {
            try await container.update(Item.all.limit(1), .set(\.count, to: -1))
          }
          return try await container.mainContext.count(Item.all)
        },
      ]
    }
  }
}

extension Item {
  static func firstByName(in category: Int) -> Query<Item> {
    filter { $0.category == category }.sorted(by: \.name).limit(20)
  }
}
