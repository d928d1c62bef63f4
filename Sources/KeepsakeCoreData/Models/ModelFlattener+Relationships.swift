import Keepsake

extension ModelFlattener {
  mutating func addRelationship(_ origin: PropertyOrigin, to entity: inout FlatEntity) throws {
    let element = origin.element
    let subject = origin.subject
    if element.flag("transient") {
      return note(subject, "is a transient relationship, so it is left out.")
    }
    guard let destination = element["destinationEntity"].flatMap({ source.entitiesByName[$0] }),
      let target = entityNames[destination.root]
    else { throw element.fault("\(subject) leads to an entity that is not in the model") }
    noteSettings(of: element, subject: subject)
    if !destination.isRoot {
      note(subject, "leads to \(target), of any kind and not only \(destination.name).")
    }
    let ruleName = element["deletionRule"] ?? "Nullify"
    let rule = DeleteRule(rawValue: ruleName.lowercased())
    if rule == nil { note(subject, "has the delete rule \(ruleName), which becomes nullify.") }
    let isToMany = element.flag("toMany")
    let description = RelationshipDescription(
      name: try claimName(for: origin, in: entity), destination: target, isToMany: isToMany,
      deleteRule: rule ?? .nullify, isOrdered: isToMany && element.flag("ordered"))
    var flat = FlatRelationship(description: description, origin: origin, destination: destination)
    if isToMany {
      addCounts(to: &flat)
    } else if origin.isRequired && origin.entity.isRoot {
      flat.description.constraints = [.required]
    } else if origin.isRequired {
      noteSubentityRule(origin)
    }
    entity.relationships.append(flat)
  }

  private mutating func addCounts(to relationship: inout FlatRelationship) {
    let origin = relationship.origin
    func count(_ key: String) -> StoredValue? {
      // Zero stands for no limit.
      origin.element[key].flatMap { Int64($0) }.flatMap { $0 > 0 ? .integer($0) : nil }
    }
    guard let limits = bounds(count("minCount"), count("maxCount"), of: origin) else { return }
    var lower = limits.lower
    if let minimum = lower?.asInteger {
      if origin.isRequired { relationship.minimumCount = minimum }
      if !origin.isRequired || !origin.entity.isRoot {
        lower = nil
        let why = origin.isRequired ? "other kinds have none" : "it may also be empty"
        if origin.isRequired || minimum > 1 {
          note(origin.subject, "loses its minimum count of \(minimum), since \(why).")
        }
      }
    }
    relationship.description.constraints =
      bounds(lower, limits.upper, of: origin)
      .map { [.count($0)] } ?? []
  }

  /// Pairs the relationships that name each other.
  mutating func pairInverses() {
    var declared: [[String]: FlatRelationship] = [:]
    for side in entities.flatMap(\.relationships) {
      declared[[side.origin.entity.name, side.origin.name]] = side
    }
    func named(by side: FlatRelationship) -> FlatRelationship? {
      guard let name = side.origin.element["inverseName"] else { return nil }
      return side.destination.ancestry.lazy.compactMap { declared[[$0, name]] }.first
    }
    for (place, entity) in entities.enumerated() {
      for (index, side) in entity.relationships.enumerated() {
        if let back = named(by: side), named(by: back)?.origin.subject == side.origin.subject {
          entities[place].relationships[index].description.inverse = back.description.name
        } else if let name = side.origin.element["inverseName"] {
          note(
            side.origin.subject, "has no inverse, since \(name) is not stored or leads elsewhere.")
        }
      }
    }
  }
}
