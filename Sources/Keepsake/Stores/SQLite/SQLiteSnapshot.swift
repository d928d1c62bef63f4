/// A reading connection, and the read transaction that it may have open.
final class SQLiteSnapshot {
  let connection: SQLiteConnection
  /// The state that is being read or last was, if that is known for certain.
  private(set) var mark: SQLiteCommitMark?
  /// How many reads in a row have found that same state.
  var repeats = 0
  /// The pool's round when this was last taken from it.
  var round = 0
  private let marks: SQLiteCommitMark.Source?
  private var pin: (state: SQLiteConnection.State, statement: SQLiteStatement)?

  init(_ connection: SQLiteConnection) throws {
    try connection.prepareForReading()
    self.connection = connection
    marks = connection.access == .sealed ? nil : try SQLiteCommitMark.Source(connection)
  }

  deinit {
    end()
  }

  /// Moves to the latest committed state. If the last transaction is open and shows that, it goes on.
  func begin() throws -> SQLiteConnection.State {
    let before = marks?.read()
    let isSame = before != nil && before == mark
    repeats = isSame ? repeats + 1 : 0
    if isSame, let state = pin?.state { return state }
    end()
    mark = nil
    let (state, statement) = try connection.pinState()
    pin = (state, statement)
    if before == marks?.read() { mark = before }
    return state
  }

  func end() { pin.take()?.statement.finish() }
}
