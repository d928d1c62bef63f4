/// Remembers the models that have been made. Tests make the same one over and over, and that is half
/// the cost of a stack in memory.
enum ModelMemo {
  private static let known = Memo<[EntityDeclaration], ObjectModel>(capacity: 64)

  /// Returns a model of these types. Its hooks and checks may be those of an earlier call.
  static func model(of types: [any Entity.Type], make: () throws -> ObjectModel) throws
    -> ObjectModel
  {
    try known.value(for: types.map { EntityDeclaration($0) }, make: make)
  }
}

/// All that an entity type says about itself, apart from its layout, which cannot vary, and its
/// closures. Equal declarations give equal models.
private struct EntityDeclaration: Hashable, Sendable {
  private let type: ObjectIdentifier
  private let name: String
  private let rules: [RuleOutline]

  init<T: Entity>(_: T.Type) {
    type = ObjectIdentifier(T.self)
    name = T.entityName
    rules = T.rules.map(\.outline)
  }

  func hash(into hasher: inout Hasher) { hasher.combine(type) }
}

/// A rule without its closure.
private struct RuleOutline: Hashable, Sendable {
  enum Kind: Hashable {
    case index, unique, transient, keptInHistory, check, beforeSave
    case constraint(ValueConstraint)
    case renamed([String])
    case relationship(DeleteRule, isOrdered: Bool)
  }

  let kind: Kind
  let keys: [PropertyKey?]

  init(_ kind: Kind, _ keys: [PropertyKey?]) {
    self.kind = kind
    self.keys = keys
  }
}

extension Rule {
  fileprivate var outline: RuleOutline {
    switch kind {
    case .index(let keys): RuleOutline(.index, keys)
    case .unique(let keys): RuleOutline(.unique, keys)
    case .constraint(let key, let constraint): RuleOutline(.constraint(constraint), [key])
    case .transient(let key): RuleOutline(.transient, [key])
    case .renamed(let key, let names): RuleOutline(.renamed(names), [key])
    case .keptInHistory(let keys): RuleOutline(.keptInHistory, keys)
    case .relationship(let key, let inverse, let rule, let isOrdered):
      RuleOutline(.relationship(rule, isOrdered: isOrdered), [key, inverse])
    case .check(let key, _, _): RuleOutline(.check, [key])
    case .beforeSave: RuleOutline(.beforeSave, [])
    }
  }
}
