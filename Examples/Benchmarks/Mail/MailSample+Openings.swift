import Keepsake

extension MailSample {
  /// Opening a store that exists, reading from it and closing it. The system has the file cached.
  func openings(on stores: AppStores) -> [Workload] { [firstScreen(on: stores), Self.largeModel] }

  private func firstScreen(on stores: AppStores) -> Workload {
    let screen = [newest, unreadCount]
    return Workload(name: "Cold open and first screen") { trial in
      let path = try await stores.closedOriginal(of: .baseline).path
      let answers = try await trial.measureRepeating {
        let baseline = try Baseline(path: path)
        var answers: [any Sendable] = []
        for job in screen { answers.append(try await job.sql(baseline)) }
        await baseline.close()
        return answers
      }
      return checksum(of: answers)
    } keepsake: { trial in
      let store = try await StoreDescription.sqlite(stores.closedOriginal(of: .keepsake))
      let answers = try await trial.measureRepeating {
        try await PersistentContainer.open(model: model, store: store).closing { container in
          let context = container.newBackgroundContext()
          var answers: [any Sendable] = []
          for job in screen { answers.append(try await job.keepsake(context)) }
          return answers
        }
      }
      return checksum(of: answers)
    }
  }

  /// The model is made from descriptions, with the attributes and the index of an ``Item``.
  private static var largeModel: Workload {
    let names = (0..<100).map { "Item\($0)" }
    return Workload(name: "Open 100 entities") { trial in
      let path = trial.url("baseline").path
      let seeder = try Baseline(path: path)
      try await seeder.createTables(names)
      await seeder.close()
      return try await trial.measureRepeating {
        let baseline = try Baseline(path: path)
        let count = try await baseline.integer("SELECT count(*) FROM Item0")
        await baseline.close()
        return count ?? -1
      }
    } keepsake: { trial in
      let item = try ObjectModel(Item.self).entities[0]
      let entities = names.map {
        EntityDescription(name: $0, attributes: item.attributes, indexes: item.indexes)
      }
      let store = StoreDescription.sqlite(trial.url("keepsake"))
      try await PersistentContainer.open(model: ObjectModel(entities: entities), store: store)
        .close()
      return try await trial.measureRepeating {
        try await PersistentContainer.open(model: ObjectModel(entities: entities), store: store)
          .closing { try await $0.newBackgroundContext().count(DynamicQuery("Item0")) }
      }
    }
  }
}
