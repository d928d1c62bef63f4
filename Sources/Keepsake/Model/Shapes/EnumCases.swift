/// Lists the cases of an enum that has no associated values, whether or not it is `CaseIterable`.
///
/// Swift's ABI numbers such cases from 0, and gives `nil` the first number after them, and the `nil` of a
/// second optional the next. Only a type whose values are all the numbers below shows that pattern.
///
/// - Parameter hasValues: Whether the type is known to have any. One case takes no room, and so does none.
/// - Returns: Nil for any other kind of type.
func enumCases<T>(of type: T.Type, hasValues: Bool) -> [T]? {
  func all<Cases: CaseIterable>(_: Cases.Type) -> [T]? { Array(Cases.allCases) as? [T] }
  let size = MemoryLayout<T>.size
  func numbered<Tag: FixedWidthInteger & BitwiseCopyable>(by _: Tag.Type) -> [T]? {
    guard MemoryLayout<T??>.size == size else { return nil }
    // unsafe: the sizes are equal, and each number below the first nil is a case.
    let count = unsafeBitCast(T?.none, to: Tag.self)
    guard unsafeBitCast(T??.none, to: Tag.self) == count &+ 1 else { return nil }
    return (0..<Int(count)).map { unsafeBitCast(Tag($0), to: T.self) }
  }
  let cases: [T]? =
    switch size {
    // unsafe: a value of no size has no bits to get wrong.
    case 0: hasValues ? [unsafeBitCast((), to: T.self)] : nil
    case 1: numbered(by: UInt8.self)
    case 2: numbered(by: UInt16.self)
    default: nil
    }
  return cases ?? (type as? any CaseIterable.Type).flatMap { all($0) }
}
