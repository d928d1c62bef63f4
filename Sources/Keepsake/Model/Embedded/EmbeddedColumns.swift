/// The columns of an embedded value.
///
/// One that is named `address` has a Boolean column of that name, which is true or else null, and a column
/// for each part, such as `address.city`. The constraint `presence` tells it from a flag whose name merely
/// starts those of others. While the value is nil, so is every part; a part that cannot otherwise be nil is
/// `required`.
struct EmbeddedColumns: Sendable {
  let presence: Int

  /// The parts, with those of the values within it.
  let parts: ColumnSet

  var all: ColumnSet { parts.union(ColumnSet([presence])) }

  /// The embedded values among some columns, each before those within it.
  static func find(in columns: [ColumnSchema]) -> [EmbeddedColumns] {
    guard columns.contains(where: { $0.name.enclosingName != nil }) else { return [] }
    return columns.indices.filter {
      columns[$0].type == .bool && columns[$0].constraints.contains(.presence)
    }
    .sorted { columns[$0].name.utf8.count < columns[$1].name.utf8.count }
    .map { presence in
      EmbeddedColumns(
        presence: presence,
        parts: ColumnSet(
          columns.indices.filter { columns[$0].name.isPart(of: columns[presence].name) }))
    }
    .filter { !$0.parts.isEmpty }
  }
}

extension String {
  /// For the name of a part, that of the embedded value that it is in.
  var enclosingName: String? { utf8.lastIndex(of: UInt8(ascii: ".")).map { String(self[..<$0]) } }

  /// The name of a part within the value that it is in.
  var partName: String { enclosingName.map { String(dropFirst($0.count + 1)) } ?? self }

  func isPart(of value: String) -> Bool { hasPrefix(value + ".") }
}

extension ValueConstraint {
  /// Marks the column of an embedded value, and keeps it from being false.
  static let presence = range(ValueBounds(lower: .present, upper: .present))
}

extension AttributeDescription {
  var isEmbeddedValue: Bool { type == .bool && constraints.contains(.presence) }

  /// Whether a nil is replaced by the default. Within an optional value, `required` stands for a type that
  /// is not optional.
  var needsValue: Bool {
    !isOptional
      || (constraints.contains(.required) && (isEmbeddedValue || name.enclosingName != nil))
  }

  /// Drops every constraint but the one that marks an embedded value.
  mutating func dropRules() {
    constraints = isEmbeddedValue ? [.presence] : []
  }
}

extension EntityDescription {
  /// The names of the parts of an embedded value, at any depth; none for another property.
  func parts(of name: String) -> [String] {
    attribute(name)?.isEmbeddedValue == true ? propertyNames.filter { $0.isPart(of: name) } : []
  }
}
