/// An ordered map whose copies share structure, so that editing a copy costs O(log n).
struct SortedMap<Key: Comparable, Value> {
  /// Boxed, so that copying the map, or anything that holds one, takes a single retain.
  // @unchecked: the tree is changed only through the one reference to the box.
  private final class Box: @unchecked Sendable {
    // unchecked: it is reached only through a map, whose own access is exclusive.
    @exclusivity(unchecked) var tree: BTree<Key, Value>

    init(_ tree: BTree<Key, Value>) {
      self.tree = tree
    }
  }

  private var box: Box?
  private(set) var count = 0

  var isEmpty: Bool { count == 0 }

  subscript(key: Key) -> Value? { count == 0 ? nil : box?.tree[key] }

  /// Stores `value`, and returns the one that it replaces.
  @discardableResult
  mutating func set(_ value: consuming Value, for key: Key) -> Value? {
    let old = ownBox().tree.set(value, for: key)
    if old == nil { count += 1 }
    return old
  }

  @discardableResult
  mutating func remove(_ key: Key) -> Value? {
    self[key] == nil ? nil : remove(present: key)
  }

  @discardableResult
  mutating func remove(present key: Key) -> Value {
    count -= 1
    return ownBox().tree.remove(key)
  }

  /// Visits a run of entries until `body` returns false, and tells whether it reached the end.
  ///
  /// `position` is negative for keys before the run, zero within it, and positive after it.
  @discardableResult
  func scan(reversed: Bool = false, position: (Key) -> Int, _ body: (Key, Value) throws -> Bool)
    rethrows -> Bool
  {
    try box?.tree.scan(reversed: reversed, position: position, body) ?? true
  }

  func visit(_ body: (Key, Value) throws -> Void) rethrows {
    try box?.tree.visit(body)
  }

  /// The keys whose entries differ in two maps, of which one is likely an edited copy of the other.
  func keys(differingIn other: Self, isSame: (Value, Value) -> Bool) -> [Key] {
    guard box !== other.box else { return [] }
    var keys: [Key] = []
    (box?.tree ?? BTree()).visitUnshared(with: other.box?.tree ?? BTree()) { key in
      if let mine = self[key], let theirs = other[key], isSame(mine, theirs) { return }
      keys.append(key)
    }
    return keys
  }

  private mutating func ownBox() -> Box {
    if isKnownUniquelyReferenced(&box), let box { return box }
    let own = Box(box?.tree ?? BTree())
    box = own
    return own
  }
}

extension SortedMap: Sendable where Key: Sendable, Value: Sendable {}
