import Keepsake
import KeepsakeTesting
import Testing

@Suite struct ContextTreeTests {
  @Test(arguments: TestStore.all)
  func cellsFollowThePlainModel(store: TestStore) async throws {
    for seed in SeededGenerator.seeds(store.isPersistent ? 2 : 4) {
      try await followThePlainModel(Office.Cell.self, in: Office.open(store), seed: seed)
    }
  }

  @Test(arguments: TestStore.all)
  func lossyAndLooselyEqualCellsFollowThePlainModel(store: TestStore) async throws {
    for seed in SeededGenerator.seeds(store.isPersistent ? 1 : 2) {
      try await followThePlainModel(
        AwkwardCell.self, in: .forTesting(AwkwardCell.self, store: store), seed: 100 + seed)
    }
  }

  private func followThePlainModel<Cell: TreeCell>(
    _ type: Cell.Type, in container: PersistentContainer, seed: Int
  ) async throws {
    var random = SeededGenerator(seed: seed)
    let tree = RandomOffice.tree(in: container, using: &random)
    let contexts = [container.newBackgroundContext()] + tree
    var model = ContextTreeModel(
      parents: contexts.map { $0.parent.flatMap(contexts.firstIndex) ?? 0 })
    for (level, context) in contexts.enumerated() { model.policies[level] = context.mergePolicy }
    let mainLevel = try #require(contexts.firstIndex(of: container.mainContext))
    let held = await HeldObjects<Cell, [Int]>(in: container) { $0.wrappedValue.fields }

    for step in 1...120 {
      let level = Int.random(in: 1..<contexts.count, using: &random)
      try await act(on: type, in: contexts[level], level, &model, fresh: step, &random)
      if step.isMultiple(of: 3) {
        try await container.waitForDelivery()
        let numbers = await held.numbers
        let expected = model.view(mainLevel).filter { numbers.contains($0.key) }
        try #require(
          try await held.shown() == expected.mapValues(Cell.reading), "seed \(seed), step \(step)")
      }
      if step.isMultiple(of: 12) { try await held.holdAll() }
      // Reading makes a context catch up, so not all of them are read after each step.
      for level in [0, level, Int.random(in: contexts.indices, using: &random)] {
        let place: Comment = "seed \(seed), step \(step), level \(level)"
        let view = model.view(level)
        let shown = try await contexts[level].fetch(Cell.all).map {
          ($0.objectID.number, $0.wrappedValue.fields)
        }
        try #require(Dictionary(uniqueKeysWithValues: shown) == view.mapValues(Cell.reading), place)
        guard let field = Cell.rawField else { continue }
        for row in try await contexts[level].fetch(DynamicQuery(Cell.entityName)) {
          let raw = view[row.objectID.number].map { StoredValue.integer(Int64($0[field])) }
          try #require(try row.storedValue("c") == raw, place)
        }
      }
      let keys = model.view(0).values.map { $0[3] }.filter { $0 != 0 }
      try #require(Set(keys).count == keys.count)
    }
  }

  private func act<Cell: TreeCell>(
    on type: Cell.Type, in context: ObjectContext, _ level: Int, _ model: inout ContextTreeModel,
    fresh: Int,
    _ random: inout SeededGenerator
  ) async throws {
    let view = model.view(level)
    let target = view.keys.sorted().prefix(4).randomElement(using: &random)
    let field = Int.random(in: 0..<4, using: &random)
    let value = field == 3 ? Int.random(in: 0..<4, using: &random) : fresh
    let toStore = Bool.random(using: &random)
    let edit: @Sendable (inout Cell) -> Void = { $0.fields[field] = value }
    let editObject: @Sendable (ObjectGraph, ObjectID<Cell>) throws -> Void = { graph, id in
      if field == Cell.rawField {
        try graph.object(with: AnyObjectID(id))?.set("c", to: StoredValue.integer(Int64(value)))
      } else {
        edit(&(try graph.existingObject(with: id)).wrappedValue)
      }
    }
    var next = model
    var outcome: String?
    switch (Int.random(in: 0..<20, using: &random), target) {
    case (0, _), (_, nil):
      var cell = Cell()
      cell.fields[0] = fresh
      let id = try await context.insert(cell).objectID.number
      return model.set([0: fresh, 1: 0, 2: 0, 3: 0], of: id, in: level)
    case (1, _):
      await context.rollback()
      return model.rollback(level)
    case (2, let id?):
      try await context.delete(ObjectID<Cell>(number: id))
      return model.delete(id, in: level)
    case (3..<12, let id?):
      if field == Cell.rawField {
        try await context.perform { try editObject($0, ObjectID(number: id)) }
      } else {
        try await context.update(ObjectID<Cell>(number: id), edit)
      }
      if view[id]?[field] != value { model.set([field: value], of: id, in: level) }
      return
    case (12..<15, let id?):
      if view[id]?[field] != value { next.set([field: value], of: id, in: level) }
      outcome = try await RandomOffice.refusal {
        try await context.performAndSave(toStore: toStore) {
          try editObject($0, ObjectID(number: id))
        }
      }
    default:
      outcome = try await RandomOffice.refusal {
        _ = try await toStore ? context.saveToStore() : context.save()
      }
    }
    do {
      try next.save(level, toStore: toStore)
      model = next
    } catch {
      return try #require(outcome == "\(error)", "step \(fresh)")
    }
    try #require(outcome == nil, "step \(fresh)")
  }
}
