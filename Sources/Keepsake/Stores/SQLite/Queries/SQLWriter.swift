/// Writes conditions and values as SQL, and collects the joins and the arguments that they need.
///
/// Arguments go by position, so parts must be written in the order in which they stand in the text.
struct SQLWriter {
  enum Argument {
    case value(StoredValue)

    /// A ``SQLCall`` or a ``SQLSum``.
    case object(AnyObject)
  }

  /// A FROM clause: a table, and the tables joined to it to follow links.
  private struct Scope {
    let table: TableSchema
    let alias: String
    var index: [Int]?

    /// Each has the columns of the links that lead to it.
    var joins: [(chain: [Int], alias: String, text: String)] = []

    /// The chains that the filter requires to lead somewhere. SQLite may start a search from those.
    var required: [[Int]] = []

    var text: String {
      var text = "\(SQLSchema.quote(table.name)) \(alias)"
      if let index { text += " INDEXED BY \(SQLSchema.indexName(index, of: table))" }
      for join in joins {
        text += required.contains { $0.starts(with: join.chain) } ? " JOIN " : " LEFT JOIN "
        text += join.text
      }
      return text
    }
  }

  var arguments: [Argument] = []
  let listed: [Members]
  private var scopes: [Scope] = []
  private var aliasCount = 0

  init(_ table: TableSchema, listing listed: [Members]) {
    self.listed = listed
    pushScope(table)
  }

  /// The outermost FROM clause, with the joins that have been needed so far.
  var tables: String { scopes[0].text }

  /// Makes SQLite find the outermost rows through an index.
  mutating func use(_ index: [Int]) {
    scopes[0].index = index
  }

  /// Writes the filter of the innermost scope.
  mutating func filter(_ condition: Condition) -> String {
    let scope = scopes.count - 1
    for case .not(.compare(.column(let path), .equal, .constant(.null))) in condition.conjuncts
    where path.scope == scope {
      scopes[scope].required.append(path.links.map(\.column))
    }
    return sql(condition)
  }

  mutating func bind(_ value: StoredValue) -> String {
    arguments.append(.value(value))
    return "?"
  }

  mutating func sql(_ path: ColumnPath) -> String {
    guard let column = path.schema else { return id(of: path) }
    return "\(alias(of: path)).\(SQLSchema.quote(column.name))"
  }

  /// The name of the table in which a path ends.
  mutating func alias(of path: ColumnPath) -> String {
    var alias = scopes[path.scope].alias
    var table = path.start
    var chain: [Int] = []
    for (column, destination) in path.links {
      chain.append(column)
      if let joined = scopes[path.scope].joins.first(where: { $0.chain == chain }) {
        alias = joined.alias
      } else {
        let link = "\(alias).\(SQLSchema.quote(table.columns[column].name))"
        alias = newAlias()
        let text = "\(SQLSchema.quote(destination.name)) \(alias) ON \(alias)._id = \(link)"
        scopes[path.scope].joins.append((chain, alias, text))
      }
      table = destination
    }
    return alias
  }

  /// Writes a subquery over the members that pass their filter.
  ///
  /// - Parameters:
  ///   - owner: What their link must equal, or nil for the members of all owners.
  ///   - ending: What follows the WHERE clause.
  ///   - selection: Is given their link.
  mutating func subquery(
    _ members: Members, of owner: String?, ending: String = "",
    selecting selection: (inout Self, _ link: String) -> String
  ) -> String {
    pushScope(members.table)
    let link = sql(ColumnPath(scope: members.scope, start: members.table, column: members.column))
    let columns = selection(&self, link)
    let filter = (owner.map { "\(link) = \($0) AND " } ?? "") + self.filter(members.filter)
    return "(SELECT \(columns) FROM \(scopes.removeLast().text) WHERE \(filter)\(ending))"
  }

  /// A stored row of links always leads somewhere, so it has the member's ID without a join.
  private mutating func id(of path: ColumnPath) -> String {
    guard path.start.role == .links, path.links.count == 1 else { return "\(alias(of: path))._id" }
    return sql(ColumnPath(scope: path.scope, start: path.start, column: path.links[0].column))
  }

  private mutating func pushScope(_ table: TableSchema) {
    let alias = newAlias()
    scopes.append(Scope(table: table, alias: alias))
  }

  private mutating func newAlias() -> String {
    defer { aliasCount += 1 }
    return "t\(aliasCount)"
  }
}
