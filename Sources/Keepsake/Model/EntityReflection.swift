/// What one entity type says about itself, before it is checked against the rest of the model.
struct EntityReflection {
  let type: any Entity.Type
  let fields: [StructField]
  var description: EntityDescription
  /// The coding of each attribute and to-one relationship, by name.
  private(set) var codings: [String: any ValueCoding.Type] = [:]
  private(set) var keptInHistory: Set<String> = []
  private(set) var destinations: [String: any Entity.Type] = [:]
  /// The relationships that a rule declares, each with the inverse that it names.
  private(set) var declared: [String: PropertyKey?] = [:]
  /// Ties the type to its table, once the whole model has been checked.
  private(set) var bind: (TableSchema, [String: any ValueCoding.Type]) -> any AnyEntityBinding

  init<T: Entity>(_: T.Type) throws(ModelError) {
    let rules = T.rules
    let fields = try StructLayout<T>().fields
    guard !rules.isEmpty || T().rules.isEmpty else {
      throw ModelError(
        T.entityName, "rules", "is not static", fix: "Declare it as static var rules.")
    }
    type = T.self
    self.fields = fields
    description = EntityDescription(name: T.entityName)
    bind = { EntityBinding<T>(table: $0, fields: fields, codings: $1, rules: rules) }
    codings.reserveCapacity(fields.count)
    description.attributes.reserveCapacity(fields.count)
    var transients: Set<String> = []
    let keys = rules.compactMap { if case .transient(let key) = $0.kind { key } else { nil } }
    // Those that have an offset go first, so that the others choose among the fields left over.
    for key in keys.filter({ $0.offset != nil }) + keys.filter({ $0.offset == nil }) {
      transients.insert(try transientName(of: key, taken: transients))
    }
    if let part = transients.first(where: { $0.enclosingName != nil }) {
      throw error(
        part, "is a part of an embedded value, so it cannot be transient",
        fix: "Move it to the entity.")
    }
    for field in fields
    where !transients.contains(where: { field.name == $0 || field.name.isPart(of: $0) }) {
      try add(field)
    }
    for rule in rules { try apply(rule) }
    qualifyFormerNames()
    for (place, attribute) in description.attributes.enumerated() {
      guard let bound = Self.bind(attribute.name, among: fields, codings: codings) else { continue }
      description.attributes[place].typedDefault.make = { StructLayout.load(bound, from: T()) }
      let makePart: @Sendable () -> StoredValue = { StructLayout.loadPart(bound, from: T()) }
      description.attributes[place].shape = codings[attribute.name]?.shape(makeDefault: makePart)
      if attribute.name.enclosingName != nil {
        description.attributes[place].typedDefault.makePart = makePart
      }
    }
  }

  func name(of key: PropertyKey) throws(ModelError) -> String {
    guard let field = key.field(in: fields) else {
      throw error(
        key.name, "is named in a rule but is not a plain stored property",
        fix: "Name a stored property of the entity that has no willSet or didSet.")
    }
    return fields[field].name
  }

  /// Finds the field that a transient rule means, among those that no such rule has taken.
  ///
  /// A key path to a closure or to a weak reference has no offset, so it is matched by type. That is
  /// safe for types that cannot be stored: the model is refused unless each such field has a rule.
  private func transientName(of key: PropertyKey, taken: Set<String>) throws(ModelError) -> String {
    let type = (key.valueType as? any OptionalType.Type)?.wrappedType ?? key.valueType
    let goesByType = key.offset == nil && valueCoding(for: type) == nil && !holdsLinks(type)
    let free = fields.filter { $0.type == key.valueType && !taken.contains($0.name) }
    guard let place = goesByType ? free.indices.first : key.field(in: free) else {
      return try name(of: key)
    }
    return free[place].name
  }

  private func error(_ property: String, _ problem: String, fix: String) -> ModelError {
    ModelError(description.name, property, problem, fix: fix)
  }

  private mutating func add(_ field: StructField) throws(ModelError) {
    let wrapped =
      commonCoding(for: field.type) == nil
      ? (field.type as? any OptionalType.Type)?.wrappedType : nil
    let type = wrapped ?? field.type
    var leaveOut: String { "or leave it out with .transient(\\.\(field.name))." }
    if let coding = commonCoding(for: type) {
      add(coding, named: field.name, isOptional: wrapped != nil)
    } else if let embedded = field.embeddedType, !(type is any Entity.Type) {
      add(embedded.coding, named: field.name, isOptional: wrapped != nil)
      description.editAttribute(field.name) { $0.constraints.append(.presence) }
    } else if let relationship = type as? any RelationshipType.Type {
      try add(relationship, named: field.name, isOptional: wrapped != nil)
      codings[field.name] = type as? any ValueCoding.Type
    } else if field.isExistential {
      throw error(field.name, "is an existential", fix: "Give it a concrete type, \(leaveOut)")
    } else if holdsLinks(type) {
      throw error(
        field.name, "is a collection of links, which could outlive their targets",
        fix: "Declare it as a ToMany.")
    } else if type is any Entity.Type {
      throw error(
        field.name, "holds an entity", fix: "Link to it with ObjectID<\(type)>?, \(leaveOut)")
    } else if let coding = valueCoding(for: type) {
      add(coding, named: field.name, isOptional: wrapped != nil)
    } else {
      throw error(
        field.name, "has the type \(field.type), which cannot be stored",
        fix: "Use a value type that is Codable and Equatable, \(leaveOut)")
    }
  }

