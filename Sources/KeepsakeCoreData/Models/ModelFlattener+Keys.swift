extension SourceEntity {
  var uniqueKeys: [[String]] {
    element.all("uniquenessConstraints", "uniquenessConstraint")
      .map { $0.all("constraint").map { $0["value"] ?? "" } }
  }
}

extension ModelFlattener {
  /// Adds the indexes and uniqueness constraints that one entity of the tree declares.
  mutating func addKeys(of member: SourceEntity, to entity: inout FlatEntity) {
    var indexes = (member.element.all("attribute") + member.element.all("relationship"))
      .filter { $0.flag("indexed") && !$0.flag("toMany") }.map { [$0.name] }
    indexes += member.element.all("compoundIndexes", "compoundIndex")
      .map { $0.all("index").map { $0["value"] ?? "" } }
    indexes += member.element.all("fetchIndex").compactMap { properties(ofIndex: $0, in: member) }

    for key in member.uniqueKeys {
      guard let names = resolve(key, "uniqueness constraint", member, entity) else { continue }
      let root = entity.root
      // Other kinds have nil in a subentity's property, so a key that has one does not bind them.
      let parent = member.ancestry.dropLast().last.flatMap { source.entitiesByName[$0] } ?? root
      if member.isRoot || key.contains(where: { entity.storedName(of: $0, in: parent) == nil }) {
        if !entity.uniqueKeys.contains(names) { entity.uniqueKeys.append(names) }
      } else if !entity.uniqueKeys.contains(names) {
        indexes.append(key)
        note(
          member.name,
          "has a uniqueness constraint on the inherited \(key.joined(separator: ", ")), which "
            + "would bind other kinds too, so it becomes an index.")
      }
    }
    for key in indexes {
      if let names = resolve(key, "index", member, entity), !entity.indexes.contains(names) {
        entity.indexes.append(names)
      }
    }
  }

  private mutating func properties(ofIndex index: ModelElement, in member: SourceEntity)
    -> [String]?
  {
    let parts = index.all("fetchIndexElement")
    let subject = "\(member.name).\(index.name)"
    guard parts.allSatisfy({ $0["property"] != nil && $0["type"] != "RTree" }) else {
      note(subject, "is an R-tree or an index on an expression, so it is left out.")
      return nil
    }
    if index["partialIndexPredicate"] != nil {
      note(subject, "is a partial index, and becomes an index of all objects.")
    }
    if Set(parts.map { $0["order"] == "descending" }).count > 1 {
      note(subject, "is an index with mixed directions, and becomes ascending.")
    }
    return parts.compactMap { $0["property"] }
  }

  private mutating func resolve(
    _ key: [String], _ role: String, _ member: SourceEntity, _ entity: FlatEntity
  ) -> [String]? {
    guard !key.isEmpty else { return nil }
    var names: [String] = []
    for property in key {
      guard let name = entity.storedName(of: property, in: member),
        !entity.relationships.contains(where: {
          $0.description.name == name && $0.description.isToMany
        })
      else {
        note(member.name, "loses its \(role) on '\(property)', which is not one stored value.")
        return nil
      }
      if !names.contains(name) { names.append(name) }
    }
    return names
  }
}
