import Keepsake

extension Workload {
  /// The standard workloads in other forms, which show how far their speed carries.
  static func variants(_ count: Int) -> [Workload] {
    let items = Item.make(count)
    func fetching(_ name: String, _ clauses: String, _ query: Query<Item>) -> [Workload] {
      @Sendable func checksum(_ sum: Int, _ item: Item) -> Int { sum &* 31 &+ item.checksum }
      let reference: Side = { trial in
        let baseline = try await trial.baseline(with: items)
        return try await trial.measure {
          try await baseline.fetch("SELECT * FROM item \(clauses)").reduce(0) {
            checksum($0, $1.item)
          }
        }
      }
      return [
        Workload(name: "Snapshots \(name)", reference: reference) { trial in
          let context = try await trial.container(with: items).newBackgroundContext()
          return try await trial.measure {
            try await context.fetch(query).reduce(0) { checksum($0, $1.wrappedValue) }
          }
        },
        Workload(name: "Objects \(name)", reference: reference) { trial in
          let context = try await trial.container(with: items).newBackgroundContext()
          return try await trial.measure {
            try await context.perform {
              try $0.fetch(query).reduce(0) { checksum($0, $1.wrappedValue) }
            }
          }
        },
      ]
    }
    func renaming(_ name: String, _ condition: String, _ query: Query<Item>) -> Workload {
      Workload(name: name) { trial in
        let baseline = try await trial.baseline(with: items)
        try await trial.measure { try await baseline.fetchAndRename(where: condition) }
        return try await baseline.fetch().sum { $0.item.checksum }
      } keepsake: { trial in
        let context = try await trial.container(with: items).newBackgroundContext()
        try await trial.measure {
          try await context.performAndSave { for item in try $0.fetch(query) { item.name += "!" } }
        }
        return try await context.fetch(Item.all).sum { $0.wrappedValue.checksum }
      }
    }
    let flagged = Item.filter { $0.isFlagged }
    return [
      fetching("with a limit of half", "LIMIT \(count / 2)", Item.all.limit(count / 2)),
      fetching("filtered to a third", "WHERE isFlagged = 1", flagged),
      fetching("sorted by an index", "ORDER BY category, id", Item.all.sorted(by: \.category)),
      fetching("sorted by text with no index", "ORDER BY name, id", Item.all.sorted(by: \.name)),
      [
        Workload(name: "Objects kept from the main graph") { trial in
          let baseline = try await trial.baseline(with: items)
          return try await trial.measure { try await baseline.fetch().sum { $0.item.count } }
        } keepsake: { trial in
          let container = try await trial.container(with: items)
          return try await trial.measure {
            try await MainActor.run { try container.mainGraph.fetch(Item.all).sum { $0.count } }
          }
        },
        Workload(name: "Change each on the main graph, outside perform, and save") { trial in
          let baseline = try await trial.baseline(with: items)
          try await trial.measure { try await baseline.fetchAndChangeAll() }
          return try await baseline.fetch().sum { $0.item.count }
        } keepsake: { trial in
          let container = try await trial.container(with: items)
          try await trial.measure {
            try await MainActor.run {
              for item in try container.mainGraph.fetch(Item.all) {
                item.count = item.wrappedValue.changedCount
              }
            }
            try await container.mainContext.save()
          }
          return try await container.mainContext.fetch(Item.all.sum(of: \.count))
        },
        renaming("Change text in each, save", "1", Item.all),
        renaming("Change text in every third, save", "isFlagged = 1", flagged),
        families(
          "Parents with their children prefetched", query: Parent.all.prefetching(\.children)),
        families(
          "Parents sorted by name, with their children", sql: "SELECT * FROM parent ORDER BY name",
          query: Parent.all.sorted(by: \.name)),
      ],
    ].flatMap(\.self)
  }
}
