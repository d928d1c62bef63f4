import Keepsake

extension Term {
  static func object(_ path: PropertyPath, of entity: QueryEntity, name: String = "SELF") -> Term {
    var field = Field(
      QueryNode(.path(path)), .int64, kind: .object(entity.description.name), name: name)
    field.object = (path, entity)
    return .field(field)
  }

  /// Transforms a single value, or the value of each member.
  func mapValues(_ transform: (Term) throws -> Term) rethrows -> Term {
    guard case .members(let members) = self else { return try transform(self) }
    return .members(try members.map { try $0.mapValues(transform) })
  }

  func property(_ step: QueryStep) throws -> Term {
    switch self {
    case .members: return try mapValues { try $0.property(step) }
    case .field(let field):
      if let (path, entity) = field.object { return try property(step, of: entity, path) }
      if field.kind == .text, step.name == "length" { return try calculating(.length, as: .int64) }
      throw field.kind == .codable
        ? PredicateFault.unsupported(
          "a key path into the Codable attribute \(field.name), whose type is no EmbeddedValue,")
        : .wrongType("\(field.name) is \(field.kind), which has no properties")
    default: throw PredicateFault.unsupported("a key path that starts at a value")
    }
  }

  private func property(_ step: QueryStep, of entity: QueryEntity, _ owner: PropertyPath) throws
    -> Term
  {
    let description = entity.description
    let stored = entity.propertyName(for: step)
    let path = owner.appending(step)
    let name = "\(description.name).\(stored ?? "")"
    if let attribute = description.attributes.first(where: { $0.name == stored }) {
      var field = Field(QueryNode(.path(path)), attribute.type, name: name)
      field.object = entity.within(attribute.name).map { (path, $0) }
      return .field(field)
    }
    guard let relationship = description.relationships.first(where: { $0.name == stored }) else {
      if ["objectID", "_id", "self", "SELF"].contains(step.name) { return self }
      throw PredicateFault(reason: .unknownProperty(step.name, entity: description.name))
    }
    let destination = try entity.destination(of: relationship)
    guard relationship.isToMany else { return .object(path, of: destination, name: name) }
    let scope = QueryScope()
    let member = Term.object(PropertyPath(startingAt: scope), of: destination, name: name)
    return .members(MemberValues(path: path, scope: scope, name: name, each: member))
  }
}
