import Foundation
import Keepsake

extension ModelFlattener {
  static let compositeLimit = 16

  mutating func addAttribute(
    _ origin: PropertyOrigin, isTransient: Bool, to entity: inout FlatEntity
  ) throws {
    let element = origin.element
    attributeCount += 1
    guard attributeCount <= 50_000 else { throw element.fault("there are over 50000 attributes") }
    noteSettings(of: element, subject: origin.subject)
    let isTransient = isTransient || element.flag("transient")
    let typeName = element["attributeType"] ?? "Undefined"
    if typeName == "Composite" { return try addComposite(origin, isTransient, to: &entity) }
    guard let type = AttributeType(coreDataType: typeName) else {
      guard isTransient else {
        throw element.fault("\(origin.subject) has the type \(typeName), which cannot be stored")
      }
      return note(origin.subject, "is transient and has no type, so it is left out.")
    }
    var origin = origin
    origin.defaultValue = defaultValue(of: origin, type)
    // Objects of other kinds hold nil, which passes every constraint and clashes in no key.
    let isRoot = origin.entity.isRoot
    var description = AttributeDescription(
      name: "", type: type, isOptional: !(isRoot && origin.isRequired),
      constraints: isTransient ? [] : constraints(of: origin, type),
      defaultValue: isRoot ? origin.defaultValue : nil)
    noteAttribute(origin, isTransient: isTransient)

    let twin = entity.attributes.firstIndex { other in
      let first = other.origins[0]
      return first.path == origin.path && other.description.type == type
        && other.description.constraints == description.constraints
        && other.isTransient == isTransient && !isInUniqueKey(first) && !isInUniqueKey(origin)
    }
    if let twin { return entity.attributes[twin].origins.append(origin) }
    description.name = try claimName(for: origin, in: entity)
    entity.attributes.append(
      FlatAttribute(description: description, origins: [origin], isTransient: isTransient))
  }

  private func isInUniqueKey(_ origin: PropertyOrigin) -> Bool {
    origin.entity.kinds.contains { kind in
      source.entitiesByName[kind]?.uniqueKeys.joined().contains(origin.name) == true
    }
  }

  private mutating func addComposite(
    _ origin: PropertyOrigin, _ isTransient: Bool, to entity: inout FlatEntity
  ) throws {
    guard let composite = origin.element["composite"].flatMap({ source.composites[$0] }) else {
      throw origin.element.fault("\(origin.subject) is of a composite that is not in the model")
    }
    guard origin.path.count <= Self.compositeLimit else {
      throw origin.element.fault("composites are nested more than \(Self.compositeLimit) deep")
    }
    let parts = composite.all("attribute")
    if parts.isEmpty { note(origin.subject, "is an empty composite, so it is left out.") }
    for part in parts {
      let inner = PropertyOrigin(
        entity: origin.entity, element: part, path: origin.path + [part.name],
        isRequired: origin.isRequired && !part.flag("optional"))
      if !inner.isRequired && !part.flag("optional") {
        note(inner.subject, "is optional, since its composite is.")
      }
      try addAttribute(inner, isTransient: isTransient, to: &entity)
    }
  }

  private mutating func noteAttribute(_ origin: PropertyOrigin, isTransient: Bool) {
    let element = origin.element
    let subject = origin.subject
    if isTransient {
      return note(subject, "is transient: a generated struct has it, but dynamic objects do not.")
    }
    if element["attributeType"] == "Transformable" {
      let transformer = element["valueTransformerName"] ?? "its transformer"
      note(subject, "is transformable, and is kept as the data that \(transformer) made.")
    }
    if element.flag("derived") {
      let expression = element["derivationExpression"] ?? "nothing"
      note(subject, "is derived from \(expression). Its values are kept, but are not updated.")
    }
    if element.flag("allowsExternalBinaryDataStorage") {
      note(subject, "allows external storage, but is kept inside the store.")
    }
    if element.flag("preserveAfterDeletion") {
      note(subject, "is kept in history by a generated struct, but not by dynamic objects.")
    }
    if !origin.entity.isRoot && (origin.isRequired || origin.defaultValue != nil) {
      noteSubentityRule(origin)
    }
  }

  mutating func noteSubentityRule(_ origin: PropertyOrigin) {
    let rules =
      (origin.isRequired ? ["requires it"] : [])
      + (origin.defaultValue == nil ? [] : ["has its default"])
    note(
      origin.subject,
      "is optional, since other kinds lack it. Only a generated struct "
        + "\(rules.joined(separator: " and ")) for \(origin.entity.name).")
  }

  private mutating func defaultValue(of origin: PropertyOrigin, _ type: AttributeType)
    -> StoredValue?
  {
    if type == .string { return origin.element.attributes["defaultValueString"].map { .text($0) } }
    return value("default", of: origin, type)
  }

  /// Reads the setting `default`, `min` or `max`.
  private mutating func value(_ setting: String, of origin: PropertyOrigin, _ type: AttributeType)
    -> StoredValue?
  {
    let exact = type == .date ? origin.element["\(setting)DateTimeInterval"] : nil
    guard let text = exact ?? origin.element["\(setting)ValueString"] else { return nil }
    // A date's text is in its author's locale and time zone, which the model does not record.
    if type != .date || exact != nil, let value = StoredValue(modelText: text, type: type) {
      return value
    }
    note(origin.subject, "has the \(setting) value '\(text)', which does not fit and is left out.")
    return nil
  }

  private mutating func constraints(of origin: PropertyOrigin, _ type: AttributeType)
    -> [ValueConstraint]
  {
    var constraints: [ValueConstraint] = []
    let hasLength = type == .string || origin.element["attributeType"] == "Binary"
    // No text is a value of the type `data`, so a bound on a type with no order is noted.
    let boundType = hasLength ? .int64 : [.bool, .uuid, .url].contains(type) ? .data : type
    let lower = value("min", of: origin, boundType)
    let upper = value("max", of: origin, boundType)
    if let bounds = bounds(lower, upper, of: origin) {
      constraints.append(hasLength ? .length(bounds) : .range(bounds))
    }
    if let pattern = origin.element["regularExpressionString"] {
      let compiles = [pattern, "(?:\(pattern))"].allSatisfy {
        (try? NSRegularExpression(pattern: $0)) != nil
      }
      if type == .string && compiles {
        constraints.append(.pattern(pattern))
      } else {
        note(origin.subject, "has the pattern '\(pattern)', which cannot apply and is left out.")
      }
    }
    return constraints
  }

  mutating func bounds(_ lower: StoredValue?, _ upper: StoredValue?, of origin: PropertyOrigin)
    -> ValueBounds?
  {
    if let lower, let upper, lower.compare(upper) > 0 {
      note(origin.subject, "has a minimum above its maximum, so both are left out.")
      return nil
    }
    return lower == nil && upper == nil ? nil : ValueBounds(lower: lower, upper: upper)
  }
}
