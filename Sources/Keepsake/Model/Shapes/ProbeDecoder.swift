/// The decoder that a ``ShapeProbe`` gives to one type, which passes each request on to the probe.
final class ProbeDecoder: Decoder {
  var codingPath: [any CodingKey] { place.codingPath }
  let userInfo: [CodingUserInfoKey: Any] = [:]

  /// The number of cases if the type has asked which it is, as an enum does, or of lengths to try.
  private(set) var choiceCount = 0

  private let probe: ShapeProbe
  private let place: ShapeProbe.Place
  /// The one to answer with.
  private let choice: Int

  init(probe: ShapeProbe, place: ShapeProbe.Place, choice: Int = 0) {
    self.probe = probe
    self.place = place
    self.choice = choice
  }

  func container<Key: CodingKey>(keyedBy type: Key.Type) -> KeyedDecodingContainer<Key> {
    probe.note(place.path) { $0.kind = $0.kind ?? .object }
    for key in enumCases(of: type, hasValues: false) ?? [] {
      probe.note(place.path.fieldPath(key.stringValue))
    }
    return KeyedDecodingContainer(Keyed(decoder: self))
  }

  func unkeyedContainer() -> any UnkeyedDecodingContainer {
    probe.note(place.path, is: .array)
    if place.example == nil { choiceCount = 4 }
    return Unkeyed(probe: probe, place: place, count: place.example?.elements.count ?? choice + 1)
  }

  func singleValueContainer() -> any SingleValueDecodingContainer {
    var inner = place
    inner.mayInventText = false
    return Single(probe: probe, place: inner)
  }

  private struct Keyed<Key: CodingKey>: KeyedDecodingContainerProtocol {
    let decoder: ProbeDecoder
    var codingPath: [any CodingKey] { decoder.codingPath }
    private var probe: ShapeProbe { decoder.probe }

    /// Whether a decoder is likely to switch on it. The compiler's own keys have no raw values.
    private func tellsKind(_ key: Key) -> Bool {
      Key.self is any RawRepresentable.Type
        && ["type", "kind"].contains(where: key.stringValue.lowercased().hasSuffix)
    }

    var allKeys: [Key] {
      guard let keys = enumCases(of: Key.self, hasValues: true) else {
        return decoder.place.example?.members.keys.sorted().compactMap(Key.init) ?? []
      }
      decoder.choiceCount = keys.count
      return Array(keys.dropFirst(decoder.choice).prefix(1))
    }

    private func place(of key: Key) -> ShapeProbe.Place {
      let outer = decoder.place
      let name = key.stringValue
      var place = ShapeProbe.Place(
        path: outer.path.fieldPath(name), example: outer.example?.members[name],
        mayInventText: !tellsKind(key), codingPath: codingPath + [key])
      if let make = outer.makeDefault { place.makeDefault = { make()?.members[name]?.value } }
      return place
    }

    func contains(_ key: Key) -> Bool {
      probe.note(place(of: key).path) { $0.isOptional = true }
      return decoder.place.example.map { $0.members[key.stringValue] != nil } ?? true
    }

    func decodeNil(forKey key: Key) -> Bool { place(of: key).example == .null }

    func decode<T: Decodable>(_ type: T.Type, forKey key: Key) throws -> T {
      let place = place(of: key)
      if let value = try? probe.value(type, at: place) { return value }
      // A decoder of one's own may catch just these.
      let context = DecodingError.Context(codingPath: [], debugDescription: "")
      throw place.example == nil
        ? DecodingError.keyNotFound(key, context) : .typeMismatch(type, context)
    }

    func decodeIfPresent<T: Decodable>(_ type: T.Type, forKey key: Key) throws -> T? {
      (try? probe.value(T?.self, at: place(of: key))) ?? nil
    }

    func nestedContainer<Inner: CodingKey>(keyedBy type: Inner.Type, forKey key: Key)
      -> KeyedDecodingContainer<Inner>
    {
      var inner = place(of: key)
      if decoder.choiceCount > 0 {
        probe.note(inner.path) { $0.kind = .enumCase }
        // That an attribute starts with some associated values does not make them defaults.
        inner.makeDefault = nil
      }
      return ProbeDecoder(probe: probe, place: inner).container(keyedBy: type)
    }

    func nestedUnkeyedContainer(forKey key: Key) -> any UnkeyedDecodingContainer {
      ProbeDecoder(probe: probe, place: place(of: key)).unkeyedContainer()
    }

    func superDecoder() throws -> any Decoder { throw ShapeProbe.NoValue() }
    func superDecoder(forKey key: Key) -> any Decoder {
      ProbeDecoder(probe: probe, place: place(of: key))
    }
  }

  private struct Unkeyed: UnkeyedDecodingContainer {
    let probe: ShapeProbe
    let place: ShapeProbe.Place
    let count: Int?
    var currentIndex = 0

    var codingPath: [any CodingKey] { place.codingPath }
    var isAtEnd: Bool { currentIndex == count }

    private mutating func next() throws -> ShapeProbe.Place {
      guard !isAtEnd else { throw ShapeProbe.NoValue() }
      currentIndex += 1
      return ShapeProbe.Place(
        path: place.path.elementPath, example: place.example?.elements[currentIndex - 1],
        codingPath: codingPath)
    }

    mutating func decodeNil() -> Bool {
      guard !isAtEnd, place.example?.elements[currentIndex] == .null else { return false }
      currentIndex += 1
      return true
    }

    mutating func decode<T: Decodable>(_ type: T.Type) throws -> T {
      try probe.value(type, at: next())
    }

    mutating func nestedContainer<Inner: CodingKey>(keyedBy type: Inner.Type) throws
      -> KeyedDecodingContainer<Inner>
    {
      try superDecoder().container(keyedBy: type)
    }

    mutating func nestedUnkeyedContainer() throws -> any UnkeyedDecodingContainer {
      try superDecoder().unkeyedContainer()
    }

    mutating func superDecoder() throws -> any Decoder {
      ProbeDecoder(probe: probe, place: try next())
    }
  }

  private struct Single: SingleValueDecodingContainer {
    let probe: ShapeProbe
    let place: ShapeProbe.Place
    var codingPath: [any CodingKey] { place.codingPath }

    func decodeNil() -> Bool { place.example == .null }
    func decode<T: Decodable>(_ type: T.Type) throws -> T { try probe.value(type, at: place) }
  }
}
