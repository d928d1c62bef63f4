import Keepsake
import KeepsakeSQLite3

extension Baseline {
  /// Decodes each row of a query.
  func rows<Value>(
    _ sql: String, _ arguments: any SQLArgument..., decode: (SQLRow) throws -> Value
  ) throws -> [Value] {
    try rows(sql, arguments: arguments, decode: decode)
  }

  /// The objects of a query that selects the columns of their table.
  func snapshots<T: Record>(of type: T.Type, _ sql: String, _ arguments: any SQLArgument...) throws
    -> [Snapshot<T>]
  {
    try rows(sql, arguments: arguments) { try $0.snapshot(of: type) }
  }

  /// The one value of a query such as a count.
  func integer(_ sql: String, _ arguments: any SQLArgument...) throws -> Int? {
    try rows(sql, arguments: arguments) { $0.int(0) }.first
  }

  /// Runs a statement once for each element.
  func run<Element>(
    _ sql: String, forEach elements: some Sequence<Element>,
    arguments: (Element) throws -> [any SQLArgument]
  ) throws {
    let statement = try statement(sql)
    for element in elements {
      bind(try arguments(element), to: statement)
      try run(statement)
    }
  }

  private func rows<Value>(
    _ sql: String, arguments: [any SQLArgument], decode: (SQLRow) throws -> Value
  ) throws -> [Value] {
    let statement = try statement(sql)
    defer { sqlite3_reset(statement) }
    bind(arguments, to: statement)
    var values: [Value] = []
    while true {
      let code = sqlite3_step(statement)
      if code == SQLITE_DONE { return values }
      if code != SQLITE_ROW { try check(code) }
      values.append(try decode(SQLRow(statement: statement)))
    }
  }

  private func bind(_ arguments: [any SQLArgument], to statement: OpaquePointer) {
    for (place, argument) in arguments.enumerated() {
      argument.bind(to: statement, at: Int32(place + 1))
    }
  }
}
