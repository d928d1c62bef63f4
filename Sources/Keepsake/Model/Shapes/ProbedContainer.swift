/// A type that holds others and may hold none, so that it has a value even where they have not.
protocol ProbedContainer {
  /// Notes the type's shape, and makes up a value.
  static func explore(at place: ShapeProbe.Place, with probe: ShapeProbe) -> Self
}

extension ShapeProbe {
  /// Notes a collection, having tried each of its example's elements, and returns one.
  fileprivate func element<Element: Decodable>(
    of kind: ValueShape.Kind, at place: Place, examples: [JSON]
  ) -> Element? {
    note(place.path, is: kind)
    // Sets and dictionaries come in another order each time, and the shape must not.
    let examples = Set(examples).map { ($0.stored.plainText(as: .codable), $0) }.sorted {
      $0.0 < $1.0
    }
    var inner = Place(path: place.path.elementPath, codingPath: place.codingPath)
    return (examples.isEmpty ? [nil] : examples.map(\.1)).compactMap { example -> Element? in
      inner.example = example
      return try? value(Element.self, at: inner)
    }.first
  }
}

extension Optional: ProbedContainer where Wrapped: Decodable {
  static func explore(at place: ShapeProbe.Place, with probe: ShapeProbe) -> Self {
    var inner = place
    inner.example = place.example?.value
    _ = try? probe.value(Wrapped.self, at: inner)
    probe.note(place.path) { $0.isOptional = true }
    return nil
  }
}

extension Array: ProbedContainer where Element: Decodable {
  /// A decoder may take the first few without looking, as for coordinates.
  static func explore(at place: ShapeProbe.Place, with probe: ShapeProbe) -> Self {
    let element: Element? = probe.element(
      of: .array, at: place, examples: place.example?.elements ?? [])
    return element.map { Array(repeating: $0, count: 4) } ?? []
  }
}

extension Set: ProbedContainer where Element: Decodable {
  static func explore(at place: ShapeProbe.Place, with probe: ShapeProbe) -> Self {
    let _: Element? = probe.element(of: .set, at: place, examples: place.example?.elements ?? [])
    return []
  }
}

extension Dictionary: ProbedContainer where Key: Decodable, Value: Decodable {
  static func explore(at place: ShapeProbe.Place, with probe: ShapeProbe) -> Self {
    let entries = place.example?.elements.entries ?? []
    let values = entries.map(\.value) + (place.example?.members.map(\.value) ?? [])
    let _: Value? = probe.element(of: .dictionary, at: place, examples: values)
    _ = try? probe.value(
      Key.self, at: ShapeProbe.Place(path: place.path.keyPath, codingPath: place.codingPath))
    return [:]
  }
}
