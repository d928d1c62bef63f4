/// The fields of one entity that hold its table's columns.
///
/// It is not generic, so that its loops are compiled once, and well. Only the thin functions that
/// take the address of a value are, and the caller's module specialises those.
// unsafe: each pointer lasts only for a call, and is read at a confirmed offset as the field's type.
@usableFromInline
final class RowFields: Sendable {
  let table: TableSchema
  let hasTransients: Bool
  /// Whether an edited value is quicker to encode given the value before.
  let reusesEncodings: Bool
  /// Whether a copy of a struct is as good as its row, and far quicker to make.
  let defersRows: Bool
  let storage: StructStorage
  private let fields: [BoundField]

  init(table: TableSchema, fields: [BoundField], storage: StructStorage, hasTransients: Bool) {
    self.storage = storage
    defersRows = !hasTransients && !table.hasCodableColumns && fields.allSatisfy { $0.isPlainValue }
    (self.table, self.fields, self.hasTransients) = (table, fields, hasTransients)
    reusesEncodings = fields.contains { $0.reusesEncoding }
  }

  /// Whether an object keeps the row that it was made from, since encoding it again would be slow.
  @usableFromInline var keepsRows: Bool { table.hasCodableColumns }

  /// `T` must be the entity that the fields are of.
  @usableFromInline
  func row<T>(of snapshot: Snapshot<T>) -> Row {
    withUnsafePointer(to: snapshot.wrappedValue) {
      Row(id: snapshot.objectID.number, values: values(at: $0))
    }
  }

  /// Returns the same fields in memory of their own.
  @usableFromInline
  func copy() -> RowFields {
    RowFields(
      table: table, fields: fields.map(\.self), storage: storage, hasTransients: hasTransients)
  }

  /// `T` must be the entity that the fields are of. The value is passed with `&` to spare a copy.
  func values<T: Entity>(of value: UnsafeMutablePointer<T>) -> [StoredValue] {
    values(at: UnsafeRawPointer(value))
  }

  /// The same, for a value that was made by editing one whose values are known. A Codable attribute
  /// that was left alone is not encoded again.
  func values<T: Entity>(
    of value: UnsafeMutablePointer<T>, editing earlier: T, of known: [StoredValue]
  ) -> [StoredValue] {
    guard reusesEncodings else { return values(of: value) }
    return withUnsafePointer(to: earlier) { values(at: value, editing: $0, of: known) }
  }

  @inline(never)
  private func values(
    at base: UnsafeRawPointer, editing earlier: UnsafeRawPointer, of known: [StoredValue]
  ) -> [StoredValue] {
    fields.enumerated().map { column, field in
      field.reusesEncoding && field.isIdentical(in: base, earlier)
        ? known[column] : field.load(from: base)
    }
  }

  /// Sets the persistent properties of `value`, or `only` some. `T` must be the fields' entity.
  @inlinable
  func write<T: Entity>(_ row: Row, only: ColumnSet? = nil, to value: UnsafeMutablePointer<T>)
    throws
  {
    try write(row, only: only, at: UnsafeMutableRawPointer(value))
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

  @usableFromInline
  func write(_ row: Row, only: ColumnSet?, at base: UnsafeMutableRawPointer) throws {
    try row.values.withUnsafeBufferPointer { values in
      for index in fields.indices where only?.contains(index) ?? true {
        guard index < values.count, fields[index].store(values[index], at: base) else {
          throw ObjectError(table, row.id, .unreadable(property: table.columns[index].name))
        }
      }
    }
  }

  /// One value of the row of `value`. `T` must be the fields' entity.
  func value<T: Entity>(_ column: Int, of value: UnsafeMutablePointer<T>) -> StoredValue {
    self.value(column, at: value)
  }

  func value(_ column: Int, at base: UnsafeRawPointer) -> StoredValue {
    fields[column].load(from: base)
  }

  /// Whether a struct has just the value in a column that the row that it was made from had.
  func keepsStoredValue(_ column: Int) -> Bool { fields[column].keepsStoredValue }

  /// Passes each column in which the rows of two structs would differ, and its later value.
  func forEachDifference(
    from earlier: UnsafeRawPointer, to later: UnsafeRawPointer, _ body: (Int, StoredValue) -> Void
  ) {
    for column in fields.indices where !fields[column].isIdentical(in: earlier, later) {
      let value = fields[column].load(from: later)
      if value != fields[column].load(from: earlier) { body(column, value) }
    }
  }

  /// Returns false if a value does not fit its field.
  func write(from values: some ColumnValues, at base: UnsafeMutableRawPointer) -> Bool {
    for column in fields.indices where !fields[column].store(column, of: values, at: base) {
      return false
    }
    return true
  }
}

/// A row whose values are made as they are asked for.
protocol ColumnValues {
  func value(ofColumn column: Int, type: AttributeType, isOptional: Bool) -> StoredValue
}
