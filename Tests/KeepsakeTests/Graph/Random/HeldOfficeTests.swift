import Keepsake
import KeepsakeTesting
import Testing

@MainActor @Suite struct HeldOfficeTests {
  @Test(arguments: TestStore.all, SeededGenerator.seeds(2))
  func heldObjectsAndTheirRelationshipsShowWhatAFetchDoes(store: TestStore, seed: Int) async throws
  {
    // Each store takes other steps, as the comparison does not need them to agree.
    let place = try #require(TestStore.all.firstIndex { $0.description == store.description })
    var random = SeededGenerator(seed: seed * TestStore.all.count + place)
    let spy = StackSpy()
    let container = try await Office.open(store, spy: spy)
    try await container.transaction(RandomOffice.populateDensely)
    container.mainContext.isUndoEnabled = true
    let teams = HeldObjects<Office.Team, String>(in: container) {
      try "\($0.name) \($0.members.map(\.objectID)) \($0.chores.map(\.objectID))"
    }
    let people = HeldObjects<Office.Person, String>(in: container) {
      let links = try ($0.wrappedValue.team, $0.wrappedValue.desk, $0.friends.map(\.objectID))
      return try "\($0.name) \(links) \($0.skills.map(\.objectID))"
    }
    let skills = HeldObjects<Office.Skill, String>(in: container) {
      try "\($0.people.map(\.objectID))"
    }
    for step in 0..<40 {
      if step.isMultiple(of: 4) {
        try teams.holdAll()
        try people.holdAll()
        try skills.holdAll()
      }
      let action = try await act(in: container, spy, &random)
      try await container.waitForDelivery()
      let shown = try [teams.shown(), people.shown(), skills.shown()]
      let fetched = try await [teams.fetched(), people.fetched(), skills.fetched()]
      try #require(shown == fetched, "step \(step), \(action)")
    }
  }

  private enum Action: CaseIterable {
    case edit, move, save, rollback, undo, redo
    case transaction, childSave, failedClosure, failedSave, overtakenSave
  }

  private func act(
    in container: PersistentContainer, _ spy: StackSpy, _ random: inout SeededGenerator
  ) async throws -> Action {
    let main = container.mainContext
    main.mergePolicy = try #require(MergePolicy.allCases.randomElement(using: &random))
    let action = try #require(Action.allCases.randomElement(using: &random))
    let seed = Int.random(in: 0..<1 << 30, using: &random)
    let edit: @Sendable (ObjectGraph) throws -> Void = { graph in
      try RandomOffice.edit(graph, seed: seed)
      try RandomOffice.moveMembers(in: graph, seed: seed)
      // A save with nothing in it would not reach the spy.
      graph.insert(Office.Cell())
    }
    do {
      switch action {
      case .edit: try edit(container.mainGraph)
      case .move: try RandomOffice.moveMembers(in: container.mainGraph, seed: seed)
      case .save: try await main.save()
      case .rollback: await main.rollback()
      case .undo: try await main.undo()
      case .redo: try await main.redo()
      case .transaction: try await container.transaction(edit)
      case .childSave: try await main.newChildContext().performAndSave(edit)
      case .failedClosure:
        try await main.perform { graph in
          try edit(graph)
          throw InjectedFault()
        }
      case .failedSave:
        spy.failNext(.save)
        try await main.performAndSave(edit)
      case .overtakenSave:
        let save = try await HeldSave(in: main, by: spy, edit)
        try await container.transaction { try RandomOffice.edit($0, seed: seed + 1) }
        try await save.finish()
      }
    } catch is MergeConflictError, is ObjectValidationError, is InjectedFault {
      // What is shown after a refusal is part of the test.
    }
    return action
  }
}
