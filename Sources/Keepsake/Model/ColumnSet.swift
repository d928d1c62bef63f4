extension StoreAPI {
  /// A set of column numbers.
  public struct ColumnSet: Sendable, Hashable, Sequence {
    private var first64: UInt64 = 0
    /// The members from 64 up, in order. Few tables are that wide, and nil costs nothing to copy.
    private var wide: [Int]?

    private var rest: [Int] {
      get { wide ?? [] }
      set { wide = newValue.isEmpty ? nil : newValue }
    }

    /// Creates an empty set.
    public init() {}

    /// Creates a set of the given columns.
    public init(_ columns: some Sequence<Int>) {
      for column in columns { insert(column) }
    }

    /// Whether the set has no members.
    public var isEmpty: Bool { first64 == 0 && wide == nil }

    /// Whether `column` is a member.
    public func contains(_ column: Int) -> Bool {
      column < 64 ? first64 & (1 << UInt64(column)) != 0 : rest.contains(column)
    }

    mutating func insert(_ column: Int) {
      if column < 64 {
        first64 |= 1 << UInt64(column)
      } else if !rest.contains(column) {
        rest.insert(column, at: rest.partitioningIndex { $0 > column })
      }
    }

    mutating func remove(_ column: Int) {
      if column < 64 { first64 &= ~(1 << UInt64(column)) } else { rest.removeAll { $0 == column } }
    }

    func union(_ other: ColumnSet) -> ColumnSet {
      var result = self
      result.first64 |= other.first64
      for column in other.rest { result.insert(column) }
      return result
    }

    func subtracting(_ other: ColumnSet) -> ColumnSet {
      var result = self
      result.first64 &= ~other.first64
      for column in other.rest { result.remove(column) }
      return result
    }

    func intersects(_ other: ColumnSet) -> Bool {
      first64 & other.first64 != 0 || wide?.contains(where: other.contains) == true
    }

    /// Returns the members in rising order.
    public func makeIterator() -> Iterator { Iterator(bits: first64, rest: wide?.makeIterator()) }

    /// The members of a set, in rising order.
    public struct Iterator: IteratorProtocol {
      fileprivate var bits: UInt64
      fileprivate var rest: [Int].Iterator?

      /// Returns the next member.
      public mutating func next() -> Int? {
        guard bits != 0 else { return rest?.next() }
        defer { bits &= bits - 1 }
        return bits.trailingZeroBitCount
      }
    }
  }
}
