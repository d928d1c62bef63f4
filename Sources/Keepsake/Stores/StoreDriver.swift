import Foundation

/// What a store records about itself.
struct StoredSchema: Codable, Hashable, Sendable {
  var entities: [EntityDescription]
  /// The names of the migration stages that the data has been through, or never needed.
  var stages: [String] = []

  init(entities: [EntityDescription], stages: [String] = []) {
    (self.entities, self.stages) = (entities, stages)
  }

  init(json: Data, of file: String) throws {
    do {
      self = try JSONDecoder().decode(Self.self, from: json)
    } catch {
      throw StoreError(.damaged, path: file, detail: "its model cannot be read")
    }
  }

  func json(isPretty: Bool = false) throws -> Data {
    let encoder = JSONEncoder()
    encoder.outputFormatting = isPretty ? [.sortedKeys, .prettyPrinted] : .sortedKeys
    return try encoder.encode(self)
  }
}

/// What a store is opened for, and how.
struct StoreRequest: Sendable {
  let model: ObjectModel
  /// The part of the model that the store holds, and the stages that a new store records.
  var schema: StoredSchema
  var options: StoreOptions
  /// False if the store is opened only to be migrated, which must change nothing until it commits.
  var reservesIDs = true

  init(model: ObjectModel, options: StoreOptions) {
    (self.model, self.options) = (model, options)
    schema = StoredSchema(entities: model.entities)
  }

  /// The tables of the entities that the store holds, their links, and history.
  var tables: [TableSchema] {
    guard schema.entities.count < model.entities.count else { return model.tables }
    let names = Set(schema.entities.map(\.name))
    return model.tables.filter { table in
      let owner = table.role == .links ? model.tables[table.columns[0].destination ?? 0] : table
      return table.role == .history || names.contains(owner.name)
    }
  }

  func checkMatches(_ stored: StoredSchema, path: String?) throws {
    let differences = EntityDescription.differences(stored: stored.entities, model: schema.entities)
    // A reader has no use for a stage that changes no part of the model.
    let stages = options.isReadOnly ? [] : schema.stages.filter { !stored.stages.contains($0) }
    guard differences.isEmpty, stages.isEmpty else {
      throw StoreError(.incompatibleModel(differences: differences), path: path)
    }
  }
}

struct StoreOptions: Sendable {
  var isReadOnly = false
  var mustExist = false
  var permissions: UInt16 = 0o600
  var sqlLog: (@Sendable (SQLLogEntry) -> Void)?
}

/// One statement that a SQLite store has run. It never holds a bound value.
public struct SQLLogEntry: Sendable, CustomStringConvertible {
  /// The statement, with a `?` for each value.
  public let sql: String
  /// How long the statement was in use, which includes the handling of its rows.
  public let duration: Duration

  /// The time in milliseconds, and the statement.
  public var description: String {
    "\((duration / .microseconds(1)).rounded() / 1_000) ms: \(sql)"
  }
}

/// A kind of store that lives in a file.
protocol FileStoreDriver: Sendable {
  var kind: StoreKind { get }

  func open(_ url: URL, _ request: StoreRequest) throws -> any PersistentStore

  /// Returns what the store records about itself, or nil if there is no store. It changes nothing.
  func schema(at url: URL) throws -> StoredSchema?

  /// Keeps every stack out of the store, as it is, while `body` removes or replaces its file.
  ///
  /// It throws if the store is in use or the file is not this kind of store, even a damaged one.
  /// `body` is given the least ID that the store has not used, if that can still be read.
  func withExclusiveAccess(to file: StoreFile, _ body: (_ nextID: Int64?) throws -> Void) throws
}

extension FileStoreDriver {
  func destroy(_ url: URL) throws {
    let file = try StoreFile(url)
    guard try file.status() != nil else { return try file.remove(suffixes: StoreFile.sideSuffixes) }
    try withExclusiveAccess(to: file) { _ in
      try file.remove(suffixes: [""] + StoreFile.sideSuffixes)
    }
  }
}

/// What a reader of one of Keepsake's own stores can tell beyond its rows.
protocol InspectableReader: StoreReader {
  var stages: [String] { get }
  /// The least ID that no stack has been given.
  func nextID() throws -> Int64
  /// Faults in the store's own structures, beneath the rows.
  func structuralProblems() throws -> [String]
  /// How the store would find the rows of a request.
  func plan(for request: FetchRequest) throws -> String
}
