import Foundation

extension StoreAPI {
  /// A table that a store keeps: the objects of an entity, the links of a relationship, or history.
  ///
  /// Stores treat all three alike, so a store needs to know nothing of relationships or history.
  public final class TableSchema: Sendable, Equatable {
    enum Role: Sendable { case entity, links, history }

    /// The table's name, which no other table has in any letter case.
    public let name: String
    /// The table's place in ``ObjectModel/tables``.
    public let number: Int
    /// The columns, apart from the ID.
    public let columns: [ColumnSchema]
    /// The columns of each index that queries rely on.
    public let indexes: [[Int]]

    let role: Role
    let uniqueKeys: [[Int]]
    let relationships: [RelationshipSchema]
    /// The columns, in any table, that link to this one.
    let references: [Reference]
    /// Whether changing a to-one column must change other rows at once.
    let hasCoupledColumns: Bool
    /// Whether deleting a row can affect others.
    let hasDeleteRules: Bool
    /// Each comes before those within it.
    let embeddedValues: [EmbeddedColumns]

    /// The columns that hold IDs.
    let linkColumns: ColumnSet

    /// The columns that hold the JSON of a Swift type.
    let codableColumns: ColumnSet

    /// The attributes that a later release of the program has added.
    let laterAttributes: ColumnSet

    init(_ draft: TableDraft, number: Int) {
      self.number = number
      name = draft.name
      role = draft.role
      columns = draft.columns
      indexes = draft.indexes
      uniqueKeys = draft.uniqueKeys
      relationships = draft.relationships
      references = draft.references
      embeddedValues = EmbeddedColumns.find(in: draft.columns)
      hasCoupledColumns = columns.contains { $0.partnerColumn != nil || $0.order != nil }
      hasDeleteRules = !references.isEmpty || relationships.contains { $0.deleteRule == .cascade }
      codableColumns = ColumnSet(draft.columns.indices.filter { draft.columns[$0].coding != nil })
      laterAttributes = ColumnSet(
        draft.columns.indices.filter {
          if case .attribute = draft.columns[$0].addition { true } else { false }
        })
      linkColumns = ColumnSet(draft.columns.indices.filter { draft.columns[$0].destination != nil })
    }

    /// Whether the two are the same table of the same model.
    public static func == (lhs: TableSchema, rhs: TableSchema) -> Bool { lhs === rhs }

    func objectID(_ id: Int64) -> AnyObjectID { AnyObjectID(entity: name, number: id) }

    func property(named name: String) -> Property? {
      let column = columns.firstIndex { $0.name == name }
      let relationship = relationships.firstIndex { $0.name == name }
      guard column != nil || relationship != nil else { return nil }
      return Property(name: name, column: column, relationship: relationship)
    }

    /// The columns in which two rows differ, of all or of some.
    func differences(_ a: Row, _ b: Row, among chosen: ColumnSet? = nil) -> ColumnSet {
      var result = ColumnSet()
      if a.sharesValues(with: b) { return result }
      for column in a.values.indices
      where chosen?.contains(column) != false && a.values[column] != b.values[column] {
        if !columns[column].isSame(a.values[column], b.values[column]) { result.insert(column) }
      }
      return result
    }

    /// For one side of a one-to-one relationship, the table and the column that lead back.
    func partner(of column: Int) -> (table: Int, column: Int)? {
      guard let table = columns[column].destination, let back = columns[column].partnerColumn else {
        return nil
      }
      return (table, back)
    }
  }

  /// A column of a table.
  public struct ColumnSchema: Sendable {
    /// The column's name. It never starts with an underscore.
    public let name: String
    /// The kind of value.
    public let type: AttributeType
    /// Whether the column may hold ``StoredValue/null``.
    public let isOptional: Bool
    /// For a link, the number of the table that it leads to.
    public internal(set) var destination: Int?

    var constraints: [ValueConstraint] = []
    /// The expression of each pattern constraint, compiled.
    var patterns: [String: NSRegularExpression] = [:]
    var isKeptInHistory = false

    /// For a part of an embedded value, gives its default where that is not nil.
    var makePartDefault: (@Sendable () -> StoredValue)?
    /// For a Codable attribute, the means to compare two encodings.
    var coding: (any ValueCoding.Type)?
    /// What is inside the attribute's Swift type.
    var shape: ValueShape?
    /// What a later release of the program has added, if this one works on its store.
    var addition: LaterAddition?
    /// For one side of a one-to-one relationship, the destination's column that leads back.
    var partnerColumn: Int?
    /// The destination's to-many relationship whose members this column determines.
    var inverseToMany: Int?
    /// If that relationship is an ordered one-to-many, the links that hold its order.
    var order: LinkAccess?

    /// Whether two values of the column are stored alike, but for the order within sets.
    func isSame(_ a: StoredValue, _ b: StoredValue) -> Bool {
      a == b || coding?.differOnlyInOrder(a, b) == true
    }
  }
}

/// A relationship, and where its links are kept.
struct RelationshipSchema: Sendable {
  enum Storage: Sendable {
    /// A column of the owner holds the destination's ID.
    case toOne(column: Int)
    /// A column of each member holds the owner's ID.
    case foreignKey(column: Int, order: LinkAccess?)
    /// A table holds a row for each pair.
    case links(LinkAccess)
  }

  let name: String
  let destination: Int
  let deleteRule: DeleteRule
  let constraints: [ValueConstraint]
  let storage: Storage

  /// For a to-many relationship, the table with a row for each member, and its column for the owner.
  var ownerColumn: (table: Int, column: Int)? {
    switch storage {
    case .toOne: nil
    case .foreignKey(let column, _): (destination, column)
    case .links(let links): (links.table, links.owner)
    }
  }

  /// The links that hold the members' order, if they have one.
  var order: LinkAccess? {
    switch storage {
    case .toOne: nil
    case .foreignKey(_, let order): order
    case .links(let links): links.position == nil ? nil : links
    }
  }
}

/// A table of links as one side of a relationship sees it.
struct LinkAccess: Sendable {
  let table: Int
  /// The column for this side: 0 or 1.
  let owner: Int
  /// The column that orders the owner's members.
  var position: Int?
  /// The column that orders the other side's.
  var inversePosition: Int?
  /// Whether the relationship is its own inverse, so that each link has a mirror image.
  var isMutual = false

  var member: Int { 1 - owner }

  var inverse: LinkAccess {
    LinkAccess(table: table, owner: member, position: inversePosition, inversePosition: position)
  }
}

/// A column that links to a table, and what deleting its target does.
struct Reference: Sendable {
  let table: Int
  let column: Int
  /// In a table of links, the link itself goes unless this is `deny`, and `cascade` reaches the
  /// object at its other end.
  let rule: DeleteRule
  /// The name of the target's relationship that gives the rule.
  let relationship: String?
}
