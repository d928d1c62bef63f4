/// Something that a model declares, as it is compared with its counterpart in another model.
enum SchemaFact {
  case attribute(AttributeDescription)
  case relationship(RelationshipDescription)
  /// An entity, an index or a unique key, which is either there or not.
  case plain

  /// Each way in which `new` differs, as the rest of a sentence that starts with the name.
  func changes(to new: SchemaFact) -> [String] {
    var changes: [String] = []
    func compare(_ subject: String, _ old: String, _ new: String) {
      if old != new { changes.append("changed its \(subject) from \(old) to \(new)") }
    }
    func compare(_ old: Bool, _ new: Bool, _ ifTrue: String, _ ifFalse: String) {
      if old != new { changes.append("became \(new ? ifTrue : ifFalse)") }
    }
    func compare(
      _ old: [ValueConstraint], as oldType: AttributeType, _ new: [ValueConstraint],
      as newType: AttributeType
    ) {
      changes += Set(old).subtracting(new).map { "lost the rule \($0.text(for: oldType))" }.sorted()
      changes += Set(new).subtracting(old).map { "gained the rule \($0.text(for: newType))" }
        .sorted()
    }
    switch (self, new) {
    case (.attribute(let old), .attribute(let new)):
      compare("type", old.type.rawValue, new.type.rawValue)
      compare(old.isOptional, new.isOptional, "optional", "non-optional")
      compare(old.constraints, as: old.type, new.constraints, as: new.type)
      changes += old.shapeChanges(to: new).compactMap(\.description)
    case (.relationship(let old), .relationship(let new)):
      compare("destination", old.destination, new.destination)
      compare(old.isToMany, new.isToMany, "to-many", "to-one")
      compare(old.isOrdered, new.isOrdered, "ordered", "unordered")
      compare("inverse", old.inverse ?? "(none)", new.inverse ?? "(none)")
      compare("delete rule", old.deleteRule.rawValue, new.deleteRule.rawValue)
      compare(old.constraints, as: .int64, new.constraints, as: .int64)
    case (.attribute, .relationship): changes = ["changed from an attribute to a relationship"]
    case (.relationship, .attribute): changes = ["changed from a relationship to an attribute"]
    case (.plain, _), (_, .plain): break
    }
    return changes
  }
}

extension ValueConstraint {
  /// The rule that declares the constraint, such as `length (at most 80)`.
  fileprivate func text(for type: AttributeType) -> String {
    let bounds = allowed(for: type) ?? ""
    return switch self {
    case .required: "required"
    case .range: "range (\(bounds))"
    case .length: "length (\(bounds))"
    case .count: "count (\(bounds))"
    case .pattern(let pattern): "pattern \(pattern.debugDescription)"
    }
  }
}
