import Foundation

/// Learns the shape of a type by letting it decode, and noting what it asks for.
///
/// A decoder goes on to its next field only once it has a value for the last. That comes from an example,
/// such as the attribute's default, or is a real case of an enum. Failing those it is made up, but only
/// for a type that leaves its keys to the compiler: one with keys of its own may have a decoder of its
/// own, which could trap on nonsense. What cannot be reached is known by its key alone.
final class ShapeProbe {
  /// Where a value is asked for.
  struct Place {
    let path: String
    /// A real value, if there is one.
    var example: JSON?
    var makeDefault: (@Sendable () -> JSON?)?
    var mayInvent = false
  }

  /// A decoder has asked for a value that the probe does not have.
  struct NoValue: Error {}

  /// Types within one another can give a vast number of paths.
  private static let limits = (depth: 32, parts: 4_000)

  private var shape = ValueShape()
  /// The types that are being decoded, outermost first.
  private var open: [(type: any Decodable.Type, path: String)] = []
  /// Whether the example is a stored value, which must lead the decoder just where it would.
  let isFaithful: Bool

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
    guard let value = (try? place.example?.decoded(as: type)) ?? made else { throw NoValue() }
    return value
  }

  private func explore<T: Decodable>(_ type: T.Type, at place: Place) -> T? {
    note(place.path)
    guard open.count < Self.limits.depth, shape.parts.count < Self.limits.parts else { return nil }
    if let coding = valueCoding(for: type), coding.attributeType != .codable {
      return plainValue(coding, at: place)
    }
    if let container = type as? any ProbedContainer.Type {
      container.explore(at: place, with: self)
      return place.mayInvent ? container.empty as? T : nil
    }
    if let outer = open.first(where: { $0.type == type }) {
      note(place.path) { ($0.kind, $0.sameAs) = (.object, outer.path) }
      return nil
    }
    open.append((type, place.path))
    defer { open.removeLast() }
    // An enum with associated values is decoded once for each case.
    var made: T?
    var choice = 0
    var decoder: ProbeDecoder
    repeat {
      decoder = ProbeDecoder(probe: self, place: place, choice: choice)
      let value = try? T(from: decoder)
      made = made ?? value
      choice += 1
    } while choice < decoder.choiceCount
    return made
  }

  /// Notes a type that is stored as a number or as text, or has such a raw value.
  private func plainValue<T: Decodable>(_ coding: any ValueCoding.Type, at place: Place) -> T? {
    let type = coding.attributeType
    let cases = coding.cases
    note(place.path) { $0 = ValueShape.Part(type, cases: cases, isOptional: $0.isOptional) }
    if let first = cases?.first { return StoredValue.decoder(for: T.self)(first) }
    guard place.mayInvent else { return nil }
    // Where a number or a text is checked at all, 1 passes most often.
    let invented =
      type.isNumber || type == .string
      ? StoredValue(plainText: "1", as: type)
      : AttributeDescription(name: "", type: type).makeDefault()
    return invented.flatMap(StoredValue.decoder(for: T.self))
  }
}

extension ValueShape.Part {
  init(_ type: AttributeType, cases: [StoredValue]?, isOptional: Bool = false) {
    self.init(
      kind: ValueShape.Kind(rawValue: type.rawValue), isOptional: isOptional,
      cases: cases?.map { $0.plainText(as: type) }.sorted())
  }
}

/// A type that holds others and may hold none, so that it has a value even where they have not.
private protocol ProbedContainer {
  static var empty: Self { get }
  static func explore(at place: ShapeProbe.Place, with probe: ShapeProbe)
}

extension ShapeProbe {
  /// Notes a collection, having tried each of its example's elements.
  fileprivate func note<Element: Decodable>(
    _ kind: ValueShape.Kind, of _: Element.Type, at path: String, examples: [JSON]
  ) {
    note(path) { $0.kind = kind }
    for example in examples.isEmpty ? [nil] : examples.map(Optional.some) {
      _ = try? value(Element.self, at: Place(path: path.elementPath, example: example))
    }
  }
}

extension Optional: ProbedContainer where Wrapped: Decodable {
  fileprivate static var empty: Self { nil }

  fileprivate static func explore(at place: ShapeProbe.Place, with probe: ShapeProbe) {
    var inner = place
    inner.example = place.example?.value
    _ = try? probe.value(Wrapped.self, at: inner)
    probe.note(place.path) { $0.isOptional = true }
  }
}

extension Array: ProbedContainer where Element: Decodable {
  fileprivate static var empty: Self { [] }

  fileprivate static func explore(at place: ShapeProbe.Place, with probe: ShapeProbe) {
    probe.note(.array, of: Element.self, at: place.path, examples: place.example?.elements ?? [])
  }
}

extension Set: ProbedContainer where Element: Decodable {
  fileprivate static var empty: Self { [] }

  fileprivate static func explore(at place: ShapeProbe.Place, with probe: ShapeProbe) {
    probe.note(.set, of: Element.self, at: place.path, examples: place.example?.elements ?? [])
  }
}

extension Dictionary: ProbedContainer where Key: Decodable, Value: Decodable {
  fileprivate static var empty: Self { [:] }

  fileprivate static func explore(at place: ShapeProbe.Place, with probe: ShapeProbe) {
    // With keys other than text and integers, it is an array of keys and values in turn.
    let flat = place.example?.elements ?? []
    let values =
      Swift.stride(from: 1, to: flat.count, by: 2).map { flat[$0] }
      + (place.example?.members.map(\.value) ?? [])
    probe.note(.dictionary, of: Value.self, at: place.path, examples: values)
    _ = try? probe.value(Key.self, at: ShapeProbe.Place(path: place.path.keyPath))
  }
}
