extension EntityDescription {
  /// Says how `model` differs from `stored`. Defaults and the order of declaration do not count.
  static func differences(stored: [Self], model: [Self]) -> [String] {
    guard stored != model else { return [] }
    let old = Dictionary(stored.map { ($0.name, $0) }) { first, _ in first }
    let new = Dictionary(model.map { ($0.name, $0) }) { first, _ in first }
    let renames = Self.renames(from: Set(old.keys), to: new.mapValues(\.formerNames))
    var lines = describe(
      old.mapValues { _ in .plain }, new.mapValues { _ in .plain }, renames: renames)
    for entity in model {
      guard var before = old[renames[entity.name] ?? entity.name] else { continue }
      before.name = entity.name
      let facts = before.facts
      lines += describe(
        facts, entity.facts, renames: Self.renames(from: Set(facts.keys), to: entity.formerFacts))
    }
    return lines
  }

  /// The old name of each thing whose name is new, and one of whose former names has gone.
  private static func renames(from old: Set<String>, to formerNames: [String: [String]])
    -> [String: String]
  {
    var renames: [String: String] = [:]
    for (name, formers) in formerNames where !old.contains(name) {
      renames[name] = formers.last { old.contains($0) && formerNames[$0] == nil }
    }
    return renames
  }

  private static func describe(
    _ old: [String: SchemaFact], _ new: [String: SchemaFact], renames: [String: String]
  ) -> [String] {
    let names = Set(old.keys).subtracting(renames.values).union(new.keys)
    return names.sorted().compactMap { name -> String? in
      let former = renames[name] ?? name
      guard let before = old[former] else { return "\(name) was added" }
      guard let after = new[name] else { return "\(name) was removed" }
      let changes = (former == name ? [] : ["was renamed to \(name)"]) + before.changes(to: after)
      return changes.isEmpty ? nil : "\(former) \(changes.joined(separator: ", and "))"
    }
  }

  /// The former names of each property, in the words of `facts`.
  private var formerFacts: [String: [String]] {
    var formers: [String: [String]] = [:]
    func add(_ property: String, _ formerNames: [String]) {
      formers["\(name).\(property)"] = formerNames.map { "\(name).\($0)" }
    }
    for attribute in attributes { add(attribute.name, attribute.formerNames) }
    for side in relationships { add(side.name, side.formerNames) }
    return formers
  }

  /// Each property, index and key, by the words that name it.
  private var facts: [String: SchemaFact] {
    var facts: [String: SchemaFact] = [:]
    for attribute in attributes { facts["\(name).\(attribute.name)"] = .attribute(attribute) }
    for side in relationships { facts["\(name).\(side.name)"] = .relationship(side) }
    for (kind, keys) in [("index", indexes), ("unique key", uniqueKeys)] {
      for key in keys { facts["\(name)'s \(kind) on \(key.joined(separator: ", "))"] = .plain }
    }
    return facts
  }
}
