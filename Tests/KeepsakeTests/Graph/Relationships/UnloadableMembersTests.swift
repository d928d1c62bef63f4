import Keepsake
import KeepsakeTesting
import Testing

/// Members that cannot be loaded make the property or the operation throw, and none look absent.
@Suite struct UnloadableMembersTests {
  private enum Earlier {
    struct Tray: Entity {
      var coins = ToMany<Coin>()

      static var rules: [Rule<Self>] { [.relationship(\.coins, inverse: \.tray)] }
    }

    struct Coin: Entity {
      enum Metal: String, AttributeValue { case gold }

      var metal = Metal.gold
      var tray: ObjectID<Tray>?
    }
  }

  private enum Later {
    struct Tray: Entity {
      var coins = ToMany<Coin>()

      static var rules: [Rule<Self>] { [.relationship(\.coins, inverse: \.tray)] }
    }

    struct Coin: Entity {
      var metal = "gold"
      var tray: ObjectID<Tray>?
    }
  }

  @Test(arguments: TestStore.all)
  func aFailedReadOnTheMainGraphThrowsFromThePropertyAndCanBeTriedAgain(store: TestStore)
    async throws
  {
    let spy = StackSpy()
    let container = try await Office.open(store, spy: spy)
    try await container.transaction(RandomOffice.populate)
    try await MainActor.run {
      let team = try #require(try container.mainGraph.first(Office.Team.all))
      for _ in 1...2 {
        spy.failNext(.fetch)
        #expect(throws: InjectedFault.self) { _ = try team.chores }
        #expect(try team.chores.count == 1)
      }
    }
  }

  @Test(arguments: TestStore.all, [1, 2])
  func aFailedReadInsideAnOperationFailsThat(store: TestStore, failures: Int) async throws {
    let spy = StackSpy()
    let container = try await Office.open(store, spy: spy)
    try await container.transaction(RandomOffice.populate)
    let parent = container.newBackgroundContext()
    for context in [parent, parent.newChildContext(), container.mainContext] {
      await #expect(throws: InjectedFault.self) {
        try await context.perform { graph in
          graph.insert(Office.Cell())
          let chores: RelatedObjects = try #require(try graph.first(Office.Team.all)).chores
          for _ in 0..<failures { spy.failNext(.fetch) }
          #expect(!chores.isEmpty)
          #expect(chores.map(\.objectID).count == 1)
          // If not even the count is known, any position will do.
          if failures == 2 { #expect(chores[3..<5].map { $0 === chores[9] } == [true, true]) }
        }
      }
      #expect(!context.hasChanges)
    }
  }

  @Test(arguments: TestStore.persistent)
  func anUnreadableMemberIsThrownAndCounted(store: TestStore) async throws {
    let model = try ObjectModel(Earlier.Tray.self, Earlier.Coin.self)
    let written = try await OldStore(store, bypassingTypesOf: model) {
      let tray = try $0.insert(entity: "Tray")
      for metal in ["gold", "tin"] {
        try $0.insert(entity: "Coin", ["metal": metal, "tray": tray])
      }
    }
    let container = try await PersistentContainer.open(model: model, store: written.description)
    let read: @Sendable (ObjectGraph) throws -> Void = { graph in
      let tray = try #require(try graph.first(Earlier.Tray.all))
      let coins = try tray.coins
      #expect(coins.count == 2 && coins[1] !== coins[0])
    }
    let calls: [() async throws -> Void] = [
      { try await MainActor.run { try read(container.mainGraph) } },
      { try await container.newBackgroundContext().perform(read) },
      { try await container.transaction(read) },
    ]
    for call in calls {
      let error = await #expect(throws: ObjectError.self) { try await call() }
      #expect(error?.reason == .unreadable(property: "metal"))
    }
  }

  @Test(arguments: TestStore.all)
  func cancellationNeverLeavesTheMembersShort(store: TestStore) async throws {
    let size = 2_000
    let container = try await PersistentContainer.forTesting(
      Later.Tray.self, Later.Coin.self, store: store)
    let id = try await container.transaction { graph in
      let tray = graph.insert(Later.Tray()).objectID
      for _ in 0..<size { graph.insert(Later.Coin(tray: tray)) }
      return tray
    }
    let reader = Task {
      try await container.newBackgroundContext().perform { graph in
        let tray = try graph.existingObject(with: id)
        withUnsafeCurrentTask { $0?.cancel() }
        let coins = try tray.coins
        #expect(coins.map(\.objectID).count == size)
      }
    }
    await #expect(throws: CancellationError.self) { try await reader.value }
  }
}
