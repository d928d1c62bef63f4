import Keepsake

/// A part of a parsed format string, with its arguments filled in.
struct Syntax: Sendable {
  indirect enum Kind: Sendable {
    case all([Syntax])
    case any([Syntax])
    case not(Syntax)
    case comparison(Quantifier?, Syntax, Operation, Syntax)
    case value(Term)
    case list([Syntax])
    /// `SELF`, with which a key path also starts.
    case object
    /// The variable of an enclosing `SUBQUERY`.
    case variable(String)
    case property(of: Syntax, QueryStep)
    case aggregate(of: Syntax, Aggregation)
    case subquery(Syntax, variable: String, Syntax)
    case arithmetic(Syntax, Arithmetic, Syntax)
    case function(Arithmetic, name: String, Syntax)
    case cast(Syntax, to: ValueKind)
  }

  let kind: Kind
  let position: Int
  /// The most arithmetic operators and steps of key paths that lie one within another.
  let operatorDepth: Int

  init(_ kind: Kind, at position: Int) {
    self.kind = kind
    self.position = position
    let below = kind.parts.map(\.operatorDepth).max() ?? 0
    switch kind {
    case .property(let base, _) where base.isObject: operatorDepth = 0
    case .arithmetic, .property, .aggregate: operatorDepth = below + 1
    default: operatorDepth = below
    }
  }

  private var isObject: Bool { if case .object = kind { true } else { false } }

  /// Whether this is a condition, or a key path that may turn out to be a Boolean attribute.
  var mayBeCondition: Bool {
    switch kind {
    case .all, .any, .not, .comparison, .property: true
    default: false
    }
  }
}

extension Syntax.Kind {
  /// What this is made of, in the order in which it is written.
  var parts: [Syntax] {
    switch self {
    case .value, .object, .variable: []
    case .all(let parts), .any(let parts), .list(let parts): parts
    case .not(let part), .property(let part, _), .aggregate(let part, _), .function(_, _, let part),
      .cast(let part, _):
      [part]
    case .comparison(_, let a, _, let b), .subquery(let a, _, let b), .arithmetic(let a, _, let b):
      [a, b]
    }
  }
}

enum Quantifier: Sendable { case any, all }

typealias Aggregation = StoreAPI.Aggregate.Function

extension Aggregation {
  /// The aggregates by their names, as functions or after `@`.
  static let names: [String: Self] = [
    "count": .count, "min": .minimum, "max": .maximum, "sum": .sum, "average": .average,
    "avg": .average,
  ]

  var addsUp: Bool { self == .sum || self == .average }
}

typealias Arithmetic = StoreAPI.Calculation.Function

extension Arithmetic {
  /// The operators that group from the left, with Swift's precedence: the highest binds first.
  static let operators: [String: (function: Self, precedence: Int)] = [
    "+": (.add, 1), "-": (.subtract, 1), "|": (.or, 1), "^": (.xor, 1), "*": (.multiply, 2),
    "/": (.divide, 2), "&": (.and, 2), "<<": (.shiftLeft, 3), ">>": (.shiftRight, 3),
  ]

  /// The functions of one value, by name.
  static let names: [String: Self] = [
    "lowercase": .lowercase, "uppercase": .uppercase, "length": .length, "abs": .magnitude,
  ]

  var sign: String {
    Self.operators.first { $1.function == self }?.key ?? (self == .power ? "**" : "modulus:by:")
  }
}

/// An operator between two values, with its options.
struct Operation: Sendable {
  enum Kind: Sendable, Equatable {
    case relation(StoreAPI.Comparison)
    case notEqual, between, isIn, contains, beginsWith, endsWith, like, matches
  }

  var kind: Kind
  var options: TextOptions = []

  func with(_ kind: Kind) -> Operation { Operation(kind: kind, options: options) }
}

extension Operation.Kind {
  /// The operators by each of their spellings, in upper case.
  static let spellings: [String: Self] = [
    "=": .relation(.equal), "==": .relation(.equal), "!=": .notEqual, "<>": .notEqual,
    "<": .relation(.less), "<=": .relation(.lessOrEqual), "=<": .relation(.lessOrEqual),
    ">": .relation(.greater), ">=": .relation(.greaterOrEqual), "=>": .relation(.greaterOrEqual),
    "BETWEEN": .between, "IN": .isIn, "CONTAINS": .contains, "BEGINSWITH": .beginsWith,
    "ENDSWITH": .endsWith, "LIKE": .like, "MATCHES": .matches,
  ]
}
