import Keepsake

/// One side of a comparison, with its names looked up in the model.
indirect enum Term: Sendable {
  case constant(Constant)
  case field(Field)
  /// Several values and, if they came as one argument, that as a Codable attribute would keep it.
  case list([Term], whole: Constant?)
  case range(lower: Term?, upper: Term?, includesUpper: Bool)
  case members(MemberValues)

  static func integer(_ value: Int) -> Term { .constant(Constant(.integer(Int64(value)), .number)) }

  var constant: Constant? { if case .constant(let value) = self { value } else { nil } }

  /// The term as a value in a query. Throws unless it is a single one.
  func single() throws(PredicateFault) -> Field {
    switch self {
    case .constant(let constant), .list(_, let constant?):
      return Field(
        QueryNode(.constant(constant.value)), constant.value.numberType, kind: constant.kind)
    case .field(let field): return field
    case .list, .range: throw .wrongType("a list or a range can only be used with IN or BETWEEN")
    case .members(let members):
      throw .wrongType("\(members.name) is a to-many relationship; use ANY, ALL, NONE or @count")
    }
  }
}

/// The reason for a ``PredicateTranslationError``, on its way to the code that knows the position.
struct PredicateFault: Error {
  let reason: PredicateTranslationError.Reason

  static func wrongType(_ why: String) -> Self { Self(reason: .wrongType(why)) }
  static func unsupported(_ form: String) -> Self { Self(reason: .unsupported(form)) }
}

/// A value that a store can work out: an attribute, an object, an aggregate or a calculation.
struct Field: Sendable {
  let node: QueryNode
  let type: AttributeType
  let kind: ValueKind
  /// What to call it in a message.
  let name: String
  /// For an object or an embedded value, the way to it and its entity.
  var object: (path: PropertyPath, entity: QueryEntity)?

  init(_ node: QueryNode, _ type: AttributeType, kind: ValueKind? = nil, name: String = "the value")
  {
    self.node = node
    self.type = type
    self.kind = kind ?? ValueKind(type)
    self.name = name
  }
}

/// A value for each member of a to-many relationship that passes a filter.
struct MemberValues: Sendable {
  let path: PropertyPath
  let scope: QueryScope
  let name: String
  var filter = QueryNode.all([])
  var each: Term

  func exists(_ test: QueryNode) -> QueryNode {
    QueryNode(.exists(path, scope, .all([filter, test])))
  }

  func map(_ transform: (Term) throws -> Term) rethrows -> MemberValues {
    var result = self
    result.each = try transform(each)
    return result
  }
}

/// The classes of value within which any two can be compared.
enum ValueKind: Sendable, Equatable, CustomStringConvertible {
  case null, number, text, date, uuid, data, codable
  case object(String)

  init(_ type: AttributeType) {
    let others: [AttributeType: ValueKind] = [
      .string: .text, .url: .text, .date: .date, .uuid: .uuid, .data: .data, .codable: .codable,
    ]
    self = others[type] ?? .number
  }

  init(of value: StoredValue) {
    switch value {
    case .null, .unstorable: self = .null
    case .integer, .real, .decimal: self = .number
    case .text: self = .text
    case .blob: self = .data
    case .uuid: self = .uuid
    }
  }

  var description: String {
    switch self {
    case .null: "nil"
    case .number: "a number"
    case .text: "text"
    case .date: "a date"
    case .uuid: "a UUID"
    case .data: "data"
    case .codable: "a Codable value"
    case .object(let entity): "an object of \(entity)"
    }
  }
}
