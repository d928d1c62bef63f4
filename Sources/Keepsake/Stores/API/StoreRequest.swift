extension StoreAPI {
  /// What a store is opened for, and how.
  public struct StoreRequest: Sendable {
    /// The stack's model, by whose numbers tables and columns go.
    public let model: ObjectModel

    /// What a new store is to record: the part of the model that it holds, and the stages that it is past.
    public internal(set) var schema: StoredSchema

    /// The settings of the store's description.
    public internal(set) var options: StoreOptions

    /// False if the store is opened only to be migrated, which must change nothing until it commits.
    public internal(set) var reservesIDs: Bool = true

    init(model: ObjectModel, options: StoreOptions) {
      self.model = model
      self.options = options
      schema = StoredSchema(entities: model.entities)
    }

    /// The tables of the entities that the store holds, their links, and history.
    public var tables: [TableSchema] {
      guard schema.entities.count < model.entities.count else { return model.tables }
      let names = Set(schema.entities.map(\.name))
      return model.tables.filter { table in
        let owner = table.role == .links ? model.tables[table.columns[0].destination ?? 0] : table
        return table.role == .history || names.contains(owner.name)
      }
    }

    /// Throws ``StoreError/Reason/incompatibleModel(differences:)`` unless a store that has recorded
    /// `stored` can be opened as it is.
    ///
    /// Its attributes may then still be in another order, so find its columns by name.
    public func checkMatches(_ stored: StoredSchema, path: String? = nil) throws {
      let differences = EntityDescription.differences(
        stored: stored.entities, model: schema.entities)
      // A reader has no use for a stage that changes no part of the model.
      let stages = options.isReadOnly ? [] : schema.stages.filter { !stored.stages.contains($0) }
      guard differences.isEmpty, stages.isEmpty, !hasShapesToRecord(in: stored) else {
        throw StoreError(.incompatibleModel(differences: differences), path: path)
      }
    }

    /// Whether the store has yet to record what is inside some of the model's Swift types.
    func hasShapesToRecord(in stored: StoredSchema) -> Bool {
      !options.isReadOnly && !model.bindings.isEmpty && stored.entities != schema.entities
        && !schema.allAttributes(against: stored) { $0.shape == $1?.shape }
    }
  }

  /// The settings of a ``StoreDescription`` that concern the store itself.
  public struct StoreOptions: Sendable {
    /// Whether the store will only be read. Keepsake refuses writes before they reach it.
    public internal(set) var isReadOnly: Bool = false

    /// Whether a missing store is an error, rather than to be created.
    public internal(set) var mustExist: Bool = false

    /// The POSIX permissions for new files.
    public internal(set) var permissions: UInt16 = 0o600

    /// Is to be told of each statement, if the store runs SQL.
    public internal(set) var sqlLog: (@Sendable (SQLLogEntry) -> Void)?
  }
}
