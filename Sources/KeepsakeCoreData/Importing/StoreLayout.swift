import Keepsake

/// Where a store keeps each part of one version of a model, and how well the two agree.
struct StoreLayout {
  let model: CoreDataModel
  let store: SourceStore
  /// The `Z_ENT` of each Core Data entity.
  private(set) var numbers: [String: Int64] = [:]
  /// The table of each root entity. One that belongs to another configuration has none.
  private(set) var tables: [String: String] = [:]
  var columns: [ColumnRole: String] = [:]
  /// Where each to-many relationship has its links, by subject.
  var links: [String: LinkSource] = [:]
  var joinTables: Set<String> = []
  /// What rules this version out.
  var differences: [String] = []
  /// How many lesser signs there are that the store was made with another version.
  var doubts = 0
  var notes: [ConversionNote] = []

  init(_ model: CoreDataModel, in store: SourceStore) throws {
    self.model = model
    self.store = store
    matchEntities()
    guard differences.isEmpty else { return }
    for entity in model.entities { try matchColumns(of: entity) }
    try matchLinks()
    countDoubts()
  }

  /// The numbers of an entity and its descendants.
  func kinds(of entity: SourceEntity) -> Set<Int64> { Set(entity.kinds.compactMap { numbers[$0] }) }

  private mutating func matchEntities() {
    let entities = model.source.entities
    var unclaimed = store.entityNumbers
    for key in ["name", "elementID"] {
      for entity in entities where numbers[entity.name] == nil {
        numbers[entity.name] = entity.element[key].flatMap { unclaimed.removeValue(forKey: $0) }
      }
    }
    var missing = entities.filter { numbers[$0.name] == nil }
    // The table of entities can keep a name from several versions ago.
    if store.entityNames == Set(entities.map(\.name)), missing.count == unclaimed.count {
      for (entity, number) in zip(missing, unclaimed.values.sorted()) {
        numbers[entity.name] = number
      }
      missing = []
      unclaimed = [:]
    }
    let present = Set(entities.filter { numbers[$0.name] != nil }.map(\.root))
    let isConfiguration = model.source.element.all("configuration").contains { configuration in
      let members = configuration.all("memberEntity")
      return present == Set(members.compactMap { model.source.entitiesByName[$0.name]?.root })
    }
    if !isConfiguration { differences += missing.map { "The store has no entity \($0.name)." } }
    differences += unclaimed.keys.sorted().map { "The model has no entity \($0)." }
    var names = StoreNames()
    for root in entities where root.isRoot && numbers[root.name] != nil {
      let table = names.next("Z" + root.name.uppercased())
      if let columns = store.tables[table], columns["Z_PK"] != nil, columns["Z_ENT"] != nil {
        tables[root.name] = table
      } else {
        differences.append("The store has no table for \(root.name).")
      }
    }
  }

  private mutating func countDoubts() {
    let entities = model.source.entities
    if let names = store.entityNames { doubts += names.symmetricDifference(numbers.keys).count }
    let identifier = model.source.element["userDefinedModelVersionIdentifier"] ?? ""
    if !store.versionIdentifiers.contains(identifier) { doubts += 1 }
    var expected: Set<String> = []
    for entity in entities {
      let names =
        entity.element.all("fetchIndex").map(\.name)
        + entity.uniqueKeys.map { "UNIQUE_" + $0.joined(separator: "_") }
      expected.formUnion(names.map { "Z_\(entity.name)_\($0)".uppercased() })
    }
    let found = store.indexNames.filter { $0.hasPrefix("Z_") && !$0.hasSuffix("_INDEX") }
    doubts += expected.symmetricDifference(found).count
  }
}

/// Names tables or columns as Core Data does: a name that is taken gets the next free number.
struct StoreNames {
  private var taken: Set<String> = []

  mutating func next(_ base: String) -> String {
    var name = base
    var number = 0
    while !taken.insert(name).inserted {
      number += 1
      name = "\(base)\(number)"
    }
    return name
  }
}
