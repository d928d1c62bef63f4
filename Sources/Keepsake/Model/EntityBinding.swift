/// What code that has only rows needs from an entity's Swift type.
protocol AnyEntityBinding: AnyObject, Sendable {
  var table: TableSchema { get }
  var rowFields: RowFields { get }
  /// The coding of each attribute and to-one relationship, by name.
  var codings: [String: any ValueCoding.Type] { get }
  var hasHooks: Bool { get }
  var hasChecks: Bool { get }
  func property(for key: PropertyKey) -> Property?

  /// Finds a part of the embedded value that has this name.
  func part(for key: PropertyKey, of value: String) -> Property?

  /// Encodes an embedded value as it would be with its presence in a column.
  func columns(of value: any EmbeddedValue, at presence: Int) -> [(
    column: Int, value: StoredValue
  )]?
  /// Returns a binding to a table that has at least the same columns. Its hooks and checks are those
  /// that the entity's rules give now.
  func bound(to table: TableSchema) -> any AnyEntityBinding

  /// Returns the first column whose value the Swift type cannot hold.
  func unreadableColumn(of row: Row) -> Int?
  /// Returns `row` as the entity's `beforeSave` rules leave it.
  func applyingHooks(to row: Row, replacing stored: Row?, author: String?) throws -> Row
  /// Returns the property and the message of each `check` rule that `row` fails.
  func failedChecks(of row: Row) throws -> [(property: String?, message: String)]
}

/// Where a property's value is kept. A to-one relationship has both numbers.
struct Property: Sendable {
  let name: String
  let column: Int?
  let relationship: Int?
}

/// Converts between an entity's struct and the rows of its table.
@usableFromInline
final class EntityBinding<T: Entity>: AnyEntityBinding {
  let table: TableSchema
  let hasTransients: Bool
  let hasHooks: Bool
  let hasChecks: Bool
  private let fields: [StructField]
  let codings: [String: any ValueCoding.Type]
  private let properties: [Property?]
  let rowFields: RowFields
  @usableFromInline let prototype = T()
  private let hooks: [@Sendable (inout T, ObjectSave<T>) -> Void]
  private let checks: [(property: String?, message: String, isValid: @Sendable (T) -> Bool)]

  init(
    table: TableSchema, fields: [StructField], codings: [String: any ValueCoding.Type],
    rules: [Rule<T>]
  ) {
    self.table = table
    self.fields = fields
    self.codings = codings
    properties = fields.map { table.property(named: $0.name) }
    hasTransients = properties.contains { $0 == nil }
    let columns = table.columns.map {
      EntityReflection.bind($0.name, among: fields, codings: codings) ?? BoundField.absent
    }
    rowFields = RowFields(
      table: table, fields: columns, entity: T.self, hasTransients: hasTransients)
    hooks = rules.compactMap { if case .beforeSave(let hook) = $0.kind { hook } else { nil } }
    checks = rules.compactMap {
      guard case .check(let key, let message, let isValid) = $0.kind else { return nil }
      return (key?.field(in: fields).map { fields[$0].name }, message, isValid)
    }
    hasHooks = !hooks.isEmpty
    hasChecks = !checks.isEmpty
  }

  func bound(to table: TableSchema) -> any AnyEntityBinding {
    EntityBinding(table: table, fields: fields, codings: codings, rules: T.rules)
  }

  func property(for key: PropertyKey) -> Property? {
    key.root == T.self ? key.field(in: fields).flatMap { properties[$0] } : nil
  }

  func part(for key: PropertyKey, of value: String) -> Property? {
    guard let home = fields.first(where: { $0.name == value }), let offset = key.offset else {
      return nil
    }
    return fields.firstIndex {
      $0.name.isPart(of: value) && $0.matches(offset: home.offset + offset, type: key.valueType)
    }.flatMap { properties[$0] }
  }

  func columns(of value: any EmbeddedValue, at presence: Int) -> [(
    column: Int, value: StoredValue
  )]? {
    var entity = prototype
    guard rowFields.set(presence, to: value, in: &entity) else { return nil }
    let values = rowFields.values(of: &entity)
    return table.withParts(ColumnSet([presence])).map { ($0, values[$0]) }
  }

  /// Encodes all of a value, as is right only where there is no stored row.
  func row(_ id: Int64, from value: consuming T) -> Row {
    Row(id: id, values: rowFields.values(of: &value))
  }

  /// Returns a stored row with the changes that `edit` makes to its value.
  func row(_ row: Row, editedBy edit: (inout T) throws -> Void) throws -> Row {
    let earlier = try value(from: row)
    var value = earlier
    try edit(&value)
    return rowFields.edit(row, from: earlier, to: &value).row
  }

  func value(from row: Row) throws -> T {
    // Transient defaults are made afresh, so that objects do not share an instance.
    var value = hasTransients ? T() : prototype
    try rowFields.write(row, to: &value)
    return value
  }

  func unreadableColumn(of row: Row) -> Int? {
    var value = prototype
    func fails(_ only: ColumnSet?) -> Bool {
      (try? rowFields.write(row, only: only, to: &value)) == nil
    }
    return fails(nil) ? table.columns.indices.first { fails(ColumnSet([$0])) } : nil
  }

  func applyingHooks(to row: Row, replacing stored: Row?, author: String?) throws -> Row {
    let save = ObjectSave(author: author, storedRow: stored, binding: self)
    return try self.row(row) { value in for hook in hooks { hook(&value, save) } }
  }

  func failedChecks(of row: Row) throws -> [(property: String?, message: String)] {
    let value = try value(from: row)
    return checks.filter { !$0.isValid(value) }.map { ($0.property, $0.message) }
  }
}
