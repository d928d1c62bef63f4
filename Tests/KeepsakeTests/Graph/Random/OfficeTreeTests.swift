import Keepsake
import KeepsakeTesting
import Testing

@Suite struct OfficeTreeTests {
  @Test func relationshipsStayWholeAndEveryStoreAgrees() async throws {
    for seed in SeededGenerator.seeds(3) {
      let expected = try await transcript(seed: seed, on: .inMemory)
      for store in TestStore.all.dropFirst() where seed % 3 == 0 {
        #expect(try await transcript(seed: seed, on: store) == expected, "seed \(seed), \(store)")
      }
    }
  }

  private func transcript(seed: Int, on store: TestStore) async throws -> [String] {
    var random = SeededGenerator(seed: seed)
    let container = try await Office.open(store)
    try await container.transaction(RandomOffice.populate)
    let contexts = RandomOffice.tree(in: container, using: &random)
    var transcript: [String] = []
    for step in 0..<50 {
      let context = contexts[Int.random(in: contexts.indices, using: &random)]
      let place: Comment = "seed \(seed), step \(step), \(context.mergePolicy), \(context.kind)"
      guard Int.random(in: 0..<5, using: &random) < 2 else {
        let editSeed = Int.random(in: 0..<1 << 30, using: &random)
        do {
          try await context.perform { graph in
            try RandomOffice.edit(graph, seed: editSeed)
            try RandomOffice.moveMembers(in: graph, seed: editSeed)
          }
        } catch {
          Issue.record(error, place)
        }
        continue
      }
      let toStore = Bool.random(using: &random)
      let before = try await context.dump()
      let refusal = try await RandomOffice.refusal {
        try await Self.saveCheckingDeleteRules(context, toStore: toStore, place)
      }
      let after = try await context.dump()
      transcript.append(refusal ?? after)
      if refusal != nil {
        try #require(after == before, place)
        await context.rollback()
      } else if let parent = context.parent, !toStore {
        try #require(try await parent.dump() == after, place)
      } else {
        try #require(try await container.dump() == after, place)
        let flaws = try await container.newBackgroundContext().perform(RandomOffice.flaws)
        try #require(flaws == [], place)
      }
    }
    return transcript
  }

  /// Checks what a policy promises about deletions, where only one policy is at work.
  private static func saveCheckingDeleteRules(
    _ context: ObjectContext, toStore: Bool, _ place: Comment
  ) async throws {
    let policy = context.mergePolicy
    let intended = context.pendingChanges
    do {
      let saved = try await (toStore ? context.saveToStore() : context.save()).changes
      guard policy == .error, context.parent == nil || !toStore else { return }
      #expect(Set(saved.deleted).isSubset(of: intended.deleted), place)
    } catch let error as ObjectValidationError {
      // An object that `.overwrite` restores may bring back a link that leads nowhere.
      if context.parent == nil, policy != .error, policy != .overwrite {
        for case .missingTarget(let target) in error.failures.map(\.reason) {
          Issue.record("The deletion of \(target) blocks a save: \(place)")
        }
      }
      throw error
    }
  }
}
