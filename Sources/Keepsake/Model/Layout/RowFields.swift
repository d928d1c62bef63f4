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
  private let fields: [BoundField]
  /// The same with their columns, by the way that they are stored.
  private let byKind:
    (
      integers: [(Int, BoundField)], reals: [(Int, BoundField)], texts: [(Int, BoundField)],
      others: [(Int, BoundField)]
    )

  init(table: TableSchema, fields: [BoundField], hasTransients: Bool) {
    (self.table, self.fields, self.hasTransients) = (table, fields, hasTransients)
    reusesEncodings = fields.contains { $0.reusesEncoding }
    func columns(of types: AttributeType...) -> [(Int, BoundField)] {
      fields.enumerated().filter { types.contains($1.type) }.map { ($0, $1) }
    }
    byKind = (
      columns(of: .bool, .int8, .int16, .int32, .int64, .uint8, .uint16, .uint32, .uint64),
      columns(of: .float, .double, .date), columns(of: .string, .url),
      columns(of: .decimal, .data, .codable, .uuid)
    )
  }

  /// Returns the same fields in memory of their own.
  @usableFromInline
  func copy() -> RowFields {
    RowFields(table: table, fields: fields.map(\.self), hasTransients: hasTransients)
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
  private func values(at base: UnsafeRawPointer) -> [StoredValue] {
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

  /// Returns false if a value does not fit its field.
  func write(from values: some ColumnValues, at base: UnsafeMutableRawPointer) -> Bool {
    // With the type a constant, a value goes to its field with no test of its kind.
    @inline(always) func copy(_ columns: [(Int, BoundField)], as type: AttributeType?) -> Bool {
      for (column, field) in columns {
        let value = values.value(
          ofColumn: column, type: type ?? field.type, isOptional: field.isOptional)
        if !field.store(value, at: base) { return false }
      }
      return true
    }
    return copy(byKind.integers, as: .int64) && copy(byKind.reals, as: .double)
      && copy(byKind.texts, as: .string) && copy(byKind.others, as: nil)
  }
}

/// A row whose values are made as they are asked for.
protocol ColumnValues {
  func value(ofColumn column: Int, type: AttributeType, isOptional: Bool) -> StoredValue
}
