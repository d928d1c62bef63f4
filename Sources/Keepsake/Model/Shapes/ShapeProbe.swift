import Foundation

/// Learns the shape of a type by letting it decode, and noting what it asks for.
///
/// A decoder goes on to its next field only once it has a value for the last. That comes from an example,
/// such as the attribute's default, or is a real case of an enum. Failing those it is made up, except for
/// text that a decoder is likely to parse or switch on, and so could trap on. What cannot be reached is known
/// by its key alone.
final class ShapeProbe {
  /// Where a value is asked for.
  struct Place {
    let path: String
    /// A real value, if there is one.
    var example: JSON?
    var makeDefault: (@Sendable () -> JSON?)?
    var mayInventText = false
    var codingPath: [any CodingKey] = []
  }

  /// A decoder has asked for a value that the probe does not have.
  struct NoValue: Error {}

  /// Types within one another can give a vast number of paths.
  private static let limits = (depth: 32, parts: 4_000)

  private var shape = ValueShape()
  /// The types that are being decoded, outermost first.
  private var open: [(type: any Decodable.Type, path: String)] = []
  /// A value of each type so far, for when one holds itself. Some of Foundation's take no made-up text.
  private var values: [ObjectIdentifier: Any] = [
    ObjectIdentifier(TimeZone.self): TimeZone.gmt,
    ObjectIdentifier(Calendar.self): Calendar(identifier: .gregorian),
  ]
  /// The types that were asked for within themselves before there was a value of them.
  private var awaited: Set<ObjectIdentifier> = []
  /// Whether the example is a stored value, which must lead the decoder just where it would.
  private let isFaithful: Bool

  /// Returns the shape of a type, given the default of the attribute that has it.
  static func shape(of type: any Decodable.Type, makeDefault: @escaping @Sendable () -> StoredValue)
    -> ValueShape
  {
    let probe = ShapeProbe(isFaithful: false)
    _ = try? probe.value(type, at: Place(path: "", makeDefault: { JSON(stored: makeDefault()) }))
    return probe.shape
  }

  /// Returns the shape as far as decoding one stored value shows it.
  static func shape(of type: any Decodable.Type, reading json: JSON) -> ValueShape {
    let probe = ShapeProbe(isFaithful: true)
    _ = try? probe.value(type, at: Place(path: "", example: json))
    return probe.shape
  }

  private init(isFaithful: Bool) {
    self.isFaithful = isFaithful
  }

  func note(_ path: String, _ edit: (inout ValueShape.Part) -> Void = { _ in }) {
    edit(&shape.parts[path, default: ValueShape.Part()])
  }

  func note(_ path: String, is kind: ValueShape.Kind) {
    note(path) { $0.kind = $0.kind == nil || $0.kind == kind ? kind : .mixed }
  }

  /// Notes the shape of a type, and returns a value of it.
  func value<T: Decodable>(_ type: T.Type, at place: Place) throws -> T {
    var place = place
    if place.path.isFieldPath, let make = place.makeDefault, make() != nil {
      shape.defaults[place.path] = make
    }
    if let defaulted = type as? any DefaultedValue.Type {
      place.makeDefault = { JSON(encoding: defaulted.init()) }
    }
    if !isFaithful { place.example = place.example ?? place.makeDefault?() }
    let made = explore(type, at: place)
    let key = place.codingPath.last?.stringValue ?? ""
    let real: T? = place.example.flatMap { try? $0.decoded(as: type, under: key) }
    guard let value = real ?? (isFaithful ? nil : made) else {
      throw NoValue()
    }
    return value
  }

  private func explore<T: Decodable>(_ type: T.Type, at place: Place) -> T? {
    note(place.path)
    guard open.count < Self.limits.depth, shape.parts.count < Self.limits.parts else { return nil }
    if let coding = valueCoding(for: type), coding.attributeType != .codable {
      return plainValue(coding, at: place)
    }
    if let container = type as? any ProbedContainer.Type {
      return container.explore(at: place, with: self) as? T
    }
    let id = ObjectIdentifier(type)
    if let outer = open.first(where: { $0.type == type }) {
      note(place.path) { ($0.kind, $0.sameAs) = (.object, outer.path) }
      if values[id] == nil { awaited.insert(id) }
      return values[id] as? T
    }
    open.append((type, place.path))
    defer { open.removeLast() }
    decodeEachChoice(of: type, at: place)
    if awaited.remove(id) != nil, values[id] != nil { decodeEachChoice(of: type, at: place) }
    return values[id] as? T
  }

  /// An enum with associated values is decoded once for each case, and a list for each of a few lengths.
  private func decodeEachChoice<T: Decodable>(of type: T.Type, at place: Place) {
    var choice = 0
    var decoder: ProbeDecoder
    repeat {
      decoder = ProbeDecoder(probe: self, place: place, choice: choice)
      let value = try? T(from: decoder)
      if let value, values[ObjectIdentifier(type)] == nil { values[ObjectIdentifier(type)] = value }
      choice += 1
    } while choice < decoder.choiceCount
  }

  /// Notes a type that is stored as a number or as text, or has such a raw value.
  private func plainValue<T: Decodable>(_ coding: any ValueCoding.Type, at place: Place) -> T? {
    let type = coding.attributeType
    let cases = coding.cases
    let part = ValueShape.Part(type, cases: cases)
    note(place.path, is: ValueShape.Kind(rawValue: type.rawValue))
    note(place.path) { if $0.kind == part.kind { ($0.cases, $0.names) = (part.cases, part.names) } }
    if let first = cases?.first { return StoredValue.decoder(for: T.self)(first.value) }
    guard type != .string || place.mayInventText else { return nil }
    // Where a number or a text is checked at all, 1 passes most often.
    let invented =
      type.isNumber || type == .string
      ? StoredValue(plainText: "1", as: type)
      : AttributeDescription(name: "", type: type).makeDefault()
    return invented.flatMap(StoredValue.decoder(for: T.self))
  }
}

extension ValueShape.Part {
  init(_ type: AttributeType, cases: [(value: StoredValue, name: String?)]?) {
    let sorted = cases?.map { (raw: $0.value.plainText(as: type), name: $0.name) }.sorted {
      $0.raw < $1.raw
    }
    let names = sorted?.compactMap(\.name)
    self.init(
      kind: ValueShape.Kind(rawValue: type.rawValue), cases: sorted?.map(\.raw),
      names: type.isNumber && names?.count == sorted?.count ? names : nil)
  }
}
