/// The properties that an upsert takes from the given value when the object exists already.
public struct UpdatedProperties<T: Entity>: Sendable, ExpressibleByArrayLiteral {
  /// Nil for all.
  let keys: [PropertyKey]?

  /// Every attribute and to-one relationship.
  public static var all: UpdatedProperties { UpdatedProperties(keys: nil) }

  private init(keys: [PropertyKey]?) {
    self.keys = keys
  }

  /// These properties alone. With none, an upsert finds the object or inserts it.
  public init(_ properties: [PartialKeyPath<T>]) {
    keys = properties.map(PropertyKey.init)
  }

  /// These properties alone.
  public init(arrayLiteral properties: PartialKeyPath<T>...) {
    self.init(properties)
  }
}

extension ObjectGraph {
  /// Inserts a value, or updates the object that has the same unique key.
  ///
  /// - Parameters:
  ///   - value: The whole of a new object.
  ///   - key: The properties of one of the entity's `.unique` rules.
  ///   - properties: What to take from `value` if the object exists. The rest is left as it is.
  @discardableResult
  public func upsert<T>(
    _ value: T, by key: PartialKeyPath<T>..., updating properties: UpdatedProperties<T>
  ) throws -> Managed<T> {
    try upsert(value, key.map(PropertyKey.init), properties)
  }

  func upsert<T>(_ value: T, _ key: [PropertyKey], _ properties: UpdatedProperties<T>) throws
    -> Managed<T>
  {
    try operate { _ in try existingObject(with: upsert(contentsOf: [value], key, properties)[0]) }
  }

  /// Upserts values in turn, so that of two with one key the later wins, and returns their IDs.
  @discardableResult
  public func upsert<T>(
    contentsOf values: some Sequence<T>, by key: PartialKeyPath<T>...,
    updating properties: UpdatedProperties<T>
  ) throws -> [ObjectID<T>] {
    try upsert(contentsOf: Array(values), key.map(PropertyKey.init), properties)
  }

  func upsert<T>(
    contentsOf values: [T], _ keys: [PropertyKey], _ properties: UpdatedProperties<T>
  ) throws -> [ObjectID<T>] {
    try edit { editor in
      let binding = try model.binding(for: T.self)
      let resolver = QueryResolver(model: model, table: binding.table)
      let table = binding.table
      let given = table.withParts(ColumnSet(try keys.map(resolver.column)))
        .filter { table.embeddedValue(at: $0) == nil }
      guard let key = table.uniqueKeys.first(where: { Set($0) == Set(given) }) else {
        let names = given.map { table.columns[$0].name }.joined(separator: " with ")
        throw QueryError(table.name, names, .notAUniqueKey)
      }
      let columns = table.withParts(
        ColumnSet(try properties.keys?.map(resolver.column) ?? Array(table.columns.indices)))
      let rows = values.map { binding.row(0, from: $0) }
      var known: [[StoredValue]: Row] = [:]
      try editor.source().forEach(
        in: table, withKey: key, among: rows.compactMap { $0.uniqueKey(key) }
      ) {
        if known[$1] == nil { known[$1] = $0 }
      }
      return try rows.map { row in
        let values = row.uniqueKey(key)
        var new = row
        if var old = values.flatMap({ known[$0] }) {
          // An earlier value may have taken this row's one-to-one partner.
          if table.hasCoupledColumns { old = try editor.row(old.id, in: table.number) ?? old }
          let changed = binding.rowFields.columns(columns, inWhich: row, differsFrom: old)
          new = table.completing(old.patched(changed, from: row), afterSetting: changed, from: row)
          try editor.update(old, to: new, in: table)
        } else {
          new.id = try host.makeID()
          try editor.insert(new, in: table)
        }
        if let values { known[values] = new }
        return ObjectID(number: new.id)
      }
    }
  }
}
