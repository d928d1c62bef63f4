/// Identifies a stored property: by where a key path says that it lies and its type, or by name.
struct PropertyKey: Sendable {
  let root: Any.Type
  let valueType: Any.Type
  /// Nil for a computed property or one with observers.
  let offset: Int?
  // unsafe: it is only ever printed and compared, and a key path is immutable.
  private nonisolated(unsafe) let keyPath: AnyKeyPath?
  /// Nil if the key was made from a key path.
  let givenName: String?

  init<Root>(_ keyPath: PartialKeyPath<Root>) {
    root = Root.self
    valueType = type(of: keyPath).valueType
    offset = MemoryLayout<Root>.offset(of: keyPath)
    self.keyPath = keyPath
    givenName = nil
  }

  init(name: String) {
    root = Never.self
    valueType = Never.self
    offset = nil
    keyPath = nil
    givenName = name
  }

  /// The property's name, as far as the runtime knows it, for an error message.
  var name: String {
    guard let keyPath else { return givenName ?? "" }
    let name = String(keyPath.debugDescription.drop { $0 != "." }.dropFirst())
    // Where it cannot find an accessor's symbol, the runtime gives an address, which helps nobody.
    return name.contains("<computed 0x") ? "<computed \(valueType)>" : name
  }

  func field(in fields: [StructField]) -> Int? {
    guard let offset else { return partWithinOptional(among: fields) }
    return fields.firstIndex { $0.matches(offset: offset, type: valueType) }
  }

  /// A key path such as `\.address?.city` has no offset, so it is known by the names in it.
  private func partWithinOptional(among fields: [StructField]) -> Int? {
    guard keyPath != nil, fields.contains(where: { $0.isOptional && $0.embeddedType != nil }),
      case let written = name, case let plain = written.filter({ $0 != "?" && $0 != "!" }),
      plain != written
    else { return nil }
    return fields.firstIndex {
      $0.name == plain && unwrappedType(of: $0.type) == unwrappedType(of: valueType)
    }
  }
}

extension PropertyKey: Hashable {
  /// Whether the two find the same property, or else would fail to.
  static func == (lhs: Self, rhs: Self) -> Bool {
    lhs.root == rhs.root && lhs.valueType == rhs.valueType && lhs.offset == rhs.offset
      && lhs.givenName == rhs.givenName && (lhs.offset != nil || lhs.keyPath == rhs.keyPath)
  }

  func hash(into hasher: inout Hasher) { hasher.combine(offset) }
}
