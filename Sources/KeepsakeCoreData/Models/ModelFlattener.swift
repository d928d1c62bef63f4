import Keepsake

/// Turns each of a Core Data model's inheritance trees into one entity, and notes what changes.
struct ModelFlattener {
  let source: SourceModel
  var entities: [FlatEntity] = []
  private(set) var notes: [ConversionNote] = []
  /// The name of the entity that each root has become.
  private(set) var entityNames: [String: String] = [:]
  /// The names of the properties of the entity at hand.
  var propertyNames = NameScope()
  /// Folded. A to-many relationship may need a table named for its entity and itself.
  var tableNames: Set<String> = []
  /// How many attributes have been visited, counting those in composites each time.
  var attributeCount = 0

  init(_ source: SourceModel) throws {
    self.source = source
    let roots = source.entities.filter(\.isRoot)
    var scope = NameScope(originals: roots.map(\.name))
    for root in roots {
      let isRefused = ["sqlite_", "keepsake_"].contains(where: root.name.lowercased().hasPrefix)
      let name = scope.claim(isRefused ? "My\(root.name)" : root.name, original: root.name)
      if name != root.name { note(root.name, "is named \(name), since a store refuses its name.") }
      entityNames[root.name] = name
      tableNames.insert(name.lowercased())
    }
    for root in roots { entities.append(try flatten(root)) }
    pairInverses()
    addFormerNames()
    noteModelSettings()
  }

  mutating func note(_ subject: String, _ message: String) {
    notes.append(ConversionNote(subject, message))
  }

  private mutating func flatten(_ root: SourceEntity) throws -> FlatEntity {
    var entity = FlatEntity(
      name: entityNames[root.name] ?? root.name,
      members: root.kinds.compactMap { source.entitiesByName[$0] })
    let properties = entity.members.flatMap { member in
      (member.element.all("attribute") + member.element.all("relationship")).map { (member, $0) }
    }
    propertyNames = NameScope(originals: properties.map(\.1.name))
    if entity.members.count > 1 {
      entity.kindAttribute = propertyNames.claim("kind", "entityKind")
    }
    var declared: Set<[String]> = []
    for (member, element) in properties {
      let origin = PropertyOrigin(
        entity: member, element: element, path: [element.name],
        isRequired: !element.flag("optional"))
      if member.ancestry.contains(where: { declared.contains([$0, element.name]) }) {
        note(origin.subject, "repeats an inherited property, whose settings are used.")
        continue
      }
      declared.insert([member.name, element.name])
      if element.tag == "attribute" {
        try addAttribute(origin, isTransient: false, to: &entity)
      } else {
        try addRelationship(origin, to: &entity)
      }
    }
    for member in entity.members {
      addKeys(of: member, to: &entity)
      noteSettings(of: member, in: entity)
    }
    return entity
  }

  /// Finds a name for a property, and notes it unless it is the property's own.
  mutating func claimName(for origin: PropertyOrigin, in entity: FlatEntity) throws -> String {
    guard entity.attributes.count + entity.relationships.count < 1_000 else {
      throw origin.element.fault("\(entity.name) has more than 1000 properties")
    }
    let joined = origin.path[0] + origin.path.dropFirst().map(\.uppercasingFirst).joined()
    let plain = joined.propertyName
    let qualified = (origin.entity.name.lowerCamelCased + plain.uppercasingFirst).propertyName
    let tables = tableNames
    let isToMany = origin.element.flag("toMany")
    let name = propertyNames.claim(
      plain, origin.entity.isRoot ? plain : qualified, original: origin.name
    ) { !isToMany || !tables.contains("\(entity.name)_\($0)".lowercased()) }
    if isToMany { tableNames.insert("\(entity.name)_\(name)".lowercased()) }
    if origin.path.count > 1 {
      note(origin.subject, "is part of a composite, and becomes the attribute \(name).")
    } else if name != origin.name {
      note(origin.subject, "is named \(name), since its own name is taken or cannot be used.")
    }
    return name
  }

  private mutating func addFormerNames() {
    let old = formerNames(entities.map { ($0.name, $0.root.name, $0.root.element["elementID"]) })
    for (place, entity) in entities.enumerated() {
      func item(_ name: String, _ origin: PropertyOrigin) -> (String, String, String?) {
        let path = origin.element["elementID"].map { origin.path.dropLast() + [$0] }
        let former = path.map { ($0.prefix(1) + $0.dropFirst().map(\.uppercasingFirst)).joined() }
        return (name, origin.subject, former?.propertyName)
      }
      let names = formerNames(
        entity.attributes.map { item($0.description.name, $0.origins[0]) }
          + entity.relationships.map { item($0.description.name, $0.origin) })
      entities[place].formerNames = old[place]
      for index in entity.attributes.indices where !entity.attributes[index].isTransient {
        entities[place].attributes[index].description.formerNames = names[index]
      }
      for (index, former) in names.dropFirst(entity.attributes.count).enumerated() {
        entities[place].relationships[index].description.formerNames = former
      }
    }
  }

  /// Leaves out the renaming identifiers that form a circle, which a model refuses.
  private mutating func formerNames(_ items: [(name: String, subject: String, former: String?)])
    -> [[String]]
  {
    var formers: [String: String] = [:]
    for item in items where item.former != item.name { formers[item.name] = item.former }
    return items.map { item in
      guard let former = formers[item.name] else { return [] }
      guard sequence(first: former, next: { formers[$0] }).prefix(formers.count).contains(item.name)
      else { return [former] }
      note(item.subject, "has traded names with another, so its renaming identifier is left out.")
      return []
    }
  }
}