  private mutating func add(_ coding: any ValueCoding.Type, named name: String, isOptional: Bool) {
    codings[name] = coding
    let isWithinOptional = name.enclosingName.flatMap(description.attribute)?.isOptional == true
    description.attributes.append(
      AttributeDescription(
        name: name, type: coding.attributeType, isOptional: isOptional || isWithinOptional,
        constraints: isWithinOptional && !isOptional ? [.required] : []))
  }

  private mutating func add(
    _ relationship: any RelationshipType.Type, named name: String, isOptional: Bool
  ) throws(ModelError) {
    let destination = relationship.destination
    if relationship.isToMany && name.enclosingName != nil {
      throw error(
        name, "is a to-many relationship in an embedded value", fix: "Move it to the entity.")
    }
    if relationship.isToMany && isOptional {
      throw error(
        name, "is an optional ToMany", fix: "Write var \(name) = ToMany<\(destination)>().")
    }
    if !relationship.isToMany && !isOptional {
      throw error(
        name, "is a to-one relationship but is not optional",
        fix: "Declare it as ObjectID<\(destination)>? and add .required(\\.\(name)).")
    }
    destinations[name] = destination
    description.relationships.append(
      RelationshipDescription(
        name: name, destination: destination.entityName, isToMany: relationship.isToMany))
  }

  private mutating func apply<T>(_ rule: Rule<T>) throws(ModelError) {
    switch rule.kind {
    case .index(let keys): description.indexes.append(try storedNames(of: keys))
    case .unique(let keys): description.uniqueKeys.append(try storedNames(of: keys))
    case .keptInHistory(let keys):
      let names = try keys.map(storedName)
      keptInHistory.formUnion(names + names.flatMap(description.parts))
    case .constraint(let key, let constraint):
      let name = try storedName(of: key)
      description.editAttribute(name) { $0.constraints.append(constraint) }
      description.editRelationship(name) { $0.constraints.append(constraint) }
    case .relationship(let key, let inverse, let deleteRule, let isOrdered):
      let name = try storedName(of: key)
      guard declared.updateValue(inverse, forKey: name) == nil else {
        throw error(name, "has two relationship rules", fix: "Keep one.")
      }
      description.editRelationship(name) { ($0.deleteRule, $0.isOrdered) = (deleteRule, isOrdered) }
    case .renamed(nil, let names): description.formerNames += names
    case .renamed(let key?, let names):
      let name = try storedName(of: key)
      description.editAttribute(name) { $0.formerNames += names }
      description.editRelationship(name) { $0.formerNames += names }
    case .check(let key?, _, _): _ = try name(of: key)
    case .check, .transient, .beforeSave: break
    }
  }

  func storedName(of key: PropertyKey) throws(ModelError) -> String {
    let name = try name(of: key)
    guard codings[name] != nil || destinations[name] != nil else {
      throw error(name, "is transient, but another rule names it", fix: "Remove one of the rules.")
    }
    return name
  }
}

/// Whether a type is a link, or has links inside its optionals, collections or dictionaries.
private func holdsLinks(_ type: Any.Type) -> Bool {
  // A collection of one's own may have itself as its element.
  var seen: Set<ObjectIdentifier> = []
  var waiting = [type]
  while let type = waiting.popLast() {
    if type is any RelationshipType.Type { return true }
    guard seen.insert(ObjectIdentifier(type)).inserted else { continue }
    if let optional = type as? any OptionalType.Type {
      waiting.append(optional.wrappedType)
    } else if let dictionary = type as? any ExpressibleByDictionaryLiteral.Type {
      waiting += dictionary.keyAndValueTypes
    } else if let collection = type as? any Collection.Type {
      waiting.append(collection.elementType)
    }
  }
  return false
}

extension Collection {
  fileprivate static var elementType: Any.Type { Element.self }
}

extension ExpressibleByDictionaryLiteral {
  fileprivate static var keyAndValueTypes: [Any.Type] { [Key.self, Value.self] }
}
