/// Values that a query asks for, and the means to turn them into a Swift value or a tuple.
///
/// The caller's module specialises that, which makes it several times as quick.
@usableFromInline
struct Selection<Value>: Sendable {
  @usableFromInline let nodes: [QueryNode]

  /// Reads from a place in a list of values.
  @usableFromInline let value: @Sendable ([StoredValue], _ start: Int) throws -> Value

  /// Selects one value of each of some types.
  @inlinable
  init<each Part>(_ nodes: [QueryNode], as types: repeat (each Part).Type)
  where Value == (repeat each Part) {
    self.nodes = nodes
    let decoders = (repeat ValueDecoder<each Part>())
    value = { values, start in
      var place = start
      return (repeat try (each decoders).next(in: values, at: &place))
    }
  }

  /// Selects one value.
  @inlinable
  init(_ node: QueryNode) {
    nodes = [node]
    value = { [decoder = ValueDecoder<Value>()] values, start in
      var place = start
      return try decoder.next(in: values, at: &place)
    }
  }
}

@usableFromInline
struct ValueDecoder<Value>: Sendable {
  @usableFromInline let decode: @Sendable (StoredValue) -> Value?

  @usableFromInline
  init() {
    decode = StoredValue.decoder(for: Value.self)
  }

  // Inside a pack expansion, a call would not be specialised.
  @inlinable @inline(always)
  func next(in values: [StoredValue], at place: inout Int) throws -> Value {
    defer { place += 1 }
    return try decode(values[place]) ?? misfit(values[place], at: place)
  }

  /// Null stands for a sum that is not a number, and a type that cannot be nil has to say so itself.
  @usableFromInline
  func misfit(_ stored: StoredValue, at place: Int) throws -> Value {
    func nan<Number: FloatingPoint>(_: Number.Type) -> Value? { Number.nan as? Value }
    guard stored.isNull, let type = Value.self as? any FloatingPoint.Type, let value = nan(type)
    else {
      throw ValueRequest.Misfit(place: place, value: stored)
    }
    return value
  }
}

extension [QueryNode] {
  @usableFromInline
  init<each Value>(values: repeat QueryValue<each Value>) {
    self.init()
    for value in repeat each values { append(value.node) }
  }

  @usableFromInline
  init<T, each Value>(keyPaths: repeat KeyPath<T, each Value>) {
    self.init()
    for keyPath in repeat each keyPaths { append(QueryNode(keyPath)) }
  }
}

extension QueryNode {
  /// An attribute of the query's own object.
  @usableFromInline
  init<T>(_ keyPath: PartialKeyPath<T>) {
    self.init(.path(PropertyPath().appending(keyPath)))
  }
}
