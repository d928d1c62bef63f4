import Foundation
import Keepsake
import KeepsakeTesting
import Synchronization

/// A store written with the public API alone, which can be given a flaw for the suite to find.
final class JSONFileStore: StoreAPI.PersistentStore {
  enum Flaw: CaseIterable {
    case losesSpelling, ignoresFilters, ignoresOffsets, dropsSortKeys, readsLatest, commitsOnFinish
    case keepsVersion, reusesIDs, acceptsAnyModel, forgetsToWrite, admitsSecondStack
    case reshapesToEmpty, writesWhileReshaping, reportsDamage
  }

  struct Driver: StoreAPI.Driver {
    let file: URL
    var flaw: Flaw?
    var blocking = StoreAPI.Blocking.always

    /// Whether the store answers only requests for whole tables, and leaves the rest to Keepsake.
    var onlyScans = false
    var onPoll: (@Sendable () -> Void)?

    /// Is called by each read and each commit.
    var onAccess: (@Sendable () -> Void)?

    /// Is called by each commit, before and after readers can see it.
    var onCommit: (@Sendable (_ isVisible: Bool) -> Void)?

    var kind: StoreKind { StoreKind("json") }

    func open(_ request: StoreAPI.StoreRequest) throws -> any StoreAPI.PersistentStore {
      try JSONFileStore(self, request)
    }

    func blocking(with options: StoreAPI.StoreOptions) -> StoreAPI.Blocking { blocking }
    func storedSchema() throws -> StoreAPI.StoredSchema? { try File(at: file)?.schema }
    func destroy() throws { try FileManager.default.removeItem(at: file) }
  }

  fileprivate struct File: Codable {
    var schema: StoreAPI.StoredSchema
    var nextID: Int64 = 1
    var tables: [String: [Int64: [String: StoredValue]]] = [:]
  }

  private struct State {
    var model: ObjectModel
    var tables: StoreAPI.MemoryTables
    var schema: StoreAPI.StoredSchema
    var version = 0
  }

  let reservedIDs: Range<Int64>
  private let driver: Driver
  private let state: Mutex<State>

  var kind: StoreKind { driver.kind }
  private var lock: URL { driver.file.appendingPathExtension("lock") }

  static func testStore(flaw: Flaw? = nil, onPoll: (@Sendable () -> Void)? = nil) -> TestStore {
    testStore {
      $0.flaw = flaw
      $0.onPoll = onPoll
    }
  }

  static func testStore(configuredBy configure: @escaping @Sendable (inout Driver) -> Void)
    -> TestStore
  {
    TestStore("json", isPersistent: true) { folder in
      var driver = Driver(file: folder.appendingPathComponent("Test.json"))
      configure(&driver)
      return StoreDescription(driver)
    }
  }

  private init(_ driver: Driver, _ request: StoreAPI.StoreRequest) throws {
    self.driver = driver
    let file = try File(at: driver.file) ?? File(schema: request.schema)
    if driver.flaw != .acceptsAnyModel { try request.checkMatches(file.schema) }
    var tables = StoreAPI.MemoryTables(model: request.model)
    for table in request.tables {
      tables.apply(
        (file.tables[table.name] ?? [:]).compactMap { id, values in
          let row = StoreAPI.Row(id: id, values: table.columns.map { values[$0.name] ?? .null })
          return StoreAPI.RowChange(table: table, old: nil, new: row)
        })
    }
    state = Mutex(State(model: request.model, tables: tables, schema: file.schema))
    reservedIDs = (driver.flaw == .reusesIDs ? 1 : file.nextID)..<Int64.max
    guard
      (try? Data().write(to: lock, options: .withoutOverwriting)) != nil
        || driver.flaw == .admitsSecondStack
    else { throw StoreError(.inUse) }
  }

  func beginReading() -> any StoreAPI.StoreReader { Access(self) }
  func beginTransaction() -> any StoreAPI.StoreTransaction { Access(self) }
  func close() { try? FileManager.default.removeItem(at: lock) }

