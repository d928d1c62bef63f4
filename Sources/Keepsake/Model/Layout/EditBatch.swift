/// Many edits to one entity's objects, each kept as the struct that it was made to and the values that
/// it set. That is a third of the memory of two rows, which most edits never need.
///
/// It is added to only until its changes are handed on.
// @unchecked: by the time that another thread can reach it, only `rows` changes, under its lock.
// unsafe: the first `count` places of the chunks each hold a struct of the fields' entity.
final class EditBatch: @unchecked Sendable {
  /// One edit: where its struct is, and the first of its values.
  struct Entry: Sendable {
    fileprivate let batch: EditBatch
    fileprivate let place: Int32
    fileprivate let start: Int32
  }

  fileprivate let fields: RowFields
  // unchecked: changing these calls nothing but the arrays themselves.
  @exclusivity(unchecked) private var chunks: [UnsafeMutableRawPointer] = []
  @exclusivity(unchecked) private var count = 0
  @exclusivity(unchecked) fileprivate var newValues: [StoredValue] = []
  /// The rows that have been asked for: two places for each edit.
  fileprivate let rows = Locked<[[StoredValue]?]>([])

  private static let chunkSize = 256

  init(_ fields: RowFields) { self.fields = fields }

  deinit {
    for (number, chunk) in chunks.enumerated() {
      fields.storage.destroy(chunk, min(count - number * Self.chunkSize, Self.chunkSize))
      chunk.deallocate()
    }
  }

  /// Keeps a value that is about to be edited, and returns its place. `T` must be the fields' entity.
  func keep<T: Entity>(_ value: UnsafeMutablePointer<T>) -> Int32 {
    makeRoom().initializeMemory(as: T.self, from: value, count: 1)
    return Int32(count - 1)
  }

  private func makeRoom() -> UnsafeMutableRawPointer {
    if count.isMultiple(of: Self.chunkSize) {
      let storage = fields.storage
      chunks.append(
        .allocate(byteCount: storage.stride * Self.chunkSize, alignment: storage.alignment))
    }
    count += 1
    return address(of: count - 1)
  }

  fileprivate func address(of place: Int) -> UnsafeMutableRawPointer {
    precondition(0 <= place && place < count)
    return chunks[place / Self.chunkSize] + place % Self.chunkSize * fields.storage.stride
  }

  /// The row of a value that has been kept.
  func values(at place: Int32) -> [StoredValue] { fields.values(at: address(of: Int(place))) }

  /// Returns the change from a value that has been kept to `value`. `T` must be the fields' entity.
  func change<T: Entity>(_ id: Int64, from place: Int32, to value: UnsafeMutablePointer<T>)
    -> RowChange?
  {
    change(id, from: place, at: UnsafeRawPointer(value))
  }

  private func change(_ id: Int64, from place: Int32, at base: UnsafeRawPointer) -> RowChange? {
    let entry = Entry(batch: self, place: place, start: Int32(newValues.count))
    var columns = ColumnSet()
    fields.forEachDifference(from: address(of: Int(place)), to: base) { column, value in
      columns.insert(column)
      newValues.appendInBulk(value)
    }
    return columns.isEmpty ? nil : RowChange(table: fields.table, id: id, columns: columns, entry)
  }
}

extension EditBatch.Entry {
  /// The value in a column, once the edit has set `columns`.
  @inline(always)
  func value(_ column: Int, setting columns: ColumnSet) -> StoredValue {
    columns.contains(column)
      ? batch.newValues[Int(start) + columns.count(below: column)]
      : batch.fields.value(column, at: batch.address(of: Int(place)))
  }

  /// Puts those values of several columns into a row.
  func read(_ wanted: ColumnSet, setting columns: ColumnSet, into values: inout [StoredValue]) {
    // unsafe: each column is checked to be in bounds.
    values.withUnsafeMutableBufferPointer { values in
      for column in wanted where column < values.count {
        values[column] = value(column, setting: columns)
      }
    }
  }

  /// The whole row, before the edit if no columns are set. It is made only once.
  func values(setting columns: ColumnSet) -> [StoredValue] {
    let slot = Int(place) * 2 + (columns.isEmpty ? 0 : 1)
    if let known = batch.rows.withLock({ slot < $0.count ? $0[slot] : nil }) { return known }
    var values = batch.values(at: place)
    read(columns, setting: columns, into: &values)
    batch.rows.withLock { rows in
      while rows.count <= slot { rows.append(nil) }
      rows[slot] = values
    }
    return values
  }
}
