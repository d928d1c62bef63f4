extension Array {
  /// Reorders the elements, without copying any.
  ///
  /// - Parameter places: Each index once: that of the element to come first, then second, and so on.
  @inlinable
  mutating func permute(to places: [Int]) {
    precondition(places.count == count)
    // unsafe: each element is moved out once and back once, and nothing in between can fail.
    withUnsafeMutableBufferPointer { elements in
      let moved = UnsafeMutableBufferPointer<Element>.allocate(capacity: elements.count)
      defer { moved.deallocate() }
      for (index, place) in places.enumerated() {
        moved.initializeElement(at: index, to: elements.moveElement(from: place))
      }
      _ = elements.moveInitialize(fromContentsOf: moved)
    }
  }
}
