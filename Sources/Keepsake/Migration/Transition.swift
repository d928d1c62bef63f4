/// The model that holds an old shape and a new one at once, and what must be done within it to get
/// from one to the other. It has no constraints. Working it out reads no data.
///
/// A property that can keep its storage appears once. One that cannot appears twice: afresh, and
/// with its old values under a retired name.
struct Transition {
  /// A property whose values must be carried from its retired self.
  struct Conversion {
    let item: SchemaItem
    /// Whether it needs no declaration, provided that every value fits.
    let isInferred: Bool
    /// False if old and new have nothing in common, so that no value can be carried over.
    var carriesValues = true
    var losesOrder = false
  }

  var working: [EntityDescription] = []
  /// The working name of each old entity and property.
  private(set) var places: [SchemaItem: SchemaItem] = [:]
  /// The attributes that old objects have no value for.
  var additions: [SchemaItem] = []
  private(set) var conversions: [Conversion] = []
  /// What the new model has no place for, under its working name.
  private(set) var leftovers: [SchemaItem] = []

  let old: [EntityDescription]
  let new: [EntityDescription]
  let names: NameMatching
  private var converting: Set<SchemaItem>?

  /// - Parameter converting: For a stage, the only properties to take their new shape; nil for all.
  init(
    from old: [EntityDescription], to new: [EntityDescription], converting: Set<SchemaItem>? = nil
  ) {
    self.old = old
    self.new = new
    self.converting = converting
    names = NameMatching(from: old, to: new)
    working = new.map { EntityDescription(name: $0.name, formerNames: $0.formerNames) }
    for entity in old { place(entity) }
    self.converting = converting.map(withPartners)
    for entity in old { placeProperties(of: entity) }
    for entity in old { keepProperties(of: entity) }
    for entity in new { addProperties(of: entity) }
    addIndexes()
  }

  /// The old name of each working entity and property that has one.
  var origins: [SchemaItem: SchemaItem] {
    Dictionary(places.map { ($1, $0) }) { first, _ in first }
  }

  private mutating func place(_ entity: EntityDescription) {
    var name = entity.name
    if let successor = names.newEntity(for: name) {
      name = successor
    } else {
      // Its name may differ only in letter case from that of a new one.
      if new.contains(where: { $0.name.lowercased() == name.lowercased() }) { name = name.retired }
      leftovers.append(SchemaItem(name))
      working.append(EntityDescription(name: name, formerNames: entity.formerNames + [entity.name]))
    }
    places[SchemaItem(entity.name)] = SchemaItem(name)
  }

  func workingName(of entity: String) -> String {
    places[SchemaItem(entity)]?.entity ?? entity
  }

  /// Decides for each old property whether it stays, is retired, or is left over.
  private mutating func placeProperties(of entity: EntityDescription) {
    let home = workingName(of: entity.name)
    let target = new.named(names.newEntity(for: entity.name))
    for property in entity.propertyNames {
      var place = property
      if let target, let name = names.newProperty(for: property, ofOld: entity.name) {
        place = name
        if let conversion = conversion(from: property, of: entity, to: name, of: target),
          converting?.contains(conversion.item) ?? true
        {
          conversions.append(conversion)
          place = name.retired
        }
      } else if let target {
        if target.propertyNames.contains(where: { $0.lowercased() == property.lowercased() }) {
          place = property.retired
        }
        leftovers.append(SchemaItem(home, place))
      }
      places[SchemaItem(entity.name, property)] = SchemaItem(home, place)
    }
  }

  /// The sides of a relationship change together, so naming one names its old and new partners too.
  private func withPartners(_ items: Set<SchemaItem>) -> Set<SchemaItem> {
    var result = items
    var waiting = Array(items)
    while let item = waiting.popLast() {
      let before = names.entities[item.entity].flatMap {
        old.inverse(of: SchemaItem($0, names.properties[item.entity]?[item.property ?? ""]))
      }
      let successor = before.map {
        SchemaItem(
          workingName(of: $0.entity), names.newProperty(for: $0.property ?? "", ofOld: $0.entity))
      }
      for case let partner? in [new.inverse(of: item), successor]
      where result.insert(partner).inserted {
        waiting.append(partner)
      }
    }
    return result
  }

  /// Returns nil if the property can keep its storage.
  private func conversion(
    from property: String, of entity: EntityDescription, to name: String,
    of target: EntityDescription
  ) -> Conversion? {
    let item = SchemaItem(target.name, name)
    if let before = entity.attribute(property), let after = target.attribute(name) {
      let isRedone = converting?.contains(item) == true
      if before.type.fitsInPlace(in: after.type) && !isRedone { return nil }
      let unpacks = before.type == .codable && !target.parts(of: name).isEmpty
      return Conversion(
        item: item,
        isInferred: before.type.widens(to: after.type) || unpacks
          || before.type.fitsInPlace(in: after.type))
    }
    guard let before = entity.relationship(property), let after = target.relationship(name),
      workingName(of: before.destination) == after.destination
    else { return Conversion(item: item, isInferred: false, carriesValues: false) }
    let inverseBefore = old.inverse(of: before)
    let inverseAfter = new.inverse(of: after)
    let successor = inverseBefore.flatMap {
      names.newProperty(for: $0.name, ofOld: before.destination)
    }
    let predecessor = inverseAfter.flatMap { names.properties[after.destination]?[$0.name] }
    let keepsPartner =
      inverseBefore != nil && inverseAfter != nil
      ? successor == inverseAfter?.name : successor == nil && predecessor == nil
    // Having no inverse takes the same storage as having an unordered to-many one.
    func shape(_ side: RelationshipDescription?) -> [Bool] {
      [side?.isToMany ?? true, side?.isOrdered ?? false]
    }
    let keepsShape = shape(before) == shape(after) && shape(inverseBefore) == shape(inverseAfter)
    guard !(keepsPartner && keepsShape) else { return nil }
    return Conversion(
      item: item, isInferred: true,
      losesOrder: before.isOrdered && after.isToMany && !after.isOrdered)
  }
}
