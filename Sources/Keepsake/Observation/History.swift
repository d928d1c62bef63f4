import Foundation

/// A place in a store's history. Keep it to ask later for what has happened since.
///
/// ```swift
/// var token = try await container.currentHistoryToken()
/// // Later, perhaps in another run:
/// for entry in try await container.history(since: token) {
///   print(entry.changes.deleted(Note.self))
///   token = entry.token
/// }
/// ```
public struct HistoryToken: Codable, Hashable, Comparable, Sendable {
  let log: UUID
  let sequence: Int64
  /// Random, and so tells this entry from one that took its number after a backup was restored.
  let mark: UInt32

  /// Orders the tokens of one store by time.
  public static func < (lhs: Self, rhs: Self) -> Bool { lhs.sequence < rhs.sequence }
}

/// One save or transaction in a store's history.
public struct HistoryEntry: Sendable {
  /// The place just after this entry.
  public let token: HistoryToken
  /// The author that the context or the transaction gave.
  public let author: String?
  /// When it was committed, by the writer's clock.
  public let date: Date
  /// What it changed.
  public let changes: ChangeSet
  /// By ID, then by attribute name.
  let kept: [Int64: [String: StoredValue]]

  /// Returns the last value of an attribute of an object that this entry deleted.
  ///
  /// - Returns: Nil unless the attribute has a `keptInHistory` rule and the object was deleted here.
  public func keptValue<T, Value>(_ attribute: KeyPath<T, Value>, of id: ObjectID<T>) -> Value? {
    guard changes.didDelete(id), let name = changes.propertyName(attribute),
      let values = kept[id.number], let stored = values[name]
    else { return nil }
    guard let binding = try? changes.model.binding(for: T.self), case let table = binding.table,
      let value = table.embeddedValue(at: table.property(named: name)?.column)
    else { return StoredValue.decoder(for: Value.self)(stored) }
    var row = binding.row(id.number, from: T())
    for outer in table.embeddedValues where outer.parts.contains(value.presence) {
      row.values[outer.presence] = .present
    }
    for column in value.all {
      row.values[column] = values[table.columns[column].name] ?? row.values[column]
    }
    return (try? binding.value(from: row)).map { $0[keyPath: attribute] }
  }
}

/// A request for history that cannot be answered in full.
public enum HistoryError: KeepsakeError, Equatable {
  /// The store keeps no history.
  case notEnabled
  /// Entries after the token have been pruned. Read everything afresh, and take a new token.
  case tokenExpired
  /// The token is from another store, or from a part of history that restoring a backup undid.
  case unknownToken

  /// The cause.
  public var description: String {
    switch self {
    case .notEnabled: "The store keeps no history. Open it with keepingHistory()."
    case .tokenExpired: "History after this token has been pruned."
    case .unknownToken: "This token is not from this store's history."
    }
  }
}
