/// A B+ tree made of arrays, whose copy-on-write lets copies share structure.
///
/// The last leaf is kept apart, because object IDs mostly arrive in rising order, and then need no
/// search at all.
struct BTree<Key: Comparable, Value> {
  /// The tree, if there is more than the last leaf. An array of one is the cheapest box.
  private var root: [Node] = []
  private var tail = Node()
  /// The least key that the last leaf may hold, if there is a tree.
  private var tailStart: Key?

  private func isInTail(_ key: Key) -> Bool { tailStart.map { !(key < $0) } ?? true }

  subscript(key: Key) -> Value? {
    isInTail(key) ? tail.find(key) : root[0].find(key)
  }

  /// Stores `value`, and returns the one that it replaces.
  mutating func set(_ value: consuming Value, for key: Key) -> Value? {
    var old: Value?
    if isInTail(key) {
      if let (separator, sibling) = tail.set(value, for: key, old: &old) {
        if let tailStart { grow(by: root[0].append(tail, from: tailStart)) } else { root = [tail] }
        tail = sibling
        tailStart = separator
      }
    } else {
      grow(by: root[0].set(value, for: key, old: &old))
    }
    return old
  }

  private mutating func grow(by split: (separator: Key, sibling: Node)?) {
    if let split { root = [Node(keys: [split.separator], children: [root[0], split.sibling])] }
  }

  /// Removes a key that is present.
  mutating func remove(_ key: Key) -> Value {
    if isInTail(key) { return tail.remove(key) }
    let old = root[0].remove(key)
    while root[0].children.count == 1 { root = root[0].children }
    if root[0].values.isEmpty && root[0].children.isEmpty { (root, tailStart) = ([], nil) }
    return old
  }

  func scan(
    reversed: Bool = false, position: (Key) -> Int, _ body: (Key, Value) throws -> Bool
  ) rethrows -> Bool {
    if reversed, try !tail.scan(reversed: true, position: position, body) { return false }
    if !root.isEmpty, try !root[0].scan(reversed: reversed, position: position, body) {
      return false
    }
    return try reversed || tail.scan(reversed: false, position: position, body)
  }

  func visit(_ body: (Key, Value) throws -> Void) rethrows {
    if !root.isEmpty { try root[0].visit(body) }
    try tail.visit(body)
  }

  /// Passes the keys that either tree has outside the nodes that the two share, some of them twice.
  ///
  /// - Complexity: O(log n) for each change since one was copied from the other.
  func visitUnshared(with other: BTree, _ body: (Key) -> Void) {
    var sides = [root + [tail], other.root + [other.tail]]
    while true {
      let shared = Set(sides[0].map(\.storage)).intersection(sides[1].map(\.storage))
      sides = sides.map { $0.filter { !shared.contains($0.storage) } }
      guard sides.joined().contains(where: { !$0.children.isEmpty }) else { break }
      sides = sides.map { $0.flatMap { $0.children.isEmpty ? [$0] : $0.children } }
    }
    for leaf in sides.joined() { for key in leaf.keys { body(key) } }
  }

  /// A leaf has a value for each key. In a branch, `keys[i]` is the least key that
  /// `children[i + 1]` may hold.
  private struct Node {
    var keys: [Key] = []
    var values: [Value] = []
    var children: [Node] = []

    private static var capacity: Int { 32 }

    /// Any change to a node that is shared gives it other storage.
    var storage: ArrayStorage { children.isEmpty ? values.storage : children.storage }

    /// The number of keys that are at most `key`.
    private func rank(of key: Key) -> Int {
      if keys.isEmpty || !(key < keys[keys.count - 1]) { return keys.count }
      return keys.partitioningIndex { key < $0 }
    }

    func find(_ key: Key) -> Value? {
      let rank = rank(of: key)
      if !children.isEmpty { return children[rank].find(key) }
      return rank > 0 && keys[rank - 1] == key ? values[rank - 1] : nil
    }

    /// Returns the new right sibling and its least key if the node had to split.
    mutating func set(_ value: consuming Value, for key: Key, old: inout Value?) -> (Key, Node)? {
      let rank = rank(of: key)
      if !children.isEmpty {
        guard let (separator, sibling) = children[rank].set(value, for: key, old: &old) else {
          return nil
        }
        keys.insert(separator, at: rank)
        children.insert(sibling, at: rank + 1)
      } else if rank > 0 && keys[rank - 1] == key {
        old = values[rank - 1]
        values[rank - 1] = value
      } else if rank == keys.count {
        keys.append(key)
        values.append(value)
      } else {
        keys.insert(key, at: rank)
        values.insert(value, at: rank)
      }
      guard keys.count >= Self.capacity else { return nil }
      // Splitting at the end keeps nodes full when keys are appended.
      return split(at: rank == keys.count - 1 ? rank : keys.count / 2)
    }

    /// Adds a leaf after all others, and returns a new right sibling if there is no room for it.
    mutating func append(_ leaf: Node, from start: Key) -> (Key, Node)? {
      guard !children.isEmpty else { return (start, leaf) }
      guard let (separator, sibling) = children[children.count - 1].append(leaf, from: start) else {
        return nil
      }
      keys.append(separator)
      children.append(sibling)
      return keys.count < Self.capacity ? nil : split(at: keys.count - 1)
    }

    func visit(_ body: (Key, Value) throws -> Void) rethrows {
      for index in values.indices { try body(keys[index], values[index]) }
      for child in children { try child.visit(body) }
    }

    private mutating func split(at index: Int) -> (Key, Node) {
      let separator = keys[index]
      var sibling = Node()
      sibling.keys.reserveCapacity(Self.capacity)
      if children.isEmpty {
        sibling.values.reserveCapacity(Self.capacity)
        sibling.keys += keys[index...]
        sibling.values += values[index...]
        values.removeSubrange(index...)
      } else {
        sibling.keys += keys[(index + 1)...]
        sibling.children += children[(index + 1)...]
        children.removeSubrange((index + 1)...)
      }
      keys.removeSubrange(index...)
      return (separator, sibling)
    }

    /// Removes a key that is present. Nodes are dropped when empty, and never joined.
    mutating func remove(_ key: Key) -> Value {
      let rank = rank(of: key)
      if children.isEmpty {
        keys.remove(at: rank - 1)
        return values.remove(at: rank - 1)
      }
      let old = children[rank].remove(key)
      if children[rank].values.isEmpty && children[rank].children.isEmpty {
        children.remove(at: rank)
        if !keys.isEmpty { keys.remove(at: max(rank - 1, 0)) }
      }
      return old
    }

    func scan(
      reversed: Bool, position: (Key) -> Int, _ body: (Key, Value) throws -> Bool
    ) rethrows -> Bool {
      let start = keys.partitioningIndex { position($0) >= 0 }
      let end = max(start, keys.partitioningIndex { position($0) > 0 }) + (children.isEmpty ? 0 : 1)
      for step in 0..<(end - start) {
        let index = reversed ? end - 1 - step : start + step
        let goesOn =
          try children.isEmpty
          ? body(keys[index], values[index])
          : children[index].scan(reversed: reversed, position: position, body)
        if !goesOn { return false }
      }
      return true
    }
  }
}
