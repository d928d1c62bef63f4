/// A failure to find, read or change one object.
public struct ObjectError: KeepsakeError, Equatable {
  /// The kinds of failure.
  public enum Reason: Sendable, Equatable {
    /// No object has this ID.
    case notFound
    /// The object has been deleted.
    case deleted
    /// The object belongs to another context.
    case wrongContext
    /// The stored value of a property is not one that its Swift type can hold.
    case unreadable(property: String)
    /// A value is not of the type that the property has.
    case wrongType(property: String, expected: String)
    /// A position lies outside an ordered relationship.
    case positionOutOfRange(property: String)
    /// A relationship that keeps no order was asked to.
    case notOrdered(property: String)
    /// The object is not a member of the relationship.
    case notAMember(property: String)
    /// A closure that may only read tried to change the object.
    case readOnly
  }

  /// The object concerned.
  public let object: AnyObjectID
  /// What went wrong.
  public let reason: Reason
  /// If a value in a bulk upsert led to the failure, its position, counted from 0.
  public internal(set) var upsertPosition: Int?

  /// For a value that cannot be read, the key or the case at fault.
  private var misfit: String?

  init(_ table: TableSchema, _ id: Int64, _ reason: Reason) {
    object = table.objectID(id)
    self.reason = reason
  }

  init(unreadable column: Int, of row: Row, in table: TableSchema) {
    let schema = table.columns[column]
    self.init(table, row.id, .unreadable(property: schema.name))
    if column < row.values.count { misfit = schema.misfit(row.values[column]) }
  }

  /// The object and the cause.
  public var description: String { cause.prefixed(withUpsertPosition: upsertPosition) }

  private var cause: String {
    switch reason {
    case .notFound: "\(object) does not exist."
    case .deleted: "\(object) has been deleted."
    case .wrongContext: "\(object) belongs to another context. Pass its objectID instead."
    case .unreadable(let property):
      "The stored value of \(property) in \(object) does not fit the type that it is read as."
        + (misfit.map { " It \($0)." } ?? "")
    case .wrongType(let property, let expected):
      "\(property) of \(object) has the type \(expected), and was used with another."
    case .positionOutOfRange(let property): "\(property) of \(object) has no such position."
    case .notOrdered(let property):
      "\(property) of \(object) keeps no order. Declare it with ordered: true."
    case .notAMember(let property): "\(object) is not in \(property)."
    case .readOnly: "\(object) cannot be changed in a closure that is being observed."
    }
  }
}
