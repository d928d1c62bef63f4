/// The path to an object or, after `??`, several paths of which each row takes one.
struct PathChoice: Sendable {
  /// The path for a row that takes no other.
  private(set) var last = PropertyPath()

  /// The first of these whose condition holds is taken.
  private var preferred: [(condition: QueryNode, path: PropertyPath)] = []

  init(_ path: PropertyPath = PropertyPath()) {
    last = path
  }

  /// Takes the first where a condition holds, and otherwise the second.
  init(_ first: PathChoice, where condition: QueryNode, else second: PathChoice) {
    last = second.last
    preferred = first.preferred.map { (.all([condition, $0.condition]), $0.path) }
    preferred.append((condition, first.last))
    preferred += second.preferred
  }

  func appending<Root>(_ keyPath: PartialKeyPath<Root>) -> PathChoice {
    var result = PathChoice(last.appending(keyPath))
    result.preferred = preferred.map { ($0.condition, $0.path.appending(keyPath)) }
    return result
  }

  /// What `make` gives for the path that a row takes.
  func node(_ make: (PropertyPath) -> QueryNode.Kind) -> QueryNode {
    preferred.reversed().reduce(QueryNode(make(last))) { otherwise, option in
      QueryNode(
        .calculation(.choose, [option.condition, QueryNode(make(option.path)), otherwise], nil))
    }
  }
}
