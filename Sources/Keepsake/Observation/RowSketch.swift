/// A rough summary of some rows, or of the rows that a read could depend on, in one word.
///
/// Each table, ID, and integer in a column sets one bit. If a change and a read share none, the change
/// cannot affect the read.
struct RowSketch: Sendable {
  private(set) var bits: UInt64 = 0

  /// Stands for any row of a table.
  mutating func add(table: Int) { add(table, place: -2, 0) }

  /// Stands for the rows that have a value in a column, or for nil as their ID.
  mutating func add(_ value: Int64, at column: Int?, table: Int) {
    add(table, place: column ?? -1, value)
  }

  private mutating func add(_ table: Int, place: Int, _ value: Int64) {
    let key = Int64(table << 12 + place) << 40 &+ value
    bits |= 1 << (key.scrambled >> 58)
  }
}

extension RowSketch {
  /// Summarises rows as they were before and after they were changed.
  init(_ changes: [RowChange]) {
    guard changes.count <= 32 else {
      self.init(bits: .max)
      return
    }
    self.init()
    for change in changes {
      let table = change.table.number
      add(table: table)
      add(change.id, at: nil, table: table)
      for column in change.table.columns.indices {
        if let value = change.oldImage?[column].integer { add(value, at: column, table: table) }
        if let value = change.newImage?[column].integer { add(value, at: column, table: table) }
      }
    }
  }
}
