import Keepsake

/// Writes the struct of one entity.
struct StructWriter {
  let entity: FlatEntity
  let all: [FlatEntity]
  let syntax: SwiftSyntax
  /// The struct of each entity.
  private let types: [String: String]
  /// The case of each kind.
  private var cases: [String: String] = [:]
  private let kindType: String

  init(entity: FlatEntity, all: [FlatEntity], types: [String: String]) {
    self.entity = entity
    self.all = all
    self.types = types
    let names = Set(
      entity.attributes.map(\.description.name) + entity.relationships.map(\.description.name))
    syntax = SwiftSyntax(propertyNames: names)
    var scope = NameScope()
    kindType = scope.claim("Kind") { !names.contains($0) && !types.values.contains($0) }
    scope = NameScope(originals: ["rawValue", "allCases"])
    for kind in entity.root.kinds {
      cases[kind] = scope.claim(kind.identifier(prefix: "kind").lowerCamelCased.propertyName)
    }
  }

  var typeName: String { types[entity.name] ?? entity.name }

  var lines: [String] {
    let storedName = "static var entityName: String { \(SwiftSyntax.literal(entity.name)) }"
    let rules = rules.map { "    \($0)," }
    let sections = [
      kindEnum, properties, typeName == entity.name ? [] : [storedName],
      rules.isEmpty ? [] : ["static var rules: [Rule<Self>] {", "  ["] + rules + ["  ]", "}"],
      kindDefaults,
    ]
    let body = Array(sections.filter { !$0.isEmpty }.joined(separator: [""]))
    guard !body.isEmpty else { return ["struct \(typeName): Entity {}"] }
    return ["struct \(typeName): Entity {"] + body.map { $0.isEmpty ? "" : "  \($0)" } + ["}"]
  }

  /// A test of whether `kind` is, or is not, an entity or one of its descendants.
  func test(_ kind: String, isIn member: SourceEntity, negated: Bool = false) -> String {
    let list = member.kinds.compactMap { cases[$0] }.map { ".\($0)" }
    if list.count == 1 { return "\(kind) \(negated ? "!=" : "==") \(list[0])" }
    return "\(negated ? "!" : "")[\(kindType)\(list.joined(separator: ", "))].contains(\(kind))"
  }

  private var kindEnum: [String] {
    guard entity.kindAttribute != nil else { return [] }
    let lines = entity.root.kinds.map {
      "  case \(SwiftSyntax.declared(cases[$0] ?? $0)) = \(SwiftSyntax.literal($0))"
    }
    return ["enum \(kindType): String, CaseIterable, Codable, Sendable {"] + lines + ["}"]
  }

  private var properties: [String] {
    var lines: [String] = []
    if let kind = entity.kindAttribute, let first = cases[entity.defaultKind] {
      lines.append("var \(kind) = \(kindType).\(first)")
    }
    for attribute in entity.attributes {
      lines += comment(attribute.origins, attribute.description.name)
      lines.append(declaration(attribute.description))
    }
    for relationship in entity.relationships {
      let side = relationship.description
      let name = SwiftSyntax.declared(side.name)
      let target = types[side.destination] ?? ""
      lines += comment([relationship.origin], side.name)
      lines.append(
        side.isToMany
          ? "var \(name) = \(syntax.name("ToMany", in: "Keepsake"))<\(target)>()"
          : "var \(name): ObjectID<\(target)>?")
    }
    return lines
  }

  private func declaration(_ attribute: AttributeDescription) -> String {
    let name = SwiftSyntax.declared(attribute.name)
    let type = syntax.name(of: attribute.type)
    let value = syntax.expression(attribute.defaultValue, of: attribute.type)
    if attribute.isOptional {
      return "var \(name): \(type)?" + (attribute.defaultValue == nil ? "" : " = \(value)")
    }
    let isInferred = ![.int16, .int32, .int64, .float, .decimal].contains(attribute.type)
    return isInferred ? "var \(name) = \(value)" : "var \(name): \(type) = \(value)"
  }

  private func comment(_ origins: [PropertyOrigin], _ name: String) -> [String] {
    func quoted(_ text: String) -> String {
      "`\(SwiftSyntax.literal(text).dropFirst().dropLast())`"
    }
    let first = origins[0]
    var facts: [String] = []
    if !first.entity.isRoot {
      facts.append("Only for \(origins.map { quoted($0.entity.name) }.joined(separator: ", ")).")
    }
    if first.name != name { facts.append("Core Data calls it \(quoted(first.name)).") }
    if first.element["attributeType"] == "Transformable" {
      facts.append("An archived \(first.element["customClassName"].map(quoted) ?? "value").")
    }
    if let expression = first.element["derivationExpression"], first.element.flag("derived") {
      facts.append("Core Data derived it from \(quoted(expression)); here it must be set.")
    }
    return facts.isEmpty ? [] : ["/// " + facts.joined(separator: " ")]
  }

  /// A property has one default, so those of subentities are set by a function.
  private var kindDefaults: [String] {
    guard let kind = entity.kindAttribute else { return [] }
    var lines: [String] = []
    for member in entity.members.dropFirst() {
      var assignments: [String] = []
      for attribute in entity.attributes {
        let description = attribute.description
        for origin in attribute.origins where origin.entity.name == member.name {
          guard let value = origin.defaultValue else { continue }
          let expression = syntax.expression(value, of: description.type)
          assignments.append("    value.\(description.name) = \(expression)")
        }
      }
      if assignments.isEmpty { continue }
      lines += ["  if \(test("kind", isIn: member)) {"] + assignments + ["  }"]
    }
    guard !lines.isEmpty else { return [] }
    return [
      "/// Returns a value of a kind, with that kind's defaults.",
      "static func make(_ kind: \(kindType)) -> Self {", "  var value = Self()",
      "  value.\(kind) = kind",
    ] + lines + ["  return value", "}"]
  }
}
