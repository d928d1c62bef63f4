/// Copies of one entity's structs, side by side in one allocation.
///
/// Copying a struct takes a fifth of the time of encoding it, and a third of the memory.
// @unchecked: a copy never changes once made, and only the operation that makes them adds more.
// unsafe: the first `count` places each hold a struct of the fields' entity.
final class StructCopies: @unchecked Sendable {
  let fields: RowFields
  private let capacity: Int32
  private let memory: UnsafeMutableRawPointer

  // unchecked: it is only ever counted up.
  @exclusivity(unchecked) private var count: Int32 = 0

  /// - Parameter last: The copies that these follow. Room grows, since most operations need little.
  init(_ fields: RowFields, after last: StructCopies?) {
    self.fields = fields
    capacity = min((last?.capacity ?? 1) * 2, 512)
    memory = .allocate(
      byteCount: fields.storage.stride * Int(capacity), alignment: fields.storage.alignment)
  }

  deinit {
    fields.storage.destroy(memory, Int(count))
    memory.deallocate()
  }

  var isFull: Bool { count == capacity }

  /// Copies a struct, which is passed with `&` to spare another copy.
  func add<T: Entity>(_ value: UnsafeMutablePointer<T>) -> StructCopy {
    precondition(!isFull)
    assert(T.self == fields.entityType)
    address(of: count).initializeMemory(as: T.self, from: value, count: 1)
    count += 1
    return StructCopy(copies: self, place: count - 1)
  }

  fileprivate func address(of place: Int32) -> UnsafeMutableRawPointer {
    memory + Int(place) * fields.storage.stride
  }
}

/// One of some ``StructCopies``.
@usableFromInline
struct StructCopy: Sendable {
  fileprivate let copies: StructCopies
  fileprivate let place: Int32

  var values: [StoredValue] { withAddress { copies.fields.values(at: $0) } }

  func value(_ column: Int) -> StoredValue { withAddress { copies.fields.value(column, at: $0) } }

  func value<T: Entity>(as type: T.Type) -> T {
    precondition(T.self == copies.fields.entityType)
    return withAddress { $0.assumingMemoryBound(to: T.self).pointee }
  }

  /// Does what ``RowFields/edit(_:from:to:)`` does, from this struct to a later one.
  func edit(_ row: Row, to later: StructCopy) -> (row: Row, columns: ColumnSet) {
    withAddress { earlier in later.withAddress { copies.fields.edit(row, from: earlier, at: $0) } }
  }

  /// The columns in which a later struct would be stored otherwise.
  func columns(differingIn later: StructCopy) -> ColumnSet {
    withAddress { earlier in later.withAddress { copies.fields.differences(earlier, $0) } }
  }

  private func withAddress<Value>(_ body: (UnsafeRawPointer) -> Value) -> Value {
    withExtendedLifetime(copies) { body(copies.address(of: place)) }
  }
}

/// What it takes to keep structs of one type in raw memory.
struct StructStorage: Sendable {
  let stride: Int
  let alignment: Int
  let destroy: @Sendable (UnsafeMutableRawPointer, _ count: Int) -> Void

  init<T: Entity>(_ type: T.Type) {
    stride = MemoryLayout<T>.stride
    alignment = MemoryLayout<T>.alignment
    destroy = { $0.assumingMemoryBound(to: T.self).deinitialize(count: $1) }
  }
}
