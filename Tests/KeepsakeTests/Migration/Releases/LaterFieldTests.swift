import Keepsake
import KeepsakeTesting
import Testing

/// An earlier release edits collections whose elements have a field that it does not know.
@Suite struct LaterFieldTests {
  struct Early: AttributeValue, Hashable { var name = "", count = 10 }
  struct Late: DefaultedValue, Hashable { var name = "", count = 10, mark = -1 }
  enum Day: String, AttributeValue { case monday, tuesday, friday }

  /// Has the later release mark a value, and the earlier one edit it.
  private func outcome<Old: AttributeValue, New: AttributeValue>(
    of start: Old, marked: New, _ edit: @escaping @Sendable (inout Old) -> Void
  ) async throws -> New {
    let store = try await OldStore(.binary, holding: [start])
    try await store.edit(New.self) { $0 = marked }
    try await store.edit(Old.self, edit)
    return try #require(try await store.read(as: New.self)[0])
  }

  private func marks(_ names: String, _ edit: @escaping @Sendable (inout [Early]) -> Void)
    async throws -> [Int]
  {
    let marked = names.enumerated().map { Late(name: String($1), mark: $0) }
    return try await outcome(of: [Early](), marked: marked, edit).map(\.mark)
  }

  @Test func equalElementsStayWhereTheyAre() async throws {
    #expect(try await marks("aaa") { $0[0].count = 12 } == [0, 1, 2])
    #expect(try await marks("xaa") { $0.removeFirst() } == [1, 2])
    #expect(try await marks("aa") { $0.append($0[0]) } == [0, 1, -1])
  }

  @Test func aNewElementDoesNotTakeOverFromADeletedOne() async throws {
    #expect(try await marks("abc") { $0 = [$0[1], $0[2], Early(name: "d")] } == [1, 2, -1])
    #expect(try await marks("abc") { $0[1] = Early(name: "renamed", count: 1) } == [0, 1, 2])
  }

  @Test func nestedListsAndDictionariesKeepTheirMarks() async throws {
    struct Week<Step: AttributeValue>: AttributeValue {
      var title = ""
      var grid: [[Step]] = []
      var days: [Day: Step] = [:]
    }
    var week = Week(
      grid: (0..<3).map { [Late(mark: $0)] },
      days: [.monday: Late(mark: 1), .tuesday: Late(mark: 2), .friday: Late(mark: 5)])
    let edited = try await outcome(of: Week<Early>(), marked: week) {
      $0.title = "new"
      $0.days[.monday]?.count = 12
      $0.days[.tuesday] = nil
    }
    week.title = "new"
    week.days = [.monday: Late(count: 12, mark: 1), .friday: Late(mark: 5)]
    #expect(edited == week)
  }

  @Test func anElementWithAnIDTakesItsMarkToAnotherList() async throws {
    struct Plain: AttributeValue { var id = 0 }
    struct Marked: DefaultedValue { var id = 0, mark = -1 }
    struct Board<Card: AttributeValue>: AttributeValue { var open: [Card] = [], done: [Card] = [] }
    let cards = [Marked(id: 1, mark: 1), Marked(id: 2, mark: 2)]
    let board = try await outcome(of: Board<Plain>(), marked: Board(open: cards)) {
      $0.done.append($0.open[0])
      $0.open[0] = Plain(id: 3)
    }
    #expect(board == Board(open: [Marked(id: 3), cards[1]], done: [cards[0]]))
  }

  @Test func aSetKeepsTheCasesThatAreSeenAsOneFallback() async throws {
    enum Lenient: String, AttributeValue {
      case monday, other

      init(from decoder: any Decoder) throws {
        self = try Self(rawValue: String(from: decoder)) ?? .other
      }
    }
    let store = try await OldStore(.binary, holding: [Set([Day.monday, .tuesday, .friday])])
    try await store.edit(Set<Lenient>.self) { $0.remove(.monday) }
    #expect(try await store.read(as: Set<Day>.self) == [[.tuesday, .friday]])
  }
}
