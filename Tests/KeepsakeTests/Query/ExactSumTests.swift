import Foundation
import Keepsake
import KeepsakeTesting
import Testing

/// A sum is rounded once, so neither the order of the objects nor their being saved can change it.
@Suite struct ExactSumTests {
  struct Share: Entity {
    var real = 0.0
    var money: Decimal = 0
    var bill: ObjectID<Share>?
    var shares = ToMany<Share>()

    static var rules: [Rule<Self>] { [.relationship(\.shares, inverse: \.bill)] }
  }

  /// Checks the sum of all objects, of a group and of members.
  private func expect<Value: Numeric & Sendable>(
    _ expected: Value, asSumOf value: @escaping (QueryPath<Share>) -> QueryValue<Value>,
    in shares: [Share], on store: TestStore, sourceLocation: SourceLocation = #_sourceLocation
  ) async throws {
    try await store.inEveryState(Share.self) { graph in
      let bill = graph.insert(Share()).objectID
      for share in shares { graph.insert(share).bill = Optional(bill) }
      return bill
    } check: { context, bill throws in
      let sums: [Value?] = try await [
        context.fetch(Share.all.sum(of: value)),
        context.fetch(Share.all.grouped(by: \.bill).sum(of: value))[bill],
        context.fetch(Share.all.select { $0.shares.sum(of: value) })[0],
      ]
      #expect(sums == [expected, expected, expected], sourceLocation: sourceLocation)
    }
  }

  @Test(arguments: TestStore.all)
  func doublesLoseNothingInAnyOrder(store: TestStore) async throws {
    let most = Double.greatestFiniteMagnitude
    for values in [[1e100, 1, -1e100], [1, -1e100, 1e100], [most, most, 1, -most, -most]] {
      try await expect(1, asSumOf: \.real, in: values.map { Share(real: $0) }, on: store)
    }
    try await expect(1, asSumOf: \.real, in: (0..<10).map { _ in Share(real: 0.1) }, on: store)
  }

  @Test(arguments: TestStore.all)
  func decimalsAreRoundedOnlyAtTheEnd(store: TestStore) async throws {
    let third = Decimal(10) / 3
    let shares = [third, 1_000].map { Share(money: $0) }
    let nearest = try #require(Decimal(string: "1003." + String(repeating: "3", count: 35)))
    try await expect(nearest, asSumOf: \.money, in: shares, on: store)
    try await expect(third, asSumOf: \.money, in: shares + [Share(money: -1_000)], on: store)
  }

  @Test(arguments: TestStore.all)
  func anUnsavedDeletionTakesOutAllThatItsObjectAdded(store: TestStore) async throws {
    let container = try await PersistentContainer.forTesting(Share.self, store: store)
    let context = container.newBackgroundContext()
    let large = Decimal(sign: .plus, exponent: 70, significand: 1)
    try await context.insert(contentsOf: [
      Share(real: 0.1, money: 3), Share(real: 1e300, money: large), Share(real: .infinity),
    ])
    try await context.save()
    #expect(try await context.fetch(Share.all.sum(of: \.real)) == .infinity)
    try await context.delete(Share.filter { $0.real > 1 })
    #expect(try await context.fetch(Share.all.sum(of: \.real)) == 0.1)
    #expect(try await context.fetch(Share.all.average(of: \.money)) == 3)
  }

  @Test(arguments: TestStore.all)
  func oppositeInfinitiesSumToNaN(store: TestStore) async throws {
    try await store.inEveryState([Share(real: .infinity), Share(real: -.infinity)]) {
      context throws in
      #expect(try await context.fetch(Share.all.sum(of: \.real)).isNaN)
      #expect(
        try await context.fetch(Share.all.grouped(by: \.money).sum(of: \.real))[0]?.isNaN == true)
      #expect(try await context.fetch(Share.all.aggregates { $0.sum(of: \.real) }) == nil)
    }
  }
}
