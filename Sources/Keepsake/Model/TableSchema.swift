import Foundation

/// A table that a store keeps: the objects of an entity, the links of a relationship, or history.
///
/// Stores treat all three alike, so a store needs to know nothing of relationships or history.
public final class TableSchema: Sendable {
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
  let hasCodableColumns: Bool
  /// Whether deleting a row can affect others.
  let hasDeleteRules: Bool
  /// The columns that hold IDs.
  let linkColumns: ColumnSet

  init(_ draft: TableDraft, number: Int) {
    self.number = number
    (name, role, columns, indexes) = (draft.name, draft.role, draft.columns, draft.indexes)
    (uniqueKeys, relationships, references) = (
      draft.uniqueKeys, draft.relationships, draft.references
    )
    hasCoupledColumns = columns.contains { $0.partnerColumn != nil || $0.order != nil }
    hasDeleteRules = !references.isEmpty || relationships.contains { $0.deleteRule == .cascade }
    hasCodableColumns = columns.contains { $0.type == .codable }
    linkColumns = ColumnSet(draft.columns.indices.filter { draft.columns[$0].destination != nil })
  }

  func objectID(_ id: Int64) -> AnyObjectID { AnyObjectID(entity: name, number: id) }

  func property(named name: String) -> Property? {
    let column = columns.firstIndex { $0.name == name }
    let relationship = relationships.firstIndex { $0.name == name }
    guard column != nil || relationship != nil else { return nil }
    return Property(name: name, column: column, relationship: relationship)
  }

  /// The columns in which two rows differ.
  func differences(_ a: Row, _ b: Row) -> ColumnSet {
    var result = ColumnSet()
    for column in a.values.indices
    where !a.values.isIdentical(to: b.values, at: column) && a.values[column] != b.values[column] {
      if !hasCodableColumns || !isSame(a, b, in: column) { result.insert(column) }
    }
    return result
  }

  func isSame(_ a: Row, _ b: Row, in column: Int) -> Bool {
    a.values[column] == b.values[column]
      || columns[column].coding?.decodeEqual(a.values[column], b.values[column]) == true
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
  /// For a Codable attribute, the means to compare two encodings.
  var coding: (any ValueCoding.Type)?
  /// For one side of a one-to-one relationship, the destination's column that leads back.
  var partnerColumn: Int?
  /// The destination's to-many relationship whose members this column determines.
  var inverseToMany: Int?
  /// If that relationship is an ordered one-to-many, the links that hold its order.
  var order: LinkAccess?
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