  func pollForOtherWriters() -> Bool? {
    driver.onPoll?()
    return driver.onPoll == nil ? nil : false
  }

  private final class Access: StoreAPI.StoreTransaction {
    private let store: JSONFileStore
    private var state: State
    private var hasWritten = false
    private var flaw: Flaw? { store.driver.flaw }

    init(_ store: JSONFileStore) {
      self.store = store
      state = store.state.withLock { $0 }
    }

    var schema: StoreAPI.StoredSchema? { state.schema }

    func version() -> Int { state.version }
    func count(_ request: StoreAPI.FetchRequest) throws -> Int { try state.tables.count(request) }
    func structuralProblems() -> [String] { flaw == .reportsDamage ? ["a scratch"] : [] }

    func row(_ id: Int64, in table: StoreAPI.TableSchema) -> StoreAPI.Row? {
      store.driver.onAccess?()
      let isLatest = flaw == .readsLatest && !hasWritten
      return (isLatest ? store.state.withLock { $0.tables } : state.tables).row(id, in: table)
    }

    func fetch(_ request: StoreAPI.FetchRequest, _ body: (StoreAPI.Row) throws -> Bool) throws {
      func isScan(_ request: StoreAPI.FetchRequest) -> Bool {
        request.filter == .always && request.order.isEmpty && request.limit == nil
          && request.offset == 0
      }
      if store.driver.onlyScans && !isScan(request) {
        return try fetch(request, inPartsThatPass: isScan, body)
      }
      store.driver.onAccess?()
      var request = request
      if flaw == .ignoresFilters { request.filter = .always }
      if flaw == .ignoresOffsets { request.offset = 0 }
      if flaw == .dropsSortKeys { request.order = Array(request.order.prefix(1)) }
      try state.tables.fetch(request) { row in
        let normalized = StoreAPI.Row(id: row.id, values: row.values.map(\.normalized))
        return try body(flaw == .losesSpelling ? normalized : row)
      }
    }

    func write(_ changes: [StoreAPI.RowChange]) {
      state.tables.apply(changes)
      hasWritten = true
    }

    func reshape(from old: ObjectModel, to new: ObjectModel, _ mappings: [StoreAPI.TableMapping])
      throws
    {
      state.model = new
      state.tables.reshape(to: new, flaw == .reshapesToEmpty ? [] : mappings)
      if flaw == .writesWhileReshaping { try writeFile(nextID: store.reservedIDs.lowerBound) }
    }

    func record(_ schema: StoreAPI.StoredSchema) { state.schema = schema }

    func commit(nextID: Int64) throws {
      store.driver.onAccess?()
      if flaw != .forgetsToWrite { try writeFile(nextID: nextID) }
      var next = state
      if flaw != .keepsVersion { next.version += 1 }
      store.driver.onCommit?(false)
      store.state.withLock { [next] in $0 = next }
      store.driver.onCommit?(true)
    }

    func finish() {
      guard flaw == .commitsOnFinish, hasWritten else { return }
      store.state.withLock { [tables = state.tables] in $0.tables = tables }
    }

    private func writeFile(nextID: Int64) throws {
      var file = File(schema: state.schema, nextID: nextID)
      for table in state.model.tables {
        try state.tables.fetch(StoreAPI.FetchRequest(table)) { row in
          file.tables[table.name, default: [:]][row.id] = Dictionary(
            uniqueKeysWithValues: zip(table.columns.map(\.name), row.values))
          return true
        }
      }
      try JSONEncoder().encode(file).write(to: store.driver.file)
    }
  }
}

extension JSONFileStore.File {
  fileprivate init?(at url: URL) throws {
    guard FileManager.default.fileExists(atPath: url.path) else { return nil }
    self = try JSONDecoder().decode(Self.self, from: Data(contentsOf: url))
  }
}
