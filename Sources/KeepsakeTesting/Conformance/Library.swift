import Foundation
import Keepsake

/// The data on which queries are checked. A book is known by its place in the list.
struct Library {
  private let context: ObjectContext

  private static let fixture = Fixture(Book.self, Shelf.self, Label.self) { graph in
    let shelves = ["north", "east", "empty"].map { graph.insert(Shelf(name: $0)).objectID }
    let new = graph.insert(Label(name: "new"))
    let old = graph.insert(Label(name: "old"))
    let books = [
      Book(title: "Vol 10", pages: 30, rating: 1.5, price: 10, isRead: true, shelf: shelves[0]),
      Book(title: "vol 9", pages: 10, price: 9, shelf: shelves[1]),
      Book(title: "Cafe\u{301}", pages: 20, rating: 4, price: -1, isRead: true, shelf: shelves[0]),
      Book(title: "Caf\u{E9}", pages: 10, rating: 1.5, price: 100),
      Book(title: "100%", pages: -5, price: 9, shelf: shelves[0]),
    ].map { graph.insert($0) }
    for (book, label) in [(0, new), (0, old), (3, old)] { try books[book].labels.add(label) }
    return books.map(\.objectID)
  }

  let books: [ObjectID<Book>]

  /// Creates a check of queries on the library.
  static func check(
    _ description: String, _ body: @escaping @Sendable (Library) async throws -> Void
  )
    -> StoreCheck
  {
    StoreCheck(description) { store in
      let (container, books) = try await fixture.open(store: store)
      try await body(Library(context: container.newBackgroundContext(), books: books))
      await container.close()
    }
  }

  /// Checks the books that a query gives, their IDs alone, and their count.
  func expect(_ places: [Int], _ subject: String, _ query: Query<Book>) async throws {
    let found = try await context.fetch(query).map(\.objectID)
    try verify("the books for \(subject)", found.map { books.firstIndex(of: $0) ?? -1 }, is: places)
    try await verify("the IDs for \(subject)", context.fetch(query.objectIDs), is: found)
    try await verify("the count for \(subject)", context.count(query), is: places.count)
  }

  /// Checks a filter and its complement.
  func expect(_ places: [Int], _ subject: String, where test: (QueryPath<Book>) -> QueryCondition)
    async throws
  {
    try await expect(places, subject, Book.filter(test))
    let rest = books.indices.filter { !places.contains($0) }
    try await expect(rest, "not (\(subject))", Book.filter { !test($0) })
  }

  func expect<Value: Equatable>(_ value: Value, _ subject: String, of query: ValueQuery<Value>)
    async throws
  {
    try await verify(subject, context.fetch(query), is: value)
  }

  /// Checks a value of each book.
  func expect<Value: Equatable & Sendable>(
    each values: [Value?], _ subject: String, _ value: (QueryPath<Book>) -> QueryValue<Value>
  ) async throws {
    try await expect(values, subject, of: Book.all.select(values: value))
  }

  /// Checks that a query throws for a reason.
  func expect<Value>(_ reason: QueryError.Reason, _ subject: String, from query: ValueQuery<Value>)
    async throws
  {
    var found: QueryError.Reason?
    do {
      _ = try await context.fetch(query)
    } catch let error as QueryError {
      found = error.reason
    }
    try verify("the failure of \(subject)", found, is: reason)
  }

  func fetch<Value>(_ query: ValueQuery<Value>) async throws -> Value {
    try await context.fetch(query)
  }
}

struct Book: Entity {
  var title = ""
  var pages = 0
  var rating: Double?
  var price: Decimal = 0
  var isRead = false
  var shelf: ObjectID<Shelf>?
  var labels = ToMany<Label>()

  static var rules: [Rule<Self>] {
    [.index(\.title), .index(\.pages, \.rating), .relationship(\.labels, ordered: true)]
  }
}

struct Shelf: Entity {
  var name = ""
  var books = ToMany<Book>()

  static var rules: [Rule<Self>] { [.relationship(\.books, inverse: \.shelf)] }
}

struct Label: Entity {
  var name = ""
}
