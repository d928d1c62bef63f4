import Keepsake
import KeepsakeTesting
import Testing

/// What a program leaves alone stays as it is stored, whatever its type makes of it.
@Suite struct UntouchedAttributeTests {
  @Test(arguments: TestStore.all)
  func dynamicObjectsWriteAndReadRawValues(store: TestStore) async throws {
    func check<T: Exhibit>(_ type: T.Type) async throws {
      let gallery = try await Gallery<T>(store)
      for (name, raw) in T.rawValues { #expect(gallery.planted[name] == raw, "\(type).\(name)") }
      #expect(try await gallery.saved().wrappedValue.medium == .other)
      let id = AnyObjectID(gallery.id)
      try await gallery.container.transaction {
        try $0.object(with: id)?.set("medium", to: StoredValue.text("ink"))
      }
      let row = try await gallery.container.mainContext.fetch(DynamicQuery(T.entityName))[0]
      #expect(try row.storedValue("medium") == .text("ink"), "\(type)")
    }
    for type in exhibitTypes { try await check(type) }
  }

  @Test(arguments: TestStore.all, EditRoute.allCases)
  func onlyTheAttributeThatWasEditedIsWritten(store: TestStore, route: EditRoute) async throws {
    func check<T: Exhibit>(_ type: T.Type) async throws {
      let gallery = try await Gallery<T>(store)
      let container = gallery.container
      let idleSaves = try await container.saves {
        try await route.edit(gallery.id, in: container) { $0.restate() }
      }
      #expect(idleSaves.isEmpty, "\(type)")
      let saves = try await container.saves {
        try await route.edit(gallery.id, in: container) { $0.visits += 1 }
      }
      let changed = Set(saves.flatMap { $0.changedProperties(of: gallery.id) })
      #expect(changed.subtracting(["wear"]) == ["visits"], "\(type)")
      #expect(try await gallery.saved().wrappedValue.visits == 1, "\(type)")
      #expect(try await gallery.rewritten() == [], "\(type)")
    }
    for type in exhibitTypes { try await check(type) }
  }

  @Test(arguments: TestStore.all)
  func settersAssignmentsAndUpsertsWriteOnlyWhatTheyChange(store: TestStore) async throws {
    func check<T: Exhibit>(_ type: T.Type) async throws {
      let gallery = try await Gallery<T>(store)
      let container = gallery.container
      let id = gallery.id
      var value = T()
      value.visits = 5
      try await container.upsert(value, by: T.serialPath, updating: .init([T.visitsPath]))
      try await container.upsert(contentsOf: [T(), T()], by: T.serialPath, updating: [])
      #expect(try await gallery.saved().wrappedValue.visits == 5)
      #expect(try await gallery.rewritten() == [], "upsert of \(type)")

      try await container.update(T.all, .set(T.visitsPath, to: 6))
      #expect(try await gallery.rewritten() == [], "assignment to \(type)")

      try await container.transaction { graph in
        try graph.existingObject(with: id)[dynamicMember: T.visitsPath] += 1
        try graph.object(with: AnyObjectID(id))?.set("hall", to: 2)
      }
      #expect(try await gallery.saved().wrappedValue.visits == 7)
      #expect(try await gallery.rewritten() == [], "setter of \(type)")
    }
    for type in exhibitTypes { try await check(type) }
  }

  @Test(arguments: TestStore.all)
  func upsertingWhatIsShownIsNoChangeButAnAssignmentIsWritten(store: TestStore) async throws {
    func check<T: Exhibit>(_ type: T.Type) async throws {
      let gallery = try await Gallery<T>(store)
      let context = gallery.container.newBackgroundContext()
      try await context.update(T.all, .set(T.mediumPath, to: .other))
      #expect(context.pendingChanges.changedProperties(of: gallery.id) == ["medium"], "\(type)")
      await context.rollback()
      try await context.upsert(gallery.saved().wrappedValue, by: T.serialPath, updating: .all)
      #expect(!context.hasChanges, "upsert of \(type)")
    }
    for type in exhibitTypes { try await check(type) }
  }

  @Test(arguments: TestStore.all, [false, true])
  func undoBringsBackTheRawValues(store: TestStore, isMain: Bool) async throws {
    func check<T: Exhibit>(_ type: T.Type) async throws {
      let gallery = try await Gallery<T>(store)
      let context =
        isMain ? gallery.container.mainContext : gallery.container.newBackgroundContext()
      context.isUndoEnabled = true
      let id = gallery.id
      let steps: [@Sendable (ObjectGraph) throws -> Void] = [
        { try $0.existingObject(with: id).wrappedValue.medium = .oil },
        { try $0.update($0.snapshots(T.all)[0]) { $0.medium = .oil } },
        { try $0.delete($0.existingObject(with: id)) },
        { try $0.delete($0.snapshots(T.all)[0]) },
        { try $0.delete($0.fetch(T.all)) },
        { try $0.delete(T.all) },
      ]
      for (number, step) in steps.enumerated() {
        try await context.performAndSave(step)
        #expect(try await context.undo())
        try await context.save()
        try #require(try await gallery.rewritten() == [], "\(type), step \(number)")
      }
    }
    for type in exhibitTypes { try await check(type) }
  }

  @Test(arguments: TestStore.all)
  func thousandsOfObjectsKeepTheirRawValues(store: TestStore) async throws {
    try await checkBulkEdits(in: Gallery<Sketch>(store, count: 2_100))
  }

  @Test func thousandsOfObjectsKeepTheirRawJSONThroughAHook() async throws {
    try await checkBulkEdits(in: Gallery<Statue>(.sqliteInMemory, count: 2_100))
  }

  private func checkBulkEdits<T>(in gallery: Gallery<T>) async throws {
    let context = gallery.container.newBackgroundContext()
    try await context.newChildContext().performAndSave { graph in
      for object in try graph.fetch(T.all) { object.wrappedValue.visits += 1 }
    }
    try await context.performAndSave { try $0.update(T.all) { $0.visits += 1 } }
    try await context.performAndSave { graph in
      for object in try graph.fetch(T.all) { object.wrappedValue.visits += 1 }
    }
    #expect(try await context.fetch(T.all).allSatisfy { $0.wrappedValue.visits == 3 })
    #expect(try await gallery.rewritten() == [])
  }

  @Test(arguments: TestStore.all)
  func liveQueriesReportOnlyTheObjectThatChanged(store: TestStore) async throws {
    func check<T: Exhibit>(_ type: T.Type) async throws {
      let gallery = try await Gallery<T>(store, count: 2)
      let context = gallery.container.newBackgroundContext()
      var list = try await context.observe(T.all).afterFirst()
      var bystander = try await context.observe(gallery.ids[1]).afterFirst()
      try await context.update(gallery.ids[1]) { $0.restate() }
      #expect(try await list.availableValue() == nil, "\(type)")
      try await context.update(gallery.id) { $0.hall = 1 }
      #expect(try await list.availableValue()?.difference.updates.map(\.id) == [gallery.id])
      try await context.save()
      #expect(try await list.availableValue() == nil, "\(type)")
      #expect(try await bystander.availableValue() == nil, "\(type)")
    }
    for type in exhibitTypes { try await check(type) }
  }
}
