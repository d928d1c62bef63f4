/// Names the memory of an array. Two live arrays that share theirs are equal, since a change would copy it.
struct ArrayStorage: Hashable {
  fileprivate let address: UInt
}

extension Array {
  var storage: ArrayStorage {
    // unsafe: the address is only compared, never followed.
    withUnsafeBufferPointer { ArrayStorage(address: UInt(bitPattern: $0.baseAddress)) }
  }
}
