import Foundation
import Keepsake
import KeepsakeTesting
import Synchronization

/// A store that has only the members that are required, and so leaves all else to the defaults.
final class MinimalStore: StoreAPI.PersistentStore {
  private struct File: Codable {
    var entities: [EntityDescription]
    var nextID: Int64 = 1
    var tables: [[Int64: [StoredValue]]] = []
  }

  static let testStore = TestStore("minimal", isPersistent: true) { folder in
    let url = folder.appendingPathComponent("Test.json")
    return StoreDescription(kind: StoreKind("minimal"), url: url) { try MinimalStore(url, $0) }
  }

  let kind = StoreKind("minimal")
  let reservedIDs: Range<Int64>
  /// How many rows its fetches have handed out.
  let rowCount = Atomic(0)
  private let url: URL
  private let model: ObjectModel
  private let state: Mutex<(tables: StoreAPI.MemoryTables, version: Int)>

  private var lock: URL { url.appendingPathExtension("lock") }

  init(_ url: URL, _ model: ObjectModel) throws {
    self.url = url
    self.model = model
    var file = File(entities: model.entities)
    if FileManager.default.fileExists(atPath: url.path) {
      file = try JSONDecoder().decode(File.self, from: Data(contentsOf: url))
    }
    let differences = try model.differences(from: ObjectModel(entities: file.entities))
    guard differences.isEmpty else {
      throw StoreError(.incompatibleModel(differences: differences))
    }
    var tables = StoreAPI.MemoryTables(model: model)
    for (table, rows) in zip(model.tables, file.tables) {
      tables.apply(
        rows.compactMap { .init(table: table, old: nil, new: .init(id: $0, values: $1)) })
    }
    state = Mutex((tables, 0))
    reservedIDs = file.nextID..<Int64.max
    guard (try? Data().write(to: lock, options: .withoutOverwriting)) != nil else {
      throw StoreError(.inUse)
    }
  }

  func beginReading() -> any StoreAPI.StoreReader { Access(self) }
  func beginTransaction() -> any StoreAPI.StoreTransaction { Access(self) }
  func close() { try? FileManager.default.removeItem(at: lock) }

  private final class Access: StoreAPI.StoreTransaction {
    private let store: MinimalStore
    private var state: (tables: StoreAPI.MemoryTables, version: Int)

    init(_ store: MinimalStore) {
      self.store = store
      state = store.state.withLock { $0 }
    }

    func version() -> Int { state.version }
    func finish() {}
    func write(_ changes: [StoreAPI.RowChange]) { state.tables.apply(changes) }
    func row(_ id: Int64, in table: StoreAPI.TableSchema) -> StoreAPI.Row? {
      state.tables.row(id, in: table)
    }

    func fetch(_ request: StoreAPI.FetchRequest, _ body: (StoreAPI.Row) throws -> Bool) throws {
      try state.tables.fetch(request) {
        store.rowCount.add(1, ordering: .relaxed)
        return try body($0)
      }
    }

    func commit(nextID: Int64) throws {
      var file = File(entities: store.model.entities, nextID: nextID)
      for table in store.model.tables {
        var rows: [Int64: [StoredValue]] = [:]
        try fetch(.init(table)) { rows.updateValue($0.values, forKey: $0.id) == nil }
        file.tables.append(rows)
      }
      try JSONEncoder().encode(file).write(to: store.url)
      store.state.withLock { [state] in $0 = (state.tables, state.version + 1) }
    }
  }
}
