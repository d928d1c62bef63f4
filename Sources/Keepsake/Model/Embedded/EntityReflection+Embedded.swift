extension EntityReflection {
  /// Ties a field to its column, given the codings of it and of the values that it is in.
  static func bind(
    _ name: String, among fields: [StructField], codings: [String: any ValueCoding.Type]
  ) -> BoundField? {
    guard let field = fields.first(where: { $0.name == name }), let coding = codings[name] else {
      return nil
    }
    let enclosing = fields.filter { $0.isOptional && name.isPart(of: $0.name) }
      .compactMap { value in codings[value.name].map { BoundField(value, access: $0) } }
    return BoundField(field, access: coding, within: enclosing)
  }

  /// Gives each part the names that it has had through the renaming of it or of a value that it is in.
  ///
  /// A former name of the part itself is that of a part beside it or, failing that, of a property that
  /// has moved into the value.
  mutating func qualifyFormerNames() {
    let names = description.propertyNames
    for name in names {
      guard let enclosing = name.enclosingName else { continue }
      let homes = (description.attribute(enclosing)?.formerNames ?? []) + [enclosing]
      func qualified(_ own: [String]) -> [String] {
        let beside = homes.flatMap { home in (own + [name.partName]).map { "\(home).\($0)" } }
        return own.filter { !names.contains($0) } + beside.dropLast()
      }
      description.editAttribute(name) { $0.formerNames = qualified($0.formerNames) }
      description.editRelationship(name) { $0.formerNames = qualified($0.formerNames) }
    }
  }

  /// The names of the properties that a rule means. An embedded value stands for all its parts.
  func storedNames(of keys: [PropertyKey]) throws(ModelError) -> [String] {
    try keys.map(storedName).flatMap { name in
      let leaves = description.parts(of: name).filter { description.parts(of: $0).isEmpty }
      return leaves.isEmpty ? [name] : leaves
    }
  }
}
