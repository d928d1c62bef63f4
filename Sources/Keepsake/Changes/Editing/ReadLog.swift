/// Is told of each read, so that it can tell later whether a change matters.
protocol ReadLog: AnyObject {
  func note(_ id: Int64, in table: TableSchema)
  func note(_ request: FetchRequest, computing values: [Operand])
}

/// Notes what is read from a source.
struct LoggedRows: RowSource {
  let source: any RowSource
  let log: any ReadLog

  func row(_ id: Int64, in table: TableSchema) throws -> Row? {
    log.note(id, in: table)
    return try source.row(id, in: table)
  }

  func fetch(_ request: FetchRequest, _ body: (Row) throws -> Bool) throws {
    log.note(request, computing: [])
    try source.fetch(request, body)
  }

  func select(
    _ values: [Operand], from request: FetchRequest, _ body: (Row, [StoredValue]) throws -> Bool
  ) throws {
    log.note(request, computing: values)
    try source.select(values, from: request, body)
  }

  func groups(_ request: GroupRequest) throws -> [Group] {
    log.note(request.rows, computing: request.values)
    return try source.groups(request)
  }

  func count(_ request: FetchRequest) throws -> Int {
    var read = request
    read.order = []
    read.columns = ColumnSet()
    log.note(read, computing: [])
    return try source.count(request)
  }
}
