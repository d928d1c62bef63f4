import Foundation
import Keepsake
import KeepsakeTesting
import Testing

/// Edits to many objects are kept without their rows, and must be saved and seen as a few would be.
@Suite struct BulkEditTests {
  private struct Box: Entity {
    var cards = ToMany<Card>()
    var label = ""

    static var rules: [Rule<Self>] { [.relationship(\.cards, inverse: \.box)] }
  }

  private struct Card: Entity, Equatable {
    var number = 0
    var front = "a side that is long enough, and not in NFC: e\u{301}"
    var back: String?
    var weight = 0.0
    var isWorn = false
    var box: ObjectID<Box>?

    static var rules: [Rule<Self>] { [.length(\.back, ...40)] }

    /// Sets a different few properties for each number, and some to what they are already.
    mutating func edit(box: ObjectID<Box>) {
      if number & 1 != 0 { back = "o\u{308} \(number)" }
      if number & 2 != 0 { weight = number & 4 == 0 ? -0.0 : 1.5 }
      if number & 8 != 0 { front = number & 16 == 0 ? String(front.map(\.self)) : "plain" }
      if number & 32 != 0 { (isWorn, self.box) = (true, box) }
    }
  }

  private static let cards = (0..<600).map { Card(number: $0) }

  private func stack(_ store: TestStore) async throws -> (PersistentContainer, ObjectID<Box>) {
    let container = try await PersistentContainer.forTesting(Box.self, Card.self, store: store)
    let box = try await container.transaction { graph in
      for card in Self.cards { graph.insert(card) }
      return graph.insert(Box()).objectID
    }
    return (container, box)
  }

  private func spelled(_ cards: [Card]) -> [[UInt8]] {
    cards.map { Array(($0.front + ($0.back ?? "")).utf8) }
  }

  @Test(arguments: TestStore.all, [false, true])
  func justWhatDiffersIsSaved(store: TestStore, looksFirst: Bool) async throws {
    let (container, box) = try await stack(store)
    let expected = Self.cards.map { card in
      var card = card
      card.edit(box: box)
      return card
    }
    let context = container.newBackgroundContext()
    let (ids, save) = try await context.performAndReportSave { graph in
      let cards = try graph.fetch(Card.all)
      let owner = try graph.existingObject(with: box)
      for card in cards {
        card.wrappedValue.edit(box: box)
        if card.number == 300 { owner.label = "in between" }
      }
      if looksFirst { #expect(try graph.snapshots(Card.all).map(\.wrappedValue) == expected) }
      return cards.map(\.objectID)
    }
    let saved = try await container.mainContext.fetch(Card.all).map(\.wrappedValue)
    #expect(saved == expected)
    #expect(spelled(saved) == spelled(expected))
    #expect(
      save.changes.updated(Card.self)
        == ids.indices.filter { expected[$0] != Self.cards[$0] }.map { ids[$0] })
    #expect(save.changes.changedProperties(of: ids[128 + 33]) == ["back", "isWorn", "box"])
    #expect(save.changes.changedProperties(of: box) == ["cards", "label"])
  }

  @Test(arguments: TestStore.all)
  func aValueThatItsTypeReadsAsAnotherStaysAsItIsStored(store: TestStore) async throws {
    enum Suit: Int, AttributeValue {
      case known, other

      init(rawValue: Int) { self = rawValue == 0 ? .known : .other }
    }
    struct Hand: Entity {
      var suit = Suit.known
      var score = 0
    }
    let container = try await PersistentContainer.forTesting(Hand.self, store: store)
    try await container.transaction { graph in
      for _ in 0..<70 { try graph.insert(entity: "Hand", ["suit": StoredValue.integer(7)]) }
    }
    for context in [container.newBackgroundContext(), container.mainContext] {
      try await context.performAndSave { for hand in try $0.fetch(Hand.all) { hand.score += 1 } }
    }
    let hands = try await container.mainContext.fetch(DynamicQuery("Hand"))
    #expect(
      try hands.map { try $0.storedValue("suit") } == Array(repeating: .integer(7), count: 70))
  }

  @Test(arguments: TestStore.all) func liveQueriesFollowRowsInAndOut(store: TestStore) async throws
  {
    let (container, _) = try await stack(store)
    let query = Card.filter { $0.number >= 500 && $0.weight == 0 }
    var results = try await container.mainContext.observe(query).afterFirst()
    for (weight, count) in [(1.0, 0), (0.0, 100)] {
      try await container.newBackgroundContext().performAndSave { graph in
        for card in try graph.fetch(Card.all) { card.weight = weight }
      }
      #expect(try await results.nextValue().snapshots.count == count)
    }
  }

  @Test(arguments: TestStore.all)
  func badValuesAreRefusedAndCanBeMended(store: TestStore) async throws {
    let context = try await stack(store).0.newBackgroundContext()
    try await context.perform { graph in
      for card in try graph.fetch(Card.all) {
        card.weight = card.number == 400 ? .nan : 1
        if card.number == 500 { card.back = card.front }
      }
    }
    let error = await #expect(throws: ObjectValidationError.self) { try await context.save() }
    #expect(error?.failures.map(\.property) == ["weight", "back"])
    try await context.performAndSave { graph in
      for card in try graph.fetch(Card.all) { (card.weight, card.back) = (2, nil) }
    }
    #expect(try await context.fetch(Card.all.sum(of: \.weight)) == 1_200)
  }

  @Test(arguments: TestStore.all)
  func anObjectCanBeEditedAgainAndDeleted(store: TestStore) async throws {
    let context = try await stack(store).0.newBackgroundContext()
    let save = try await context.performAndReportSave { graph in
      let cards = try graph.fetch(Card.all)
      for card in cards { card.number += 1_000 }
      try graph.delete(cards[599])
      for card in cards.dropLast(100) { card.number -= 1_000 }
    }.save
    #expect(save.changes.description == "99 Card updated, 1 Card deleted")
    #expect(
      try await context.fetch(Card.all).map(\.number) == Array(0..<500) + Array(1_500..<1_599))
  }
}
