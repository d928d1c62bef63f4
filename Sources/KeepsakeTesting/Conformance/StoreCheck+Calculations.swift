import Foundation
import Keepsake

extension StoreCheck {
  static let calculations: [StoreCheck] = [
    Library.check("calculations give what Swift's do, and nil from nil", results),
    Library.check("a calculation with no result throws if the answer needs it", failures),
    Library.check("members can be added up, and their extremes found", memberAggregates),
    Library.check("nil goes where a sort key puts it", nilPlacement),
    Library.check("selected values come with their rows", selections),
    Library.check("groups go by normalized keys, and skip nil in aggregates", groups),
    Library.check("sums are exact", sums),
  ]

  private static func results(_ library: Library) async throws {
    try await library.expect(each: [30, 10, 20, 10, 5], "abs(pages)") { abs($0.pages) }
    try await library.expect(each: [7, 2, 5, 2, -1], "pages / 4") { $0.pages / 4 }
    try await library.expect(each: [2, 2, 0, 2, -1], "pages % 4") { $0.pages % 4 }
    try await library.expect(each: [6, 2, 4, 2, 2], "pages & 6") { $0.pages & 6 }
    try await library.expect(each: [15, 5, 10, 5, -3], "pages >> 1") { $0.pages >> 1 }
    try await library.expect(each: [3, nil, 8, 3, nil], "rating * 2") { $0.rating * 2 }
    try await library.expect(each: [1.5, 0, 4, 1.5, 0], "rating ?? 0") { $0.rating ?? 0 }
    try await library.expect(each: [1, nil, 4, 1, nil], "whole rating") {
      $0.rating.converted(to: Int.self)
    }
    try await library.expect(each: [11, 10, 0, 101, 10], "price + 1") { $0.price + 1 }
    try await library.expect([0, 1, 3, 4], "price + 1 > 9") { $0.price + 1 > 9 }
    try await library.expect([2, 3], "joined text") { $0.title.uppercased() + "!" == "CAF\u{C9}!" }
    try await library.expect(
      [4, 3, 1, 2, 0], "pages * 2", Book.all.sorted { $0.pages * 2 }.sorted { -$0.price })
  }

  private static func failures(_ library: Library) async throws {
    func quotient(_ book: QueryPath<Book>) -> QueryValue<Int> { 100 / (book.pages - 10) }
    try await library.expect(
      .divisionByZero, "a filter", from: Book.filter { quotient($0) > 0 }.count)
    try await library.expect(.divisionByZero, "a sum", from: Book.all.sum(of: quotient))
    try await library.expect(.overflow, "a selection", from: Book.all.select { $0.pages * Int.max })
    try await library.expect([0, 2], "a guarded division") { quotient($0) > 0 && $0.pages != 10 }
  }

  private static func memberAggregates(_ library: Library) async throws {
    try await library.expect(each: [45, 10, 45, nil, 45], "the pages on the shelf") {
      $0.shelf.books.sum(of: \.pages)
    }
    try await library.expect(each: [9, 0, 9, nil, 9], "the price of the books read") {
      $0.shelf.books.filter { $0.isRead }.sum(of: \.price)
    }
    try await library.expect(each: [10, 9, 10, nil, 10], "the highest price") {
      $0.shelf.books.maximum(of: \.price)
    }
    try await library.expect(each: [2.75, nil, 2.75, nil, 2.75], "the mean rating") {
      $0.shelf.books.average(of: \.rating)
    }
    try await library.expect(each: ["new", nil, nil, "old", nil], "the first label") {
      $0.labels.minimum(of: \.name)
    }
    try await library.expect(each: [60, 0, 0, 10, 0], "a sum of the outer book's pages") { book in
      book.labels.sum { _ in book.pages }
    }
  }

  private static func nilPlacement(_ library: Library) async throws {
    let all = Book.all
    try await library.expect([0, 3, 2, 1, 4], "nil last", all.sorted(by: \.rating, nils: .last))
    try await library.expect(
      [4, 1, 2, 3, 0], "nil first, and then falling",
      all.sorted(by: \.rating, .descending, nils: .first))
    try await library.expect(
      [1, 0, 2, 4, 3], "no shelf last", all.sorted(by: { $0.shelf.name }, nils: .last))
  }

  private static func selections(_ library: Library) async throws {
    try await library.expect(each: ["north", "east", "north", nil, "north"], "the shelf") {
      $0.shelf.name
    }
    try await library.expect(each: [false, false, true, false, false], "a condition") {
      $0.rating > 2
    }
    let longest = Book.filter { $0.pages > 0 }.sorted(by: \.pages, .descending).limit(2)
    let rows = try await library.fetch(longest.annotated { ($0.labels.count, $0.pages + 1) })
    try verify("the annotated books", rows.map(\.price), is: [10, -1])
    try verify("their values", rows.map { [$0.values.0, $0.values.1] }, is: [[2, 31], [0, 21]])
  }

  private static func groups(_ library: Library) async throws {
    let all = Book.all
    try await library.expect(
      ["100%", "Caf\u{E9}", "Vol 10", "vol 9"], "the titles", of: all.distinct(\.title))
    try await library.expect([-1, 9, 10, 100], "the prices", of: all.distinct(\.price))
    try await library.expect(
      [nil: 5, 1.5: 40, 4: 20], "the pages by rating",
      of: all.grouped(by: \.rating).sum(of: \.pages))
    try await library.expect(
      ["north": 2.75, "east": nil, nil: 1.5], "the mean rating by shelf",
      of: all.grouped(by: \.shelf.name).average(of: \.rating))
    try await library.expect(
      [:], "the groups of no books", of: Book.filter { $0.pages > 99 }.grouped(by: \.isRead).count)
    let rows = try await library.fetch(
      all.grouped { ($0.isRead, $0.pages / 20) }.select { ($0.count, $0.maximum(of: \.price)) })
    try verify("the counts by two keys", rows.map(\.values.0), is: [3, 2])
    try verify("the highest prices by two keys", rows.map(\.values.1), is: [100, 10])
  }

  private static func sums(_ library: Library) async throws {
    // The books have 17, -3, 7, -3 and -18 times this, so only the sums on the way overflow.
    let unit = Int.max / 18
    try await library.expect(0, "a sum of integers", of: Book.all.sum { ($0.pages - 13) * unit })
    // The large values cancel, and a sum that rounded as it went would lose the small ones.
    func value(_ book: QueryPath<Book>) -> QueryValue<Double> {
      let large = (book.rating - 1.5) ?? -1.25
      return large * 0x1p80 + book.pages.converted(to: Double.self)
    }
    try await library.expect(40, "a sum of doubles", of: Book.all.sum(of: value))
  }
}
