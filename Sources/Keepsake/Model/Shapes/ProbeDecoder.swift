/// The decoder that a ``ShapeProbe`` gives to one type, which passes each request on to the probe.
final class ProbeDecoder: Decoder {
  let codingPath: [any CodingKey] = []
  let userInfo: [CodingUserInfoKey: Any] = [:]

  /// The number of cases, if the type has asked which it is, as an enum does.
  private(set) var choiceCount = 0

  private let probe: ShapeProbe
  private let place: ShapeProbe.Place
  /// The case to answer with.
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
    probe.note(place.path) { $0.kind = .array }
    return Unkeyed(probe: probe, place: place)
  }

  func singleValueContainer() -> any SingleValueDecodingContainer {
    var inner = place
    inner.mayInvent = false
    return Single(probe: probe, place: inner)
  }

  private struct Keyed<Key: CodingKey>: KeyedDecodingContainerProtocol {
    let decoder: ProbeDecoder
    let codingPath: [any CodingKey] = []
    private var probe: ShapeProbe { decoder.probe }

    /// The compiler's keys are an enum with no raw values.
    private var hasCompilersKeys: Bool {
      !(Key.self is any RawRepresentable.Type) && MemoryLayout<Key>.size <= 2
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
        mayInvent: hasCompilersKeys && !probe.isFaithful)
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

  /// It holds the example's elements. With none, it seems to hold one, so that the type names it.
  private struct Unkeyed: UnkeyedDecodingContainer {
    let probe: ShapeProbe
    let place: ShapeProbe.Place
    let codingPath: [any CodingKey] = []
    var currentIndex = 0

    var count: Int? { place.example?.elements.count }
    var isAtEnd: Bool { currentIndex >= count ?? 1 }

    private mutating func next() throws -> ShapeProbe.Place {
      guard !isAtEnd else { throw ShapeProbe.NoValue() }
      currentIndex += 1
      return ShapeProbe.Place(
        path: place.path.elementPath, example: place.example?.elements[currentIndex - 1])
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
    let codingPath: [any CodingKey] = []

    func decodeNil() -> Bool { place.example == .null }
    func decode<T: Decodable>(_ type: T.Type) throws -> T { try probe.value(type, at: place) }
  }
}
