/// Reads through a connection that is borrowed from the pool.
final class SQLitePooledReader: SQLiteReader {
  private let pool: SQLiteReaderPool
  /// Nil once it has been given back.
  private var snapshot: SQLiteSnapshot?

  /// Starts to read the latest state, or returns nil if the pool gives no connection.
  init?(from pool: SQLiteReaderPool, shape: Shape, mayWait: Bool = true) throws {
    guard let snapshot = try pool.take(mayWait: mayWait) else { return nil }
    let state: SQLiteConnection.State
    do {
      state = try snapshot.begin()
    } catch {
      pool.giveBack(snapshot)
      throw error
    }
    (self.pool, self.snapshot) = (pool, snapshot)
    super.init(snapshot.connection, shape: shape, state: state)
  }

  override func finish() {
    if let snapshot = snapshot.take() { pool.giveBack(snapshot) }
  }

  override func twinOpener(for request: FetchRequest) -> TwinOpener? {
    guard let mark = snapshot?.mark else { return nil }
    return { [pool, shape] in
      let twin = try SQLitePooledReader(from: pool, shape: shape, mayWait: false)
      if twin?.snapshot?.mark == mark { return twin }
      twin?.finish()
      return nil
    }
  }
}
