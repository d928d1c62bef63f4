import Foundation
import KeepsakeSQLite3

/// The result of a raw SQL query. Its values are as SQLite has them: null, integer, real, text or blob.
public struct SQLRows: Sendable, Equatable {
  /// The names of the columns.
  public let columns: [String]
  /// The rows, each with a value for each column.
  public let rows: [[StoredValue]]

  /// Creates a result.
  public init(columns: [String], rows: [[StoredValue]]) {
    self.columns = columns
    self.rows = rows
  }
}

/// Raw SQL that SQLite has refused, or that would do more than read.
public struct SQLError: KeepsakeError, Equatable {
  /// The cause.
  public let description: String
}

extension SQLiteConnection {
  /// Runs one statement that can only read.
  func readRaw(_ sql: String, arguments: [StoredValue]) throws -> SQLRows {
    sqlite3_set_authorizer(
      handle,
      { _, action, table, _, _, _ in
        // The first use of a function such as json_each asks for this, though it writes nothing.
        // A real update is stopped by the check that the statement only reads.
        if action == SQLITE_UPDATE, let table, strcmp(table, "sqlite_master") == 0 {
          return SQLITE_OK
        }
        return [SQLITE_SELECT, SQLITE_READ, SQLITE_FUNCTION, SQLITE_RECURSIVE].contains(action)
          ? SQLITE_OK : SQLITE_DENY
      }, nil)
    defer { sqlite3_set_authorizer(handle, nil, nil) }
    let statement = try prepareOne(sql)
    guard sqlite3_bind_parameter_count(statement.handle) == arguments.count else {
      throw SQLError(
        description:
          "The SQL needs \(sqlite3_bind_parameter_count(statement.handle)) arguments, not \(arguments.count)."
      )
    }
    for argument in arguments {
      if case .unstorable(let value) = argument {
        throw SQLError(description: "An argument cannot be used: \(value.reason).")
      }
      try statement.bind(argument.normalized)
    }
    let indices = 0..<sqlite3_column_count(statement.handle)
    var rows: [[StoredValue]] = []
    do {
      try logging(sql) {
        while try statement.step() { rows.append(indices.map(statement.untypedValue)) }
      }
    } catch  where sqlite3_errcode(handle) & 0xFF == SQLITE_ERROR {
      throw SQLError(description: "The SQL failed: \(String(cString: sqlite3_errmsg(handle))).")
    }
    return SQLRows(
      columns: indices.map { String(cString: sqlite3_column_name(statement.handle, $0)) },
      rows: rows)
  }

  private func prepareOne(_ sql: String) throws -> SQLiteStatement {
    var statements: [SQLiteStatement] = []
    try sql.withCString { start in
      // unsafe: SQLite moves this only within the string, which outlives the closure.
      var rest: UnsafePointer<CChar>? = start
      while let text = rest, text.pointee != 0, statements.count < 2 {
        var prepared: OpaquePointer?
        guard sqlite3_prepare_v2(handle, text, -1, &prepared, &rest) == SQLITE_OK else {
          let isDenied = sqlite3_errcode(handle) == SQLITE_AUTH
          throw SQLError(
            description: isDenied
              ? "Raw SQL may only SELECT."
              : "The SQL is not valid: \(String(cString: sqlite3_errmsg(handle))).")
        }
        if let prepared { statements.append(SQLiteStatement(prepared, path: path)) }
      }
    }
    guard statements.count == 1, !sql.utf8.contains(0),
      sqlite3_stmt_readonly(statements[0].handle) != 0
    else {
      throw SQLError(description: "Raw SQL must be exactly one SELECT statement.")
    }
    return statements[0]
  }
}

extension SQLiteStatement {
  fileprivate func untypedValue(at index: Int32) -> StoredValue {
    let type: AttributeType =
      switch sqlite3_column_type(handle, index) {
      case SQLITE_INTEGER: .int64
      case SQLITE_FLOAT: .double
      case SQLITE_TEXT: .string
      default: .data
      }
    return value(at: index, type: type, isOptional: true)
  }
}
