/// What code that has only rows needs from an entity's Swift type.
protocol AnyEntityBinding: AnyObject, Sendable {
  var table: TableSchema { get }
  var entityType: Any.Type { get }
  var rowFields: RowFields { get }
  var hasHooks: Bool { get }
  var hasChecks: Bool { get }
  func property(for key: PropertyKey) -> Property?
  /// Returns a binding whose hooks and checks are those that the entity's rules give now.
  func withCurrentClosures() -> any AnyEntityBinding
  /// Returns the first column whose value the Swift type cannot hold.
  func unreadableColumn(of row: Row) -> Int?
  /// Returns `row` as the entity's `beforeSave` rules leave it.
  func applyingHooks(to row: Row) throws -> Row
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
final class EntityBinding<T: Entity>: AnyEntityBinding {
  let table: TableSchema
  let hasTransients: Bool
  let hasHooks: Bool
  let hasChecks: Bool
  private let fields: [StructField]
  private let properties: [Property?]
  let rowFields: RowFields
  let prototype = T()
  private let hooks: [@Sendable (inout T) -> Void]
  private let checks: [(property: String?, message: String, isValid: @Sendable (T) -> Bool)]

  convenience init(
    table: TableSchema, fields: [StructField], codings: [String: any ValueCoding.Type],
    rules: [Rule<T>]
  ) {
    let properties = fields.map { table.property(named: $0.name) }
    let columns: [BoundField] = table.columns.compactMap { column in
      guard let field = fields.first(where: { $0.name == column.name }),
        let coding = codings[column.name]
      else { return nil }
      return BoundField(field, isOptional: column.isOptional, access: coding)
    }
    let rowFields = RowFields(
      table: table, fields: columns, storage: StructStorage(T.self),
      hasTransients: properties.contains { $0 == nil })
    self.init(rowFields, fields: fields, properties: properties, rules: rules)
  }

  private init(
    _ rowFields: RowFields, fields: [StructField], properties: [Property?], rules: [Rule<T>]
  ) {
    (self.rowFields, self.fields, self.properties) = (rowFields, fields, properties)
    (table, hasTransients) = (rowFields.table, rowFields.hasTransients)
    hooks = rules.compactMap { if case .beforeSave(let hook) = $0.kind { hook } else { nil } }
    checks = rules.compactMap {
      guard case .check(let key, let message, let isValid) = $0.kind else { return nil }
      return (key?.field(in: fields).map { fields[$0].name }, message, isValid)
    }
    (hasHooks, hasChecks) = (!hooks.isEmpty, !checks.isEmpty)
  }

  var entityType: Any.Type { T.self }

  func withCurrentClosures() -> any AnyEntityBinding {
    guard hasHooks || hasChecks else { return self }
    return EntityBinding(rowFields, fields: fields, properties: properties, rules: T.rules)
  }

  func property(for key: PropertyKey) -> Property? {
    key.root == T.self ? key.field(in: fields).flatMap { properties[$0] } : nil
  }

  func row(_ id: Int64, from value: consuming T) -> Row {
    Row(id: id, values: rowFields.values(of: &value))
  }

  /// The row of a value that was made by editing another, whose row is known.
  func row(from value: consuming T, editing earlier: T, of row: Row) -> Row {
    Row(id: row.id, values: rowFields.values(of: &value, editing: earlier, of: row.values))
  }

  func value(from row: Row) throws -> T {
    // Transient defaults are made afresh, so that objects do not share an instance.
    var value = hasTransients ? T() : prototype
    try overwrite(&value, with: row)
    return value
  }

  /// Sets the persistent properties of `value`, or `only` some, and leaves its transient ones.
  func overwrite(_ value: inout T, with row: Row, only: ColumnSet? = nil) throws {
    try rowFields.write(row, only: only, to: &value)
  }

  func unreadableColumn(of row: Row) -> Int? {
    var value = prototype
    func fails(_ only: ColumnSet?) -> Bool {
      (try? overwrite(&value, with: row, only: only)) == nil
    }
    return fails(nil) ? table.columns.indices.first { fails(ColumnSet([$0])) } : nil
  }

  func applyingHooks(to row: Row) throws -> Row {
    let earlier = try value(from: row)
    var value = earlier
    for hook in hooks { hook(&value) }
    return self.row(from: value, editing: earlier, of: row)
  }

  func failedChecks(of row: Row) throws -> [(property: String?, message: String)] {
    let value = try value(from: row)
    return checks.filter { !$0.isValid(value) }.map { ($0.property, $0.message) }
  }
}

extension ObjectModel {
  /// The same as the binding's, without the cost of a generic cast.
  func rowFields(for type: any Entity.Type) throws(ModelError) -> RowFields {
    for place in bindings.indices where bindings[place].entityType == type {
      return bindings[place].rowFields
    }
    return try type.rowFields(in: self)
  }
}

extension Entity {
  fileprivate static func rowFields(in model: ObjectModel) throws(ModelError) -> RowFields {
    try model.binding(for: Self.self).rowFields
  }
}
