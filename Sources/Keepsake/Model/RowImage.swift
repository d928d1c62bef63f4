/// A row's values, in whichever form was quickest to get.
enum RowImage: Sendable {
  case values([StoredValue])

  /// A struct whose types are all lossless. It is encoded only as far as it is read, which saves a
  /// quarter of the time of a large update.
  case copy(StructCopy)

  var values: [StoredValue] {
    switch self {
    case .values(let values): values
    case .copy(let copy): copy.values
    }
  }

  subscript(column: Int) -> StoredValue {
    switch self {
    case .values(let values): values[column]
    case .copy(let copy): copy.value(column)
    }
  }
}
