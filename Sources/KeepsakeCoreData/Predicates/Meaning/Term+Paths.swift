import Foundation
import Keepsake

extension Term {
  static func object(
    _ path: PropertyPath, of entity: QueryEntity, identity: String, name: String = "SELF"
  )
    -> Term
  {
    .field(
      Field(
        node: QueryNode(.path(path)), type: .int64, name: name, identity: identity,
        object: (path, entity)))
  }

  /// Transforms a single value, or the value of each member.
  func mapValues(_ transform: (Term) throws -> Term) rethrows -> Term {
    guard case .members(let members) = self else { return try transform(self) }
    return .members(try members.map { try $0.mapValues(transform) })
  }

  func property(_ step: QueryStep) throws -> Term {
    switch self {
    case .members: return try mapValues { try $0.property(step) }
    case .extreme(let members, let isGreatest):
      return .extreme(try members.map { try $0.property(step) }, isGreatest: isGreatest)
    case .field(let field):
      if let (path, entity) = field.object { return try property(step, of: entity, path, field) }
      if field.kind == .text, step.name == "length" {
        return try ScalarFunction.length.apply(to: Formula(field)).term
      }
      throw field.kind == .codable
        ? PredicateFault.unsupported("a key path into the Codable attribute \(field.name)")
        : .wrongType("\(field.name) is \(field.kind), which has no properties")
    default: throw PredicateFault.unsupported("a key path that starts at a value")
    }
  }

  private func property(
    _ step: QueryStep, of entity: QueryEntity, _ owner: PropertyPath, _ field: Field
  ) throws -> Term {
    let description = entity.description
    let stored = entity.propertyName(for: step)
    let path = owner.appending(step)
    let name = "\(description.name).\(stored ?? "")"
    let identity = "\(field.identity).\(stored ?? "")"
    if let attribute = description.attributes.first(where: { $0.name == stored }) {
      return .field(
        Field(node: QueryNode(.path(path)), type: attribute.type, name: name, identity: identity))
    }
    guard let relationship = description.relationships.first(where: { $0.name == stored }) else {
      if ["objectID", "_id", "self", "SELF"].contains(step.name) { return self }
      throw PredicateFault(reason: .unknownProperty(step.name, entity: description.name))
    }
    let destination = try entity.destination(of: relationship)
    guard relationship.isToMany else {
      return .object(path, of: destination, identity: identity, name: name)
    }
    let scope = QueryScope()
    let member = Term.object(
      PropertyPath(startingAt: scope), of: destination, identity: UUID().uuidString, name: name)
    return .members(MemberValues(path: path, scope: scope, name: name, each: member))
  }

  func aggregate(_ aggregation: Aggregation) throws -> Term {
    switch (self, aggregation) {
    case (.list(let items, _), _): return .constant(try Self.aggregate(aggregation, of: items))
    case (.members(let members), .count):
      if case .members = members.each {
        return .members(try members.map { try $0.aggregate(.count) })
      }
      return .field(
        Field(
          node: .count(members.path, members.scope, where: members.filter), type: .int64,
          name: "the count of \(members.name)", identity: UUID().uuidString))
    case (.members(let members), .min), (.members(let members), .max):
      return .extreme(members, isGreatest: aggregation == .max)
    case (.members, _): throw PredicateFault.unsupported("\(aggregation) over a relationship")
    case (.field(let field), .count) where field.kind == .codable:
      return Formula(field).map(to: .number) {
        JSONElement.values(in: $0).map { .integer(Int64($0.count)) } ?? .null
      }.term
    default: throw PredicateFault.wrongType("\(aggregation) needs a to-many relationship or a list")
    }
  }

  private static func aggregate(_ aggregation: Aggregation, of items: [Term]) throws -> Constant {
    if aggregation == .count { return Constant(.integer(Int64(items.count)), .number) }
    let values = try items.compactMap { item -> Constant? in
      guard case .constant(let constant) = item else {
        throw PredicateFault.unsupported("\(aggregation) over a list of properties")
      }
      return constant.kind == .null ? nil : constant
    }
    let isExtreme = aggregation == .min || aggregation == .max
    guard values.allSatisfy({ $0.kind == (isExtreme ? values[0].kind : .number) }) else {
      throw PredicateFault.wrongType("\(aggregation) cannot be worked out from these values")
    }
    if isExtreme {
      let sign = aggregation == .min ? 1 : -1
      return values.min { ($0.value.ordering($1.value) ?? 0) * sign < 0 } ?? .null
    }
    let sum = values.reduce(StoredValue.integer(0)) { Arithmetic.add.apply($0, $1.value) }
    let count = StoredValue.decimal(Decimal(values.count))
    return Constant(aggregation == .sum ? sum : Arithmetic.divide.apply(sum, count), .number)
  }

  /// A date and a number are the same seconds since 2001.
  func cast(to kind: ValueKind) throws -> Term {
    if case .constant(let constant) = self, let result = constant.converted(to: kind) {
      return .constant(result)
    }
    let formula = try asFormula()
    guard formula.kind == .number || formula.kind == .date else {
      throw PredicateFault.wrongType("this cannot be cast to \(kind)")
    }
    return formula.map(to: kind) { $0 }.term
  }
}
