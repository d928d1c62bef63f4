extension Int {
  /// The sum with a number that is not negative, or else the greatest integer.
  func addingWithoutOverflow(_ other: Int) -> Int { Swift.min(self, .max - other) + other }
}
