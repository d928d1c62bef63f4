/// In the text, NULL stands for false; `IS NOT 1` makes negation exact.
extension SQLWriter {
  mutating func sql(_ condition: Condition) -> String {
    switch condition {
    case .all(let parts): return parts.isEmpty ? "1" : chain(parts[...], " AND ")
    case .any(let parts): return parts.isEmpty ? "0" : chain(parts[...], " OR ")
    case .not(.compare(let operand, .equal, .constant(.null))): return "\(sql(operand)) IS NOT NULL"
    case .not(let part):
      return part.opposite(ofPendingValuesToo: false).map { sql($0) } ?? "(\(sql(part))) IS NOT 1"
    case .compare(let a, .equal, .constant(let value)):
      return value.isNull ? "\(sql(a)) IS NULL" : "\(sql(a)) = \(bind(value))"
    case .compare(let a, .equal, let b): return "\(sql(a)) IS \(sql(b))"
    case .compare(let a, .less, let b): return "\(ordered(a)) < \(sql(b))"
    case .compare(let a, .lessOrEqual, let b): return "\(ordered(a)) <= \(sql(b))"
    case .compare(let a, .greater, let b): return "\(ordered(a)) > \(sql(b))"
    case .compare(let a, .greaterOrEqual, let b): return "\(ordered(a)) >= \(sql(b))"
    case .isIn(let operand, let values): return isIn(operand, values)
    case .test(let test, let a, let b):
      let required = a.constant == nil ? test.requiredText : nil
      return call(
        a, b, shortcut: required.map { .requires(Array($0.text.utf8), folding: $0.folding) }
      ) {
        Bool.encode(test.passes($0, $1))
      }
    case .exists(let members) where listed.contains(members):
      return "\(sql(members.owner)) IN \(subquery(members, of: nil) { $1 })"
    // Without the plus, SQLite 3.51.0 to 3.53.0 make a join of it. Offsets and counts then go by
    // members, and planning twenty such joins never ends.
    case .exists(let members):
      return "+EXISTS " + subquery(members, of: sql(members.owner)) { _, _ in "1" }
    }
  }

  /// Joins conditions, in groups if there are many, since SQLite limits an expression's height.
  private mutating func chain(_ parts: ArraySlice<Condition>, _ joint: String) -> String {
    if parts.count == 1, let part = parts.first { return sql(part) }
    let size = (parts.count + Footprint.longestChain - 1) / Footprint.longestChain
    let groups = stride(from: parts.startIndex, to: parts.endIndex, by: size).map {
      chain(parts[$0..<min($0 + size, parts.endIndex)], joint)
    }
    return "(\(groups.joined(separator: joint)))"
  }

  private mutating func isIn(_ operand: Operand, _ values: Set<StoredValue>) -> String {
    guard let first = values.first else { return "0" }
    if let range = values.asRange {
      return
        "\(sql(operand)) BETWEEN \(bind(.integer(range.lowerBound))) AND \(bind(.integer(range.upperBound)))"
    }
    let length = SQLSchema.paddedLength(ofList: values.count)
    guard arguments.count + length <= 20_000 else {
      // Builds of SQLite allow as few as 32,766 parameters.
      return sql(.test(ValueTest { value, _ in values.contains(value) }, operand, .constant(.null)))
    }
    let value = sql(operand)
    arguments += values.map(Argument.value)
    arguments += repeatElement(.value(first), count: length - values.count)
    return "\(value) IN (\(SQLSchema.placeholders(length)))"
  }

  private mutating func ordered(_ operand: Operand) -> String { sql(operand) + operand.collation }
}

extension Set<StoredValue> {
  /// The integers that these are, if they are many and follow one another.
  fileprivate var asRange: ClosedRange<Int64>? {
    let integers = count < 16 ? [] : compactMap(\.integer)
    guard let least = integers.min(), let most = integers.max(), integers.count == count,
      most &- least == count - 1
    else { return nil }
    return least...most
  }
}
