/// Lets a program edit a value of which its type knows only a part.
extension ValueShape {
  /// Returns an edited value with all of the stored one that the type has passed over: keys, elements, and
  /// the cases for which it has a fallback.
  ///
  /// - Parameters:
  ///   - stored: The stored value.
  ///   - seen: That as the type gives it back.
  ///   - edited: What the program has made of it.
  ///   - path: Where the three are in the whole value.
  func keepingUnknownParts(
    of stored: JSON, seenAs seen: JSON, in edited: JSON, at path: String = ""
  )
    -> JSON
  {
    guard stored != seen else { return edited }
    if caseName(of: stored, at: path) != nil { return seen == edited ? stored : edited }
    switch (stored, seen, edited) {
    case (.object(let stored), .object(let seen), .object(var result)):
      for (key, value) in stored {
        switch (seen[key], result[key]) {
        case (let old?, let new?):
          result[key] = keepingUnknownParts(
            of: value, seenAs: old, in: new, at: self.path(of: key, in: path))
        case (nil, nil): result[key] = value
        default: break
        }
      }
      return .object(result)
    case (.array(let stored), .array(let seen), .array(let edited)):
      // A set comes back in another order each time.
      let known = Set(seen.flatMap(\.members.keys))
      let origins = seen.counterparts(in: stored.map { $0.keeping(known) })
      var result = zip(edited, edited.counterparts(in: seen)).map { element, place in
        guard let place, let origin = origins[place] else { return element }
        return keepingUnknownParts(
          of: stored[origin], seenAs: seen[place], in: element, at: home(of: path).elementPath)
      }
      guard stored.count > seen.count, parts[home(of: path)]?.kind != .set else {
        return .array(result)
      }
      for place in Set(stored.indices).subtracting(origins.compactMap { $0 }).sorted() {
        result.insert(stored[place], at: min(place, result.count))
      }
      return .array(result)
    default: return edited
    }
  }
}

extension JSON {
  fileprivate func keeping(_ keys: Set<String>) -> JSON {
    guard case .object(let members) = self else { return self }
    return .object(members.filter { keys.contains($0.key) })
  }
}
