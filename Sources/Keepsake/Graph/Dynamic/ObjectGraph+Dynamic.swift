extension ObjectGraph {
  /// Inserts an object of the named entity. Properties that are not given take their defaults.
  ///
  /// The values are as for ``DynamicObject/set(_:to:)``.
  @discardableResult
  public func insert(entity: String, _ values: [String: Any?] = [:]) throws -> DynamicObject {
    try edit { editor in
      let table = try model.existingTable(named: entity)
      let defaults = model.entities[table.number].attributes.map { $0.makeDefault() }
      var row = Row(
        id: try host.makeID(),
        values: defaults + repeatElement(.null, count: table.columns.count - defaults.count))
      for (name, value) in values { try assign(value, to: name, in: &row, of: table) }
      if !table.embeddedValues.isEmpty {
        let given = try values.keys.map { try model.existingColumn(named: $0, of: table).number }
        row = table.completing(row, afterSetting: ColumnSet(given))
      }
      try editor.insert(row, in: table)
      return DynamicObject(self, table, id: row.id)
    }
  }

  /// Returns the object with this ID, or nil if there is none.
  public func object(with id: AnyObjectID) throws -> DynamicObject? {
    let object = DynamicObject(self, try model.existingTable(named: id.entity), id: id.number)
    return try object.exists() ? object : nil
  }

  /// Returns the objects that a query chooses.
  public func fetch(_ query: DynamicQuery) throws -> [DynamicObject] {
    try operate { operation in
      let query = try query.resolved(in: model)
      return try operation.runner().rows(query).map {
        DynamicObject(self, query.request.table, stored: $0)
      }
    }
  }

  /// Returns the number of objects that a query chooses.
  public func count(_ query: DynamicQuery) throws -> Int {
    try operate { try $0.runner().count(query.resolved(in: model)) }
  }

  /// Passes a snapshot of each object that a query chooses to `body`, with flat memory.
  public func forEachSnapshot(of query: DynamicQuery, _ body: (DynamicSnapshot) throws -> Void)
    throws
  {
    try operate { operation in
      let query = try query.resolved(in: model)
      try operation.runner().forEach(query) { row, _ in
        try body(DynamicSnapshot(model: model, table: query.request.table, row: row))
      }
    }
  }

  /// Deletes an object, and applies its delete rules. Deleting it again is harmless.
  public func delete(_ object: DynamicObject) throws {
    try edit { editor in
      try check(object)
      if let row = try object.row() { try editor.delete([row], in: object.table) }
    }
  }

  func check(_ object: DynamicObject) throws {
    guard object.graph === self else {
      throw ObjectError(object.table, object.objectID.number, .wrongContext)
    }
  }

  func assign(_ value: Any?, to name: String, in row: inout Row, of table: TableSchema) throws {
    let (column, schema) = try model.existingColumn(named: name, of: table)
    var given = TypedValue(value)
    if let object = given.original as? DynamicObject {
      try check(object)
      given = TypedValue(object.objectID)
    }
    let destination = schema.destination.map { model.tables[$0].name }
    guard let stored = given.stored(as: schema.type, linkingTo: destination),
      !stored.isNull || schema.isOptional
    else {
      throw ObjectError(
        table, row.id, .wrongType(property: schema.name, expected: destination ?? schema.kindName))
    }
    row.values[column] = stored
    // The stored kind says too little of an enum or a Codable type, so the Swift type has its say.
    if case .unstorable = stored { return }
    guard model.binding(of: table)?.unreadableColumn(of: row) != column else {
      throw ObjectError(
        table, row.id, .wrongType(property: schema.name, expected: "a value of its Swift type"))
    }
  }
}
