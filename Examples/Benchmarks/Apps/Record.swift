import Keepsake

/// An entity that the baseline keeps too, in a table of the same name whose first column is the ID.
protocol Record: Entity {
  /// Decodes the columns that follow the ID.
  init(_ row: SQLRow) throws

  /// The values of the columns that follow the ID.
  var columns: [any SQLArgument] { get throws }
}

extension Record {
  /// The table and the parameters of a statement that inserts a row, such as `"Tag" VALUES (?, ?)`.
  static var insertionClause: String {
    get throws {
      "\"\(entityName)\" VALUES (?\(String(repeating: ", ?", count: try Self().columns.count)))"
    }
  }
}
