/// One statement that a store has run. It never holds a bound value.
public struct SQLLogEntry: Sendable, CustomStringConvertible {
  /// The statement, with a `?` for each value.
  public let sql: String

  /// How long the statement was in use, which includes the handling of its rows.
  public let duration: Duration

  /// Creates an entry.
  public init(sql: String, duration: Duration) {
    self.sql = sql
    self.duration = duration
  }

  /// The time in milliseconds, and the statement.
  public var description: String {
    "\((duration / .microseconds(1)).rounded() / 1_000) ms: \(sql)"
  }
}
