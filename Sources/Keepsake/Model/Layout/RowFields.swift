/// The fields of one entity that hold its table's columns.
///
/// It is not generic, so that its loops are compiled once, and well. Only the thin functions that
/// take the address of a value are, and the caller's module specialises those.
// unsafe: each pointer lasts only for a call, and is read at a confirmed offset as the field's type.
// Debug builds check that the value is of the fields' entity.
@usableFromInline
final class RowFields: Sendable {
  let table: TableSchema
  @usableFromInline let hasTransients: Bool
  @usableFromInline let entityType: Any.Type
  let storage: StructStorage
  private let fields: [BoundField]

  /// Whether a struct is as good as the row that it was read from: it encodes as just that, and holds
  /// nothing else.
  @usableFromInline let isLossless: Bool

  init(table: TableSchema, fields: [BoundField], entity: (some Entity).Type, hasTransients: Bool) {
    self.table = table
    self.fields = fields
    entityType = entity
    storage = StructStorage(entity)
    self.hasTransients = hasTransients
    isLossless = !hasTransients && fields.allSatisfy { $0.isLossless }
  }

  /// Encodes every column. The value is passed with `&` to spare a copy.
  func values<T: Entity>(of value: UnsafeMutablePointer<T>) -> [StoredValue] {
    assert(T.self == entityType)
    return values(at: value)
  }

  /// Sets the persistent properties of `value`, or `only` some, from a row.
  @inlinable
  func write<T: Entity>(_ row: Row, only: ColumnSet? = nil, to value: inout T) throws {
    assert(T.self == entityType)
    try withUnsafeMutablePointer(to: &value) { try write(row, only: only, at: $0) }
  }

  /// Returns a stored row with what the program has changed, and the columns that it has.
  ///
  /// Every other column keeps its stored value, even if its type would encode that otherwise.
  ///
  /// - Parameter earlier: The value that was read from `row`, if it is at hand.
  func edit<T: Entity>(_ row: Row, from earlier: T?, to value: UnsafeMutablePointer<T>) -> (
    row: Row, columns: ColumnSet
  ) {
    assert(T.self == entityType)
    guard var earlier else { return edit(row, from: nil, at: value) }
    return withUnsafeMutablePointer(to: &earlier) { edit(row, from: $0, at: value) }
  }

  /// Sets the embedded value whose presence is in a column, and returns false if it is of another type.
  func set<T: Entity>(
    _ column: Int, to value: any EmbeddedValue, in entity: UnsafeMutablePointer<T>
  ) -> Bool {
    assert(T.self == entityType)
    _ = fields[column].loadMakingPresent(at: entity)
    // A value that is kept as it is can be put back into a field of its type.
    return fields[column].store(.unstorable(UnstorableValue(value, because: "")), at: entity)
  }

  /// Those of some columns in which an encoded value is not what a stored row reads as.
  func columns(_ chosen: ColumnSet, inWhich row: Row, differsFrom stored: Row) -> ColumnSet {
    ColumnSet(
      table.differences(row, stored, among: chosen).lazy.filter { [self] in
        !reads(stored.values[$0], as: row.values[$0], in: $0, earlier: nil, mayBeUntouched: false)
      })
  }

  @inline(never)
  func values(at base: UnsafeRawPointer) -> [StoredValue] {
    Array(unsafeUninitializedCapacity: fields.count) { values, count in
      for field in fields {
        values.initializeElement(at: count, to: field.load(from: base))
        count += 1
      }
    }
  }

  func value(_ column: Int, at base: UnsafeRawPointer) -> StoredValue {
    fields[column].load(from: base)
  }

  /// The columns in which two structs would be stored differently.
  func differences(_ a: UnsafeRawPointer, _ b: UnsafeRawPointer) -> ColumnSet {
    var columns = ColumnSet()
    for column in fields.indices where !fields[column].isIdentical(in: a, b) {
      if value(column, at: a) != value(column, at: b) { columns.insert(column) }
    }
    return columns
  }

  @usableFromInline
  func write(_ row: Row, only: ColumnSet?, at base: UnsafeMutableRawPointer) throws {
    guard only == nil, row.values.count >= fields.count else {
      // Setting an embedded value gives all its parts their defaults.
      let only = only.map(table.withParts)
      for column in fields.indices where only?.contains(column) ?? true {
        try write(column, of: row, at: base)
      }
      return
    }
    try row.values.withUnsafeBufferPointer { values in
      guard let values = values.baseAddress else { return }
      for column in fields.indices where !fields[column].storeIfCommon(values + column, at: base) {
        try write(column, of: row, at: base)
      }
    }
  }

  @inline(never)
  private func write(_ column: Int, of row: Row, at base: UnsafeMutableRawPointer) throws {
    guard column < row.values.count, fields[column].store(row.values[column], at: base) else {
      throw ObjectError(unreadable: column, of: row, in: table)
    }
  }

  @inline(never)
  func edit(_ row: Row, from earlier: UnsafeRawPointer?, at later: UnsafeRawPointer) -> (
    row: Row, columns: ColumnSet
  ) {
    var edited = row
    var columns = ColumnSet()
    for column in fields.indices {
      let isIdentical = earlier.map { fields[column].isIdentical(in: $0, later) }
      if isIdentical == true && fields[column].isPlainValue { continue }
      let value = fields[column].load(from: later)
      if value == row.values[column] { continue }
      let stored = row.values[column]
      guard !table.columns[column].isSame(value, stored),
        !reads(
          stored, as: value, in: column, earlier: earlier, mayBeUntouched: isIdentical != false)
      else { continue }
      edited.values[column] = value
      columns.insert(column)
    }
    guard table.embeddedValues.contains(where: { columns.contains($0.presence) }) else {
      return (edited, columns)
    }
    // The value may have parts that the struct lacks, which must come and go with it.
    let whole = table.completing(edited, afterSetting: columns)
    return (whole, columns.union(table.differences(edited, whole)))
  }

  /// Whether a field that encodes as `value` holds just what was read from `stored`.
  private func reads(
    _ stored: StoredValue, as value: StoredValue, in column: Int, earlier: UnsafeRawPointer?,
    mayBeUntouched: Bool
  ) -> Bool {
    let field = fields[column]
    if field.isLossless { return false }
    let schema = table.columns[column]
    if let earlier, field.isPlainValue { return schema.isSame(value, field.load(from: earlier)) }
    // The earlier value may share an instance that has been changed in place, so it is read afresh.
    let read = field.rewritten(stored)
    if schema.isSame(value, read) { return true }
    // A decoder that makes part of a value up, such as a date, never gives the same twice.
    if case .unstorable = stored { return false }
    return mayBeUntouched && !schema.isSame(read, field.rewritten(stored))
  }
}
