import Foundation
import Keepsake
import KeepsakeCoreData
import KeepsakeTesting

extension Workload {
  static func features(_ count: Int, store: String) -> [Workload] {
    (writes + reads + contexts + (isFile(store) ? files : [])).map {
      $0.workload(count, store: store)
    }
  }

  private static let writes: [Feature] = [
    .saving("Insert with UUID keys, text, decimals and links", startsEmpty: true) { graph, count in
      graph.insertBooks(0..<count)
      return count
    },
    .saving("Insert 40 attributes", startsEmpty: true) { graph, count in
      (0..<count).count { graph.insert(Form(number0: $0)).number0 == $0 }
    },
    .saving("Insert and read a 1 MB blob for each 1,000", startsEmpty: true) { graph, count in
      for number in 0..<max(count / 1_000, 1) {
        graph.insert(Book(serial: number, cover: Data(repeating: 7, count: 1 << 20)))
      }
      return try graph.snapshots(Book.all).allSatisfy { $0.cover?.count == 1 << 20 } ? count : 0
    },
    .saving("Find or create by key, in one unsaved context", startsEmpty: true) { graph, count in
      for number in (0..<count).map({ $0 % (count / 2) })
      where try graph.first(Book.filter { $0.key == Book.key(number) }) == nil {
        graph.insert(Book(key: Book.key(number)))
      }
      return try graph.count(Book.all) * 2
    },
    .whole("Upsert in bulk, half of them new") { container, count in
      let books = (count / 2..<count / 2 + count).map { Book(key: Book.key($0), serial: -$0) }
      return try await container.upsert(contentsOf: books, by: \.key, updating: [\.serial]).count
    },
    .whole("Batch update") { container, _ in
      try await container.update(Book.all, .set(\.price, to: 1_000))
    },
    .whole("Batch delete with a cascade") { container, _ in
      try await container.delete(Shelf.all) * 20
    },
    .saving("Delete parents one by one, with a cascade") { graph, _ in
      try graph.fetch(Shelf.all).sum { shelf in
        try graph.delete(shelf)
        return 20
      }
    },
    .saving("Append to one ordered relationship, and move 1 in 1,000") { graph, count in
      let (shelf, books) = (graph.insert(Shelf()), try graph.fetch(Book.all))
      for book in books { try shelf.favourites.add(book) }
      for place in stride(from: 0, to: count, by: 1_000) {
        try shelf.favourites.move(books[place], to: place % 7)
      }
      return try shelf.favourites.count
    },
  ]

  private static let reads: [Feature] = [
    .saving("Fetch text, decimals and Codable values") { graph, _ in
      try graph.snapshots(Book.all).count
    },
    .saving("Fetch dynamic objects") { graph, _ in
      try graph.fetch(DynamicQuery("Book")).count { try $0.value("serial", as: Int.self) >= 0 }
    },
    .saving("Query by format string, once for each 20") { graph, count in
      try stride(from: 0, to: count, by: 20).sum {
        try graph.count(Book.filter(format: "serial BETWEEN {%@, %@}", $0, $0 + 19))
      }
    },
    .saving("Search text, ignoring case and accents") { graph, _ in
      try graph.count(
        Book.filter {
          $0.title.contains("CAFE", options: [.caseInsensitive, .diacriticInsensitive])
        })
    },
    .saving("Sort in natural order") { graph, _ in
      try graph.fetch(Book.all.sorted(by: \.title, natural: true).objectIDs).count
    },
    .saving("Sum decimals, grouped through a link") { graph, _ in
      try graph.fetch(Book.all.grouped(by: \.shelf.name).sum(of: \.price)).count * 20
    },
    .saving("Filter by members") { graph, _ in
      try graph.count(Shelf.filter { $0.books.contains { $0.serial >= 0 } }) * 20
    },
    .saving("Walk relationships") { graph, _ in
      try graph.fetch(Shelf.all).sum { try $0.books.count }
    },
    .saving("Walk prefetched relationships") { graph, _ in
      try graph.fetch(Shelf.all.prefetching(\.books)).sum { try $0.books.count }
    },
    .whole("Iterate in batches") { container, _ in
      try await container.newBackgroundContext().batches(of: Book.all).reduce(0) { $0 + $1.count }
    },
  ]

  private static let contexts: [Feature] = [
    .saving("Query through a link, with every shelf edited") { graph, _ in
      try graph.update(Shelf.all, .set(\.name, to: "edited"))
      return try graph.count(Book.filter { $0.shelf.name == "edited" })
    },
    .whole("Edit in a child, one call each, and save through") { container, _ in
      let child = container.newBackgroundContext().newChildContext()
      for id in try await child.fetch(Book.all.objectIDs) {
        try await child.update(id) { $0.serial += 1 }
      }
      return try await child.saveToStore().changes.updated(Book.self).count
    },
    .whole("Edit on the main graph, and save") { container, _ in
      try await MainActor.run {
        for book in try container.mainGraph.fetch(Book.all) { book.serial += 1 }
      }
      return try await container.mainContext.save().changes.updated(Book.self).count
    },
    .whole("Cascade, undo and redo") { container, _ in
      let context = container.newBackgroundContext()
      context.isUndoEnabled = true
      try await context.delete(Shelf.all)
      try await context.undo()
      let restored = try await context.count(Book.all)
      try await context.redo()
      return restored
    },
    .whole("Follow a sorted list through 10 saves") { container, _ in
      var results = container.mainContext.observe(Book.all.sorted(by: \.serial)).makeAsyncIterator()
      var count = try await results.nextValue().snapshots.count
      for number in 1...10 {
        try await container.update(Book.filter { $0.serial == number }, .set(\.serial, to: -number))
        count = try await results.nextValue().snapshots.count
      }
      return count
    },
  ]

  private static let files: [Feature] = [
    Feature(name: "Back up") { container, count, trial in
      try await trial.measure { try await container.backup(to: .sqlite(trial.url("backup"))) }
      return count
    },
    .whole("Check integrity") { container, count in
      try await container.checkIntegrity().isClean ? count : 0
    },
    migration(
      "Migrate: add an optional attribute",
      AttributeDescription(name: "added", type: .string, isOptional: true)),
    migration("Migrate: add a UUID to every row", AttributeDescription(name: "added", type: .uuid)),
    migration(
      "Migrate: a stage edits every row",
      AttributeDescription(name: "added", type: .int64, isOptional: true),
      MigrationStage("Copy") {
        try $0.forEach("Book") { try $0.set("added", to: $0.value("serial", as: Int.self)) }
      }),
  ]

  private static func migration(
    _ name: String, _ added: AttributeDescription, _ stages: MigrationStage...
  ) -> Feature {
    Feature(name: name) { container, _, trial in
      var entities = container.model.entities
      entities[0].attributes.append(added)
      await container.close()
      let migrated = try await trial.measure {
        try await container.migrated(to: ObjectModel(entities: entities), through: stages)
      }
      return try await migrated.closing { try await $0.mainContext.count(DynamicQuery("Book")) }
    }
  }
}
