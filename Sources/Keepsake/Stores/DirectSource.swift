/// A source that has quicker ways to give a result than a ``Row`` at a time.
protocol DirectSource: RowSource {
  /// Opens a reader of the same state, or returns nil if that can no longer be had.
  typealias TwinOpener = @Sendable () throws -> (any StoreReader)?

  /// Passes the ID of each row of the result, and a cursor that is at it, until `body` returns false.
  func scan(_ request: FetchRequest, _ body: (Int64, RowCursor) throws -> Bool) throws
  /// Returns nil if no reader on another thread would give the same answer to `request`.
  func twinOpener(for request: FetchRequest) -> TwinOpener?
}

/// The current row of a result. A subclass need not make a ``Row`` unless it is asked for one.
@usableFromInline
class RowCursor {
  // unchecked: it is only ever read or replaced whole.
  @exclusivity(unchecked) fileprivate final var current = Row(id: 0, values: [])

  @usableFromInline
  func row() throws -> Row { current }

  /// Sets the persistent properties of the entity at `base`.
  @usableFromInline
  func write(_ fields: RowFields, at base: UnsafeMutableRawPointer) throws {
    try fields.write(row(), only: nil, at: base)
  }
}

extension RowFields {
  /// Sets the persistent properties of `value`. `T` must be the fields' entity.
  @inlinable
  func write<T: Entity>(_ cursor: RowCursor, to value: UnsafeMutablePointer<T>) throws {
    try cursor.write(self, at: UnsafeMutableRawPointer(value))
  }
}

extension RowSource {
  /// Does what ``DirectSource/scan(_:_:)`` does, for any source.
  func scanAnyhow(_ request: FetchRequest, _ body: (Int64, RowCursor) throws -> Bool) throws {
    guard let direct = self as? any DirectSource else { return try scanRows(request, body) }
    try direct.scan(request, body)
  }

  func scanRows(_ request: FetchRequest, _ body: (Int64, RowCursor) throws -> Bool) throws {
    let cursor = RowCursor()
    try fetch(request) { row in
      cursor.current = row
      // A source can reuse a row's memory if nobody has kept it.
      defer { cursor.current.values = [] }
      return try body(row.id, cursor)
    }
  }
}
