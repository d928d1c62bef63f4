/// A type that holds others and may hold none, so that it has a value even where they have not.
protocol ProbedContainer {
  /// Notes the type's shape, and makes up a value.
  static func explore(at place: ShapeProbe.Place, with probe: ShapeProbe) -> Self
}

extension ShapeProbe {
  /// Notes a collection, having tried each of its example's elements, and returns one.
  fileprivate func element<Element: Decodable>(of kind: ValueShape.Kind, at place: Place)
    -> Element?
  {
    note(place.path, is: kind)
    let list = place.example?.elements ?? []
    var examples: [(key: String, value: JSON?)] =
      (kind == .dictionary ? list.entries.map(\.value) : list).map { ("0", $0) }
    examples += place.example?.members.map { ($0.key, $0.value) } ?? []
    if examples.isEmpty { examples = [("0", nil)] }
    // Sets and dictionaries come in another order each time, and the shape must not.
    return examples.map { ($0.key + ($0.value?.stored.plainText(as: .codable) ?? ""), $0) }
      .sorted { $0.0 < $1.0 }
      .compactMap { _, example in
        let keys = place.codingPath + [JSON.Key(stringValue: example.key)]
        return try? value(
          Element.self,
          at: Place(path: place.path.elementPath, example: example.value, codingPath: keys))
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
    let element: Element? = probe.element(of: .array, at: place)
    return element.map { Array(repeating: $0, count: 4) } ?? []
  }
}

extension Set: ProbedContainer where Element: Decodable {
  static func explore(at place: ShapeProbe.Place, with probe: ShapeProbe) -> Self {
    let _: Element? = probe.element(of: .set, at: place)
    return []
  }
}

extension Dictionary: ProbedContainer where Key: Decodable, Value: Decodable {
  static func explore(at place: ShapeProbe.Place, with probe: ShapeProbe) -> Self {
    let _: Value? = probe.element(of: .dictionary, at: place)
    _ = try? probe.value(
      Key.self, at: ShapeProbe.Place(path: place.path.keyPath, codingPath: place.codingPath))
    return [:]
  }
}
