/// Values that a query asks for, and the means to turn them into a Swift value or a tuple.
struct Selection<Value>: Sendable {
  let nodes: [QueryNode]

  /// Gives the place of the value that does not fit its type, if one does not.
  private let decode: @Sendable ([StoredValue]) throws(Misfit) -> Value

  private struct Misfit: Error { let place: Int }

  /// Selects one value of each of some types.
  init<each Part>(_ nodes: [QueryNode], as types: repeat (each Part).Type)
  where Value == (repeat each Part) {
    self.nodes = nodes
    let decoders = (repeat Decoder<each Part>())
    decode = { values throws(Misfit) in
      var place = -1
      func next<Next>(_ decoder: Decoder<Next>) throws(Misfit) -> Next {
        place += 1
        guard let value = decoder.decode(values[place]) else { throw Misfit(place: place) }
        return value
      }
      return (repeat try next(each decoders))
    }
  }

  /// Selects one value.
  init(_ node: QueryNode) {
    nodes = [node]
    let decoder = Decoder<Value>()
    decode = { values throws(Misfit) in
      guard let value = decoder.decode(values[0]) ?? decoder.notANumber(for: values[0]) else {
        throw Misfit(place: 0)
      }
      return value
    }
  }

  func value(from stored: [StoredValue], of operands: [Operand]) throws -> Value {
    do {
      return try decode(stored)
    } catch {
      throw QueryError(.unreadable, at: operands[error.place].origin)
    }
  }
}

private struct Decoder<Value>: Sendable {
  let decode = StoredValue.decoder(for: Value.self)

  /// Null stands for a sum that is not a number, and a type that cannot be nil has to say so itself.
  func notANumber(for stored: StoredValue) -> Value? {
    func nan<Number: FloatingPoint>(_: Number.Type) -> Value? { Number.nan as? Value }
    guard stored.isNull, let type = Value.self as? any FloatingPoint.Type else { return nil }
    return nan(type)
  }
}

extension [QueryNode] {
  init<each Value>(values: repeat QueryValue<each Value>) {
    self.init()
    for value in repeat each values { append(value.node) }
  }

  init<T, each Value>(keyPaths: repeat KeyPath<T, each Value>) {
    self.init()
    for keyPath in repeat each keyPaths { append(QueryNode(keyPath)) }
  }
}

extension QueryNode {
  /// An attribute of the query's own object.
  init<T>(_ keyPath: PartialKeyPath<T>) {
    self.init(.path(PropertyPath().appending(keyPath)))
  }
}
