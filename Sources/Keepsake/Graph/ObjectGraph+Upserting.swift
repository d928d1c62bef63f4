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
    try operate { _ in
      try existingObject(with: upsert(contentsOf: [value], key, properties, isBulk: false)[0])
    }
  }

  /// Upserts values in turn, so that of two with one key the later wins, and returns their IDs.
  ///
  /// An error about one of the values, from this call or from the save, has its `upsertPosition`.
  @discardableResult
  public func upsert<T>(
    contentsOf values: some Sequence<T>, by key: PartialKeyPath<T>...,
    updating properties: UpdatedProperties<T>
  ) throws -> [ObjectID<T>] {
    try upsert(contentsOf: Array(values), key.map(PropertyKey.init), properties)
  }

  func upsert<T>(
    contentsOf values: [T], _ keys: [PropertyKey], _ properties: UpdatedProperties<T>,
    isBulk: Bool = true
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
      return try editor.upsert(
        rows, by: key, updating: columns, of: binding.rowFields, isBulk: isBulk
      )
      .map { ObjectID(number: $0) }
    }
  }
}

extension RowEditor {
  /// - Parameter isBulk: Whether errors, now and at the save, give the position of the row at fault.
  fileprivate func upsert(
    _ rows: [Row], by key: [Int], updating columns: ColumnSet, of fields: RowFields, isBulk: Bool
  ) throws -> [Int64] {
    let table = fields.table
    func naming<Result>(_ position: Int, _ body: () throws -> Result) throws -> Result {
      do {
        return try body()
      } catch var error as ObjectError where isBulk {
        error.upsertPosition = position
        throw error
      }
    }

    var known: [[StoredValue]: Row]
    do {
      known = try matches(of: rows, by: key, in: table)
    } catch let error as ObjectError {
      // The rows were looked up together, so it takes another pass to learn whose match is unreadable.
      for (position, row) in rows.enumerated() {
        _ = try naming(position) { try matches(of: [row], by: key, in: table) }
      }
      throw error
    }

    let start = journal.count
    var positions: [Int] = []
    let ids = try rows.enumerated().map { position, row in
      let values = row.uniqueKey(key)
      var new = row
      try naming(position) {
        if var old = values.flatMap({ known[$0] }) {
          // An earlier value may have taken this row's one-to-one partner.
          if table.hasCoupledColumns { old = try self.row(old.id, in: table.number) ?? old }
          let changed = fields.columns(columns, inWhich: row, differsFrom: old)
          new = table.completing(old.patched(changed, from: row), afterSetting: changed, from: row)
          try update(old, to: new, in: table)
        } else {
          new.id = try makeID()
          table.fillLaterAttributes(of: &new)
          try insert(new, in: table)
        }
      }
      if let values { known[values] = new }
      while start + positions.count < journal.count { positions.append(position) }
      return new.id
    }
    if isBulk { changes.note(BulkUpsert(changes: Array(journal[start...]), positions: positions)) }
    return ids
  }

  /// The rows that have the same unique keys as these, by key.
  private func matches(of rows: [Row], by key: [Int], in table: TableSchema) throws
    -> [[StoredValue]: Row]
  {
    var found: [[StoredValue]: Row] = [:]
    try source().forEach(in: table, withKey: key, among: rows.compactMap { $0.uniqueKey(key) }) {
      if found[$1] == nil { found[$1] = $0 }
    }
    return found
  }
}
