/// Identifies a stored property: by where a key path says that it lies and its type, or by name.
struct PropertyKey: Sendable {
  let root: Any.Type
  let valueType: Any.Type
  /// Nil for a computed property or one with observers.
  let offset: Int?
  // unsafe: it is only ever printed, and a key path is immutable.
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
    offset.flatMap { offset in fields.firstIndex { $0.matches(offset: offset, type: valueType) } }
  }
}

extension PropertyKey: Hashable {
  /// Whether the two find the same property, or else would fail to.
  static func == (lhs: Self, rhs: Self) -> Bool {
    lhs.root == rhs.root && lhs.valueType == rhs.valueType && lhs.offset == rhs.offset
      && lhs.givenName == rhs.givenName
  }

  func hash(into hasher: inout Hasher) { hasher.combine(offset) }
}
