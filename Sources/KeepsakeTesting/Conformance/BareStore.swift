import Keepsake

/// A store with no stack over it, and one table in which each row holds one number.
struct BareStore {
  private struct Counter: Entity {
    var number = 0

    static var rules: [Rule<Self>] { [.unique(\.number)] }
  }

  let store: any StoreAPI.PersistentStore
  let table: StoreAPI.TableSchema

  /// Opens the store, which the caller must close.
  init(_ description: StoreDescription) throws {
    let model = try ObjectModel(Counter.self)
    store = try description.openBareStore(for: model)
    table = model.tables[0]
  }

  /// Opens the store, and closes it again however `body` ends.
  static func open<Result>(_ description: StoreDescription, _ body: (BareStore) throws -> Result)
    throws -> Result
  {
    let bare = try BareStore(description)
    // The description keeps the store's folder.
    defer { withExtendedLifetime(description) { bare.store.close() } }
    return try body(bare)
  }

  /// The ID for the row at a place, counting from 0.
  func id(_ place: Int64) -> Int64 { store.reservedIDs.lowerBound + place }

  /// The change of one row's number, where nil means no row.
  func change(_ place: Int64, from old: Int64? = nil, to new: Int64?) -> [StoreAPI.RowChange] {
    func row(_ number: Int64) -> StoreAPI.Row {
      StoreAPI.Row(id: id(place), values: [.integer(number)])
    }
    return StoreAPI.RowChange(table: table, old: old.map(row), new: new.map(row)).map { [$0] } ?? []
  }

  /// The insertion of a row for each number, from place 0.
  func insertions(_ numbers: Int64...) -> [StoreAPI.RowChange] {
    zip(0..., numbers).flatMap { change($0, to: $1) }
  }

  func read<Result>(_ body: (any StoreAPI.StoreReader) throws -> Result) throws -> Result {
    let reader = try store.beginReading()
    defer { reader.finish() }
    return try body(reader)
  }

  /// Runs a transaction, which `body` may commit.
  func transact<Result>(_ body: (any StoreAPI.StoreTransaction) throws -> Result) throws -> Result {
    let transaction = try store.beginTransaction()
    defer { transaction.finish() }
    return try body(transaction)
  }

  func commit(_ changes: [StoreAPI.RowChange]) throws {
    try transact { transaction in
      try transaction.write(changes)
      try transaction.commit(nextID: id(10))
    }
  }

  /// Checks a source's numbers, in order of ID, by each of the three ways to read.
  func expect(_ numbers: [Int64], in source: any StoreAPI.RowSource, _ subject: String) throws {
    var rows: [StoreAPI.Row] = []
    try source.fetch(StoreAPI.FetchRequest(table)) { row in
      rows.append(row)
      return true
    }
    try verify(subject, rows.flatMap(\.values), is: numbers.map(StoredValue.integer))
    try verify(
      "the count of \(subject)", source.count(StoreAPI.FetchRequest(table)), is: numbers.count)
    let found = try (0..<10).compactMap { try source.row(id($0), in: table) }
    try verify("\(subject), looked up by ID,", found, is: rows)
  }

  func expectCommitted(_ numbers: [Int64], _ subject: String) throws {
    try read { try expect(numbers, in: $0, subject) }
  }
}

extension StoreCheck {
  /// Creates a check of a store's own methods.
  static func bare(_ description: String, _ body: @escaping @Sendable (BareStore) throws -> Void)
    -> StoreCheck
  {
    blocking(description) { try BareStore.open($0, body) }
  }

  /// Creates a check that opens the store itself, and so runs where the store may block.
  static func blocking(
    _ description: String, needsPersistence: Bool = false,
    _ body: @escaping @Sendable (StoreDescription) throws -> Void
  ) -> StoreCheck {
    StoreCheck(description, needsPersistence: needsPersistence) { store in
      let description = try store.makeDescription()
      try await description.run { try body(description) }
    }
  }
}
