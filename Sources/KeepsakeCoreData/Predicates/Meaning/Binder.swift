import Keepsake

/// Looks up the names in a parsed format string, and turns it into a query's tree.
///
/// It keeps a stack of its own, since recursion would not fit the 512 KB of a thread on Apple's
/// platforms.
struct Binder {
  /// A part of the syntax whose own parts are being bound, one after another.
  private struct Frame {
    let syntax: Syntax
    /// Whether it stands where a condition must, rather than a value.
    let isCondition: Bool
    /// The member that each enclosing subquery's variable stands for.
    let variables: [String: Term]
    var waiting: ArraySlice<Syntax>
    var terms: [Term] = []
    var conditions: [QueryNode] = []

    init(_ syntax: Syntax, isCondition: Bool, variables: [String: Term]) {
      self.syntax = syntax
      self.isCondition = isCondition
      self.variables = variables
      waiting = syntax.kind.parts[...]
    }

    mutating func nextPart() throws -> Frame? {
      guard let part = waiting.popFirst() else { return nil }
      switch syntax.kind {
      case .all, .any, .not: return Frame(part, isCondition: true, variables: variables)
      case .subquery(_, let name, _) where waiting.isEmpty:
        var inner = variables
        inner[name] = try Binder.locating(syntax) { try terms[0].innermostMember() }
        return Frame(part, isCondition: true, variables: inner)
      default: return Frame(part, isCondition: false, variables: variables)
      }
    }
  }

  let root: QueryEntity

  func condition(_ syntax: Syntax) throws -> QueryNode {
    var frame = Frame(syntax, isCondition: true, variables: [:])
    var enclosing: [Frame] = []
    while true {
      if let part = try frame.nextPart() {
        enclosing.append(frame)
        frame = part
        continue
      }
      let done = frame
      guard let outer = enclosing.popLast() else { return try condition(done) }
      frame = outer
      if done.isCondition {
        frame.conditions.append(try condition(done))
      } else {
        frame.terms.append(try Self.locating(done.syntax) { try term(done) })
      }
    }
  }

  private func condition(_ frame: Frame) throws -> QueryNode {
    try Self.locating(frame.syntax) { try node(frame) }.checkingSize(at: frame.syntax.position)
  }

  private func node(_ frame: Frame) throws -> QueryNode {
    let terms = frame.terms
    switch frame.syntax.kind {
    case .all: return .all(frame.conditions)
    case .any: return .any(frame.conditions)
    case .not: return frame.conditions[0].negated
    case .comparison(let quantifier, _, let operation, _):
      return try quantifier.map { try operation.condition($0, terms[0], terms[1]) }
        ?? operation.condition(terms[0], terms[1])
    default:
      guard case .field(let field) = try term(frame), field.type == .bool else {
        throw PredicateFault.wrongType("this is not a Boolean attribute, so it needs a comparison")
      }
      return field.node
    }
  }

  private func term(_ frame: Frame) throws -> Term {
    let terms = frame.terms
    switch frame.syntax.kind {
    case .value(let term): return term
    case .list: return .list(terms, whole: nil)
    case .object: return .object(PropertyPath(startingAt: nil), of: root)
    case .variable(let name): return frame.variables[name] ?? .constant(.null)
    case .property(_, let step): return try terms[0].property(step)
    case .aggregate(_, let aggregation): return try terms[0].aggregate(aggregation)
    case .subquery: return terms[0].keepingMembers(thatPass: frame.conditions[0])
    case .arithmetic(_, let arithmetic, _):
      return try terms[0].mapValues { try $0.applying(arithmetic, terms[1]) }
    case .function(let function, let name, _):
      return try terms[0].mapValues { try $0.applying(function, named: name) }
    case .cast(_, let kind): return try terms[0].cast(to: kind)
    case .all, .any, .not, .comparison:
      return .field(Field(try condition(frame), .bool, name: "a condition"))
    }
  }

  private static func locating<Result>(_ syntax: Syntax, _ body: () throws -> Result) throws
    -> Result
  {
    do {
      return try body()
    } catch let fault as PredicateFault {
      throw PredicateTranslationError(fault.reason, at: syntax.position)
    }
  }
}

extension Term {
  /// What the variable of a subquery over this stands for: a member of the last to-many on its path.
  fileprivate func innermostMember() throws -> Term {
    guard case .members = self else {
      throw PredicateFault.unsupported("SUBQUERY over anything but a to-many relationship")
    }
    var member = self
    while case .members(let members) = member { member = members.each }
    return member
  }

  /// Adds a test to the last to-many on the path.
  fileprivate func keepingMembers(thatPass test: QueryNode) -> Term {
    guard case .members(var members) = self else { return self }
    if case .members = members.each {
      members.each = members.each.keepingMembers(thatPass: test)
    } else {
      members.filter = .all([members.filter, test])
    }
    return .members(members)
  }
}
