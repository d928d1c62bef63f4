/// Whether a type certainly holds no class instance of the program's, through which a value could
/// change while its own bytes stay the same.
///
/// - Parameter sample: A value of the type, without which a struct's fields cannot be seen.
func hasValueSemantics<Value>(_ type: Value.Type, sample: Value?) -> Bool {
  if MemoryLayout<Value>.size < MemoryLayout<AnyObject>.size || type is any ValueCoding.Type {
    return true
  }
  if let container = type as? any StandardContainer.Type {
    return container.holdsOnlyValues(sample: sample)
  }
  guard let sample, Swift.type(of: sample as Any) == type, !(sample is any CustomReflectable) else {
    return false
  }
  func check<Field>(_ field: Field) -> Bool { hasValueSemantics(Field.self, sample: field) }
  let mirror = Mirror(reflecting: sample)
  // Without reflection metadata, a struct seems to have no fields.
  return mirror.displayStyle == .struct && !mirror.children.isEmpty
    && mirror.children.allSatisfy { check($0.value) }
}

private protocol StandardContainer {
  static func holdsOnlyValues(sample: Any?) -> Bool
}

extension Optional: StandardContainer {
  fileprivate static func holdsOnlyValues(sample: Any?) -> Bool {
    hasValueSemantics(Wrapped.self, sample: sample as? Wrapped)
  }
}

extension Array: StandardContainer {
  fileprivate static func holdsOnlyValues(sample: Any?) -> Bool {
    hasValueSemantics(Element.self, sample: (sample as? Self)?.first)
  }
}

extension Set: StandardContainer {
  fileprivate static func holdsOnlyValues(sample: Any?) -> Bool {
    hasValueSemantics(Element.self, sample: (sample as? Self)?.first)
  }
}

extension Dictionary: StandardContainer {
  fileprivate static func holdsOnlyValues(sample: Any?) -> Bool {
    let entry = (sample as? Self)?.first
    return hasValueSemantics(Key.self, sample: entry?.key)
      && hasValueSemantics(Value.self, sample: entry?.value)
  }
}
