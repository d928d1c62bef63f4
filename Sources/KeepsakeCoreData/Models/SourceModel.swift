/// An entity as Core Data has it.
struct SourceEntity: Sendable {
  let element: ModelElement
  /// The names from the root of its inheritance tree down to itself.
  let ancestry: [String]
  /// Its own name and those of its descendants.
  var kinds: [String] = []

  var name: String { element.name }
  var root: String { ancestry[0] }
  var isRoot: Bool { ancestry.count == 1 }
}

/// A model as Core Data has it, with its inheritance worked out.
struct SourceModel: Sendable {
  static let entityLimit = 1_000
  static let inheritanceLimit = 32

  let element: ModelElement
  /// In the order in which Core Data numbers them: by name, each followed by its descendants.
  let entities: [SourceEntity]
  let entitiesByName: [String: SourceEntity]
  let composites: [String: ModelElement]

  init(_ element: ModelElement) throws {
    guard element.tag == "model" else { throw element.fault("this is not a Core Data model") }
    let declared = element.all("entity")
    guard declared.count <= Self.entityLimit else {
      throw element.fault("there are more than \(Self.entityLimit) entities")
    }
    func byName(_ elements: [ModelElement]) throws -> [String: ModelElement] {
      try ModelElement.checkNames(of: elements)
      for parent in elements {
        try ModelElement.checkNames(of: parent.all("attribute") + parent.all("relationship"))
      }
      return Dictionary(elements.map { ($0.name, $0) }) { first, _ in first }
    }
    let known = try byName(declared)
    var entities = try declared.map {
      try SourceEntity(element: $0, ancestry: Self.ancestry(of: $0, known))
    }
    entities.sort { $0.ancestry.lexicographicallyPrecedes($1.ancestry) }
    for (place, entity) in entities.enumerated() {
      entities[place].kinds = entities[place...].prefix { $0.ancestry.contains(entity.name) }
        .map(\.name)
    }
    self.element = element
    self.entities = entities
    entitiesByName = Dictionary(entities.map { ($0.name, $0) }) { first, _ in first }
    composites = try byName(element.all("composite"))
  }

  private static func ancestry(of entity: ModelElement, _ known: [String: ModelElement]) throws
    -> [String]
  {
    var names = [entity.name]
    var last = entity
    while let name = last["parentEntity"] {
      guard let parent = known[name] else {
        throw last.fault("\(last.name) inherits from \(name), which is not in the model")
      }
      guard !names.contains(name) else { throw last.fault("\(name) inherits from itself") }
      guard names.count < inheritanceLimit else {
        throw entity.fault("inheritance is more than \(inheritanceLimit) deep")
      }
      names.insert(name, at: 0)
      last = parent
    }
    return names
  }
}
