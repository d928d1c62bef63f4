import Foundation

extension EntityDescription {
  /// The most attributes and relationships in one entity. SQLite allows 2,000 columns.
  static let propertyLimit = 1_000

  /// Throws if the description is wrong in itself.
  func check() throws(ModelError) {
    let folded = name.lowercased()
    if name.isEmpty || name.utf8.contains(0) || folded.hasPrefix("sqlite_")
      || folded.hasPrefix("keepsake_") || folded.isRetired
    {
      throw ModelError(
        name, nil, "is not a name that a store allows", fix: "Set another entityName.")
    }
    let names = propertyNames
    guard names.count <= Self.propertyLimit else {
      throw ModelError(
        name, nil, "has more than \(Self.propertyLimit) properties", fix: "Split the entity.")
    }
    var seen: Set<String> = []
    for property in names {
      if property.isEmpty || property.hasPrefix("_") || property.utf8.contains(0) {
        throw ModelError(
          name, property, "is not a name that a store allows", fix: "Start it with a letter.")
      }
      if property == "objectID" || property.lowercased().isRetired {
        throw ModelError(name, property, "has a name that Keepsake uses", fix: "Rename it.")
      }
      guard seen.insert(property.lowercased()).inserted else {
        throw ModelError(
          name, property, "differs from another property only in letter case", fix: "Rename it.")
      }
    }
    // Each row is entered in each index, so a small file with very many would take minutes to open.
    guard (indexes + uniqueKeys).joined().count <= Self.propertyLimit else {
      throw ModelError(
        name, nil, "has more than \(Self.propertyLimit) properties in its indexes and keys",
        fix: "Remove some.")
    }
    for key in indexes + uniqueKeys { try check(key: key) }
    try Self.checkRenames(
      attributes.map { ($0.name, $0.formerNames) }
        + relationships.map { ($0.name, $0.formerNames) }, in: name)
    for attribute in attributes {
      if let value = attribute.defaultValue, !value.isNull, !value.fits(attribute.type) {
        throw ModelError(
          name, attribute.name, "has a default of another type",
          fix: "Give one that is \(attribute.type).")
      }
      for constraint in attribute.constraints {
        try check(constraint, on: attribute.name, of: attribute.type)
      }
    }
    for relationship in relationships {
      for constraint in relationship.constraints {
        try check(constraint, on: relationship.name, of: nil)
      }
    }
  }

  private func check(key: [String]) throws(ModelError) {
    if key.isEmpty {
      throw ModelError(name, nil, "has an index or key with no properties", fix: "Remove it.")
    }
    for (place, property) in key.enumerated() {
      if attribute(property) == nil && relationship(property) == nil {
        throw ModelError(
          name, property, "is in an index or key, but is not a property",
          fix: "Remove it from there.")
      }
      if key[..<place].contains(property) {
        throw ModelError(name, property, "stands twice in one index or key", fix: "Name it once.")
      }
      if attributes.contains(where: { $0.name == property && $0.type == .codable }) {
        throw ModelError(
          name, property, "is stored as JSON, so it cannot be indexed or unique",
          fix: "Make its type an EmbeddedValue, and name the part that you look up.")
      }
      if relationships.contains(where: { $0.name == property && $0.isToMany }) {
        throw ModelError(
          name, property, "is a to-many relationship, so it cannot be indexed or unique",
          fix: "Remove it from the rule.")
      }
    }
  }

  private func check(
    _ constraint: ValueConstraint, on property: String, of type: AttributeType?
  ) throws(ModelError) {
    func refuse(_ problem: String, fix: String = "Use a .check rule instead.") -> ModelError {
      ModelError(name, property, problem, fix: fix)
    }
    switch constraint {
    case .required:
      if relationship(property)?.isToMany == true {
        throw refuse("is to-many, so it is never nil", fix: "Use a count.")
      }
    case .count:
      guard relationship(property)?.isToMany == true else {
        throw refuse("is not to-many, so it has no count")
      }
    case .range(let bounds):
      guard type != nil, type != .codable else { throw refuse("has no order, so it has no range") }
      for case .unstorable(let bound)? in [bounds.lower, bounds.upper] {
        throw refuse(
          "has a range whose end cannot be stored: \(bound.reason)", fix: "Leave that end open.")
      }
      for case let bound? in [bounds.lower, bounds.upper]
      where !bound.fits(type?.integerRange == nil ? type ?? .int64 : .int64) {
        throw refuse(
          "has a range whose end is of another type", fix: "Give ends of the attribute's own type.")
      }
    case .length:
      guard type == .string || type == .data else {
        throw refuse("is neither text nor data, so it has no length")
      }
    case .pattern(let pattern):
      guard type == .string else { throw refuse("is not text, so it cannot match a pattern") }
      do {
        _ = try NSRegularExpression(pattern: pattern)
        _ = try NSRegularExpression(wholeMatch: pattern)
      } catch {
        throw refuse("has a pattern that is not a regular expression", fix: "Correct the pattern.")
      }
    }
  }

  /// Throws unless each relationship leads to one of `all`, and is named back by its inverse.
  func checkRelationships(among all: [EntityDescription]) throws(ModelError) {
    for side in relationships {
      guard let destination = all.first(where: { $0.name == side.destination }) else {
        throw ModelError(
          name, side.name, "leads to \(side.destination), which is not in the model",
          fix: "Add that entity.")
      }
      if side.isOrdered && !side.isToMany {
        throw ModelError(
          name, side.name, "is ordered but is not to-many", fix: "Make it unordered.")
      }
      guard let inverse = side.inverse else { continue }
      guard let back = destination.relationship(inverse), back.destination == name,
        back.inverse == side.name
      else {
        throw ModelError(
          name, side.name,
          "has the inverse \(side.destination).\(inverse), which does not lead back",
          fix: "Make each side name the other.")
      }
    }
  }

  /// Two things that have taken each other's names look the same before and after, so no store could
  /// tell whether it has been migrated.
  static func checkRenames(_ items: [(name: String, formerNames: [String])], in entity: String?)
    throws(ModelError)
  {
    var open = items.filter { !$0.formerNames.isEmpty }
    while let free = open.firstIndex(where: { item in
      !open.contains { $0.name != item.name && item.formerNames.contains($0.name) }
    }) {
      open.remove(at: free)
    }
    if let item = open.first {
      throw ModelError(
        entity ?? item.name, entity.map { _ in item.name }, "is renamed in a circle",
        fix: "Use a new name, or move the data in a stage.")
    }
  }
}

extension NSRegularExpression {
  convenience init(wholeMatch pattern: String) throws {
    try self.init(pattern: "\\A(?:\(pattern))\\z")
  }
}

extension String {
  /// The name under which a migration keeps what has to make way for something of the same name.
  var retired: String { self + " (old)" }
  var isRetired: Bool { hasSuffix("".retired) }
  var unretired: String { isRetired ? String(dropLast("".retired.count)) : self }
}
