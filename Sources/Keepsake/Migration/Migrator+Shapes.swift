/// Changes inside the types of attributes.
extension Migrator {
  /// Gives stored values the defaults of their new fields, and notes those that would be lost.
  func reviewValues() throws {
    for entity in request.schema.entities {
      for attribute in entity.attributes {
        let item = SchemaItem(entity.name, attribute.name)
        var old = current.attribute(item)?.shape
        // The stage may be there for a change that the shape does not show.
        if converted[item] != nil, attribute.type == .codable, old == attribute.shape { old = nil }
        guard
          var review = ValueReview(
            item, was: old, in: request.model, replacesNil: isForward || converted[item] != nil,
            emptied: emptied)
        else { continue }
        guard !options.assumesData else {
          assumeValues(for: review, isKnown: old != nil)
          continue
        }
        let (table, property) = try session.locate(item)
        guard let column = property?.column else { continue }
        let replacesNil = review.changes.contains { $0.kind == .becameRequired }
        try session.rewrite(table, where: review.filter(in: table, column: column)) { row in
          let value = review.judge(row.values[column], of: table.objectID(row.id), fills: true)
          if replacesNil && value != row.values[column] { outdatesHistory = true }
          row.values[column] = value
        }
        plan.obstacles += review.droppedFields.sorted().map { .wouldDrop("\(item)\($0)") }
        plan.note(review, isDeclared: converted[item] != nil)
        for change in review.changes where change.kind == .lostField && !isForward {
          emptied.insert("\(item)\(change.path)")
        }
      }
    }
  }

  /// Notes what would be refused if the attribute held every value of its old type.
  private func assumeValues(for review: ValueReview, isKnown: Bool) {
    let item = review.item
    if converted[item] != .byBody {
      plan.obstacles += review.changes.filter { $0.kind == .lostField }.map {
        .wouldDrop("\(item)\($0.path)")
      }
    }
    let isNewEnum =
      !isKnown && options.assumesShapesAreRecorded
      && request.schema.entities.attribute(item)?.shape?.parts[""]?.cases != nil
    if converted[item] == nil, isNewEnum || review.changes.contains(where: review.mayBreakValues) {
      plan.obstacles.append(.wouldConvert(item.description))
    }
  }

  /// Notes each field that has no part in the embedded value that its Codable attribute becomes.
  func assumeValues(unpackedIn transition: Transition) {
    for item in transition.conversions.map(\.item) {
      guard let name = item.property, let entity = transition.new.named(item.entity),
        let shape = transition.working.attribute(item.retired)?.shape
      else { continue }
      for path in shape.parts.keys.sorted() where path.isFieldPath {
        let owner = entity.currentName(of: name + (path.parentPath ?? ""))
        guard let owner, entity.attribute(owner)?.isEmbeddedValue == true,
          entity.currentName(of: "\(owner).\(path.fieldKey)") == nil
        else { continue }
        plan.obstacles.append(.wouldDrop("\(item)\(path)"))
      }
    }
  }

  /// The fields within Codable attributes that a stage removes, of those that `entities` may have.
  func removedFields(of stage: MigrationStage, in entities: [EntityDescription]) -> [(
    item: SchemaItem, path: String
  )] {
    stage.removals.filter { entities.resolve($0) == nil }.compactMap { name in
      for owner in sequence(first: name, next: \.parentPath) {
        let path = String(name.dropFirst(owner.count))
        guard let item = entities.resolve(owner), let attribute = entities.attribute(item),
          attribute.type == .codable, path.isFieldPath,
          attribute.shape.map({ $0.parts[path] != nil }) ?? true
        else { continue }
        return (item, path)
      }
      return nil
    }
  }

  /// Takes a field out of every value of an attribute.
  func drop(field path: String, of item: SchemaItem) throws {
    let (table, property) = try session.locate(item)
    guard let name = property?.name, let column = property?.column else { return }
    let shape = current.attribute(item)?.shape ?? ValueShape(leadingTo: path)
    try session.rewrite(table, where: .not(table.condition(column, equals: .null))) { row in
      guard let json = JSON(stored: row.values[column]) else { return }
      let rest = shape.removing([path], from: json)
      if rest != json { row.values[column] = rest.stored }
    }
    current.edit(item.entity) { $0.editAttribute(name) { $0.shape?.remove(path) } }
    outdatesHistory = true
  }
}

extension ValueShape {
  /// As much of a shape as a path tells.
  fileprivate init(leadingTo path: String) {
    self.init()
    for place in sequence(first: path, next: \.parentPath) {
      // What has elements may also be an array, which is known by the value.
      parts[place] = Part(kind: parts[place.elementPath] == nil ? .object : .dictionary)
    }
  }
}

extension MigrationPlan {
  /// - Parameters:
  ///   - review: The review of an attribute's values.
  ///   - isDeclared: Whether a stage has converted the attribute.
  mutating func note(_ review: ValueReview, isDeclared: Bool) {
    if review.isNarrowed && !isDeclared { obstacles.append(.wouldConvert(review.item.description)) }
    guard !review.misfits.isEmpty else { return }
    obstacles.append(.doesNotFit(review.item.description, objects: review.misfits))
    if let hint = review.hint { hints.append(hint) }
  }
}
