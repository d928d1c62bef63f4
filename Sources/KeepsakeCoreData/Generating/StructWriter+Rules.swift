import Keepsake

extension StructWriter {
  var rules: [String] {
    func paths(_ names: [String]) -> String { names.map { "\\.\($0)" }.joined(separator: ", ") }
    var rules = entity.formerNames.map { ".renamed(from: \(SwiftSyntax.literal($0)))" }
    rules += entity.uniqueKeys.map { ".unique(\(paths($0)))" }
    rules += entity.indexes.map { ".index(\(paths($0)))" }
    for attribute in entity.attributes {
      let description = attribute.description
      let name = attribute.description.name
      if attribute.isTransient {
        rules.append(".transient(\\.\(name))")
        continue
      }
      rules += description.constraints.map { rule($0, on: name, of: description.type) }
      rules += attribute.origins.compactMap { requirement($0, on: name) }
      rules += renames(of: name, from: description.formerNames)
      if attribute.isKeptInHistory { rules.append(".keptInHistory(\\.\(name))") }
    }
    for relationship in entity.relationships {
      let side = relationship.description
      if let declaration = declaration(of: relationship) { rules.append(declaration) }
      rules += side.constraints.map { rule($0, on: side.name, of: .int64) }
      if !side.isToMany, let rule = requirement(relationship.origin, on: side.name) {
        rules.append(rule)
      }
      rules += renames(of: side.name, from: side.formerNames)
    }
    return rules
  }

  private func renames(of name: String, from formerNames: [String]) -> [String] {
    formerNames.map { ".renamed(\\.\(name), from: \(SwiftSyntax.literal($0)))" }
  }

  private func rule(_ constraint: ValueConstraint, on name: String, of type: AttributeType)
    -> String
  {
    switch constraint {
    case .required: ".required(\\.\(name))"
    case .range(let bounds): ".range(\\.\(name), \(syntax.range(bounds, of: type)))"
    case .length(let bounds): ".length(\\.\(name), \(syntax.range(bounds, of: .int64)))"
    case .count(let bounds): ".count(\\.\(name), \(syntax.range(bounds, of: .int64)))"
    case .pattern(let pattern): ".pattern(\\.\(name), \(SwiftSyntax.literal(pattern)))"
    }
  }

  /// The check that a subentity's required property is set, in objects of that kind only.
  private func requirement(_ origin: PropertyOrigin, on name: String) -> String? {
    guard origin.isRequired, !origin.entity.isRoot, let kind = entity.kindAttribute else {
      return nil
    }
    let message = SwiftSyntax.literal("is required in \(origin.entity.name)")
    let isExempt = test("$0.\(kind)", isIn: origin.entity, negated: true)
    return ".check(\(message), on: \\.\(name)) { \(isExempt) || $0.\(name) != nil }"
  }

  /// One side of a pair names the other: the to-many side, or else the first by name.
  private func declaration(of relationship: FlatRelationship) -> String? {
    let side = relationship.description
    var arguments: [String] = []
    if let back = all.inverse(of: relationship)?.description {
      let leads =
        side.isToMany == back.isToMany
        ? (entity.name, side.name) <= (side.destination, back.name) : side.isToMany
      if leads { arguments.append("inverse: \\.\(back.name)") }
    }
    if side.deleteRule != .nullify { arguments.append("onDelete: .\(side.deleteRule)") }
    if side.isOrdered { arguments.append("ordered: true") }
    guard !arguments.isEmpty || (side.isToMany && side.inverse == nil) else { return nil }
    return ".relationship(\((["\\.\(side.name)"] + arguments).joined(separator: ", ")))"
  }
}
