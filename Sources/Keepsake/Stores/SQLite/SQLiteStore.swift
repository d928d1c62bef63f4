/// A store in a SQLite database: one connection that writes, and a pool that reads beside it.
final class SQLiteStore: PersistentStore {
  private enum State {
    case open(SQLiteSession)
    case suspended(SQLiteSuspension)
    case closed
  }

  let kind: StoreKind
  let reservedIDs: Range<Int64>
  private let path: String?
  private let request: StoreRequest
  private let state: Locked<State>

  /// Opens a store that no other stack can reach, and that has no files to leave behind.
  static func anonymous(_ request: StoreRequest) throws -> SQLiteStore {
    try SQLiteLibrary.checkVersion(toOpen: nil)
    return SQLiteStore(
      try SQLiteSession(inMemoryFor: request), reservedIDs: SQLiteImage.reservedIDs, request)
  }

  init(_ session: SQLiteSession, reservedIDs: Range<Int64>, _ request: StoreRequest) {
    kind = session.location == nil ? .sqliteInMemory : .sqlite
    path = session.location?.file.path
    self.reservedIDs = reservedIDs
    self.request = request
    state = Locked(.open(session))
  }

  deinit {
    close()
  }

  func beginReading() throws -> any StoreReader { try session().beginReading() }
  func beginTransaction() throws -> any StoreTransaction { try session().beginTransaction() }
  func pollForOtherWriters() throws -> Bool? { try session().pollForOtherWriters() }

  func suspend() {
    state.withLock { state in
      guard case .open(let session) = state, let location = session.location else { return }
      state = .suspended(SQLiteSuspension(closing: session, at: location))
    }
  }

  func resume() throws {
    try state.withLock { state in
      switch state {
      case .open: break
      case .suspended(let suspension): state = .open(try suspension.resume(request))
      case .closed: throw StoreError(.closed, path: path)
      }
    }
  }

  func close() {
    state.withLock { state in
      if case .open(let session) = state { session.close() }
      state = .closed
    }
  }

  private func session() throws -> SQLiteSession {
    try state.withLock { state in
      switch state {
      case .open(let session): session
      case .suspended: throw StoreError(.suspended, path: path)
      case .closed: throw StoreError(.closed, path: path)
      }
    }
  }
}
