/// What a stored value holds that its type passes over: keys, elements, and the cases for which it has a
/// fallback. It lets a program edit a value of which it knows only a part.
struct UnknownParts {
  private let shape: ValueShape
  private let whole: (stored: JSON, seen: JSON)

  /// The elements that have an `id`, which may be moved from one list to another.
  private var identified: [JSON: [(stored: JSON, seen: JSON)]] = [:]

  /// - Parameters:
  ///   - stored: The stored value.
  ///   - seen: That as the type gives it back.
  ///   - shape: The shape of the type.
  init(of stored: JSON, seenAs seen: JSON, shape: ValueShape) {
    self.shape = shape
    whole = (stored, seen)
    let elements = Dictionary(grouping: seen.identifiedElements) { $0.members["id"] }
    for element in stored.identifiedElements {
      guard let id = element.members["id"], let seen = elements[id], seen.count == 1 else {
        continue
      }
      identified[id, default: []].append((element, seen[0]))
    }
  }

  /// Returns what the program has made of the value, with these parts put back.
  func added(to edited: JSON) -> JSON {
    merge(whole.stored, whole.seen, edited, at: "")
  }

  private func merge(_ stored: JSON, _ seen: JSON, _ edited: JSON, at path: String) -> JSON {
    if shape.caseName(of: stored, at: path) != nil { return seen == edited ? stored : edited }
    switch (stored, seen, edited) {
    case (.object(let stored), .object(let seen), .object(var result)):
      for (key, value) in stored {
        switch (seen[key], result[key]) {
        case (let old?, let new?):
          result[key] = merge(value, old, new, at: shape.path(of: key, in: path))
        case (nil, nil): result[key] = value
        default: break
        }
      }
      return .object(result)
    case (.array(let stored), .array(let seen), .array(let edited)):
      let home = shape.home(of: path)
      return switch shape.parts[home]?.kind {
      case .some(.dictionary): .array(mergeEntries(stored, seen, edited, at: home))
      case .some(.set): .array(mergeSets(stored, seen, edited, at: home.elementPath))
      case let kind:
        .array(mergeLists(stored, seen, edited, at: home.elementPath, isKnown: kind != nil))
      }
    default: return edited
    }
  }

  /// - Parameter isKnown: Whether it is known to be an array, and so to be read in order.
  private func mergeLists(
    _ stored: [JSON], _ seen: [JSON], _ edited: [JSON], at path: String, isKnown: Bool
  ) -> [JSON] {
    let origins =
      isKnown && stored.count == seen.count
      ? Array(seen.indices) : seen.origins(among: stored, isOrdered: true)
    var result = mergeElements(stored, seen, edited, origins: origins, isOrdered: true, at: path)
    guard stored.count > seen.count else { return result }
    for place in Set(stored.indices).subtracting(origins.compactMap { $0 }).sorted() {
      result.insert(stored[place], at: min(place, result.count))
    }
    return result
  }

  private func mergeSets(_ stored: [JSON], _ seen: [JSON], _ edited: [JSON], at path: String)
    -> [JSON]
  {
    let cases = stored.filter { shape.caseName(of: $0, at: path) != nil }
    guard cases.isEmpty else {
      // Any number of unknown cases are seen as one fallback.
      let fallbacks = Set(seen).subtracting(stored)
      return fallbacks.isSubset(of: edited)
        ? edited.filter { !fallbacks.contains($0) } + cases : edited
    }
    let origins = seen.origins(among: stored, isOrdered: false)
    return mergeElements(stored, seen, edited, origins: origins, isOrdered: false, at: path)
  }

  /// - Parameter origins: For each element that is seen, its place among the stored ones.
  private func mergeElements(
    _ stored: [JSON], _ seen: [JSON], _ edited: [JSON], origins: [Int?], isOrdered: Bool,
    at path: String
  ) -> [JSON] {
    zip(edited, edited.counterparts(in: seen, isOrdered: isOrdered)).map { element, place in
      if let place, let origin = origins[place] {
        return merge(stored[origin], seen[place], element, at: path)
      }
      guard let moved = element.members["id"].flatMap({ identified[$0] }), moved.count == 1,
        Set(moved[0].seen.members.keys) == Set(element.members.keys)
      else { return element }
      return merge(moved[0].stored, moved[0].seen, element, at: path)
    }
  }

  /// A dictionary whose keys are neither text nor integers is a list of keys and values in turn.
  private func mergeEntries(_ stored: [JSON], _ seen: [JSON], _ edited: [JSON], at path: String)
    -> [JSON]
  {
    let (stored, seen) = (stored.entries, seen.entries)
    let origins = seen.map(\.key).origins(among: stored.map(\.key), isOrdered: false)
    let places = Dictionary(zip(seen.map(\.key), 0...)) { first, _ in first }
    return edited.entries.flatMap { key, value in
      guard let place = places[key], let origin = origins[place] else { return [key, value] }
      return [
        merge(stored[origin].key, key, key, at: path.keyPath),
        merge(stored[origin].value, seen[place].value, value, at: path.elementPath),
      ]
    }
  }
}

extension [JSON] {
  /// For each element as a type has read it, its place among the stored ones.
  fileprivate func origins(among stored: [JSON], isOrdered: Bool) -> [Int?] {
    let known = Set(flatMap(\.members.keys))
    let visible = stored.map { element -> JSON in
      guard case .object(let members) = element else { return element }
      return .object(members.filter { known.contains($0.key) })
    }
    return counterparts(in: visible, isOrdered: isOrdered)
  }
}

extension JSON {
  fileprivate var identifiedElements: [JSON] {
    elements.filter { $0.members["id"] != nil }
      + (elements + members.values).flatMap(\.identifiedElements)
  }
}
