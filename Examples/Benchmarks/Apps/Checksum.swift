import Keepsake

/// A result of which only some parts are compared between the sides.
protocol PartlyCompared {
  var comparedParts: Any { get }
}

extension Snapshot: PartlyCompared {
  /// The ID is left out, since the sides number new objects differently.
  var comparedParts: Any { wrappedValue }
}

extension QueryResults: PartlyCompared {
  var comparedParts: Any { snapshots }
}

extension Annotated: PartlyCompared {
  var comparedParts: Any { (snapshot, values) }
}

/// A number that depends on every value in an answer and on their order, apart from a dictionary's.
///
/// Optionals, arrays and tuples are flattened, so `[(key: 1, values: (Int?, Int?))]` can match
/// `[(Int, Int, Int)]`. It is slow, and so is never timed.
func checksum(of answer: Any) -> Int {
  var hasher = Hasher()
  func add(_ value: Any) {
    let mirror = Mirror(reflecting: value)
    switch mirror.displayStyle {
    case .optional where mirror.children.isEmpty: hasher.combine("nil")
    case .optional, .collection, .tuple: for child in mirror.children { add(child.value) }
    case .dictionary: hasher.combine(mirror.children.sum { checksum(of: $0.value) })
    default:
      if let value = value as? any PartlyCompared {
        add(value.comparedParts)
      } else {
        hasher.combine(String(describing: value))
      }
    }
  }
  add(answer)
  return hasher.finalize()
}
