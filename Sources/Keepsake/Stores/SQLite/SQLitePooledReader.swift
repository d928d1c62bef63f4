/// Reads through a connection that is borrowed from the pool.
final class SQLitePooledReader: SQLiteReader {
  private let pool: SQLiteReaderPool
  /// The connection, and the statement that holds its transaction open. Nil once given back.
  private var held: (loan: SQLiteReaderPool.Loan, pin: SQLiteStatement)?

  /// Starts to read the latest state, or returns nil if the pool is closed.
  init?(from pool: SQLiteReaderPool, shape: Shape) throws {
    guard let loan = try pool.take() else { return nil }
    let pinned: (state: SQLiteConnection.State, statement: SQLiteStatement)
    do {
      pinned = try loan.connection.pinState()
    } catch {
      pool.giveBack(loan)
      throw error
    }
    self.pool = pool
    held = (loan, pinned.statement)
    super.init(loan.connection, shape: shape, state: pinned.state)
  }

  override func finish() {
    guard let held = held.take() else { return }
    held.pin.finish()
    pool.giveBack(held.loan)
  }
}
