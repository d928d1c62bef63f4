import Foundation
import Keepsake

extension ObjectContext {
  /// Returns every object that the context shows, one on a line, in a form that is the same on
  /// every store and in every run.
  ///
  /// ```
  /// Camper#1 fullName="Ada" phoneNumber=nil reservations=[Reservation#1]
  /// ```
  ///
  /// Objects are numbered within their entity, in order of ID. Dates are in UTC, and sets are sorted.
  ///
  /// - Parameter omitted: Properties to leave out, such as random identifiers, each as `name` or
  ///   `Entity.name`.
  public nonisolated(nonsending) func dump(omitting omitted: Set<String> = []) async throws
    -> String
  {
    let records = try await perform { try $0.records() }
    let model = container.model
    var labels: [AnyObjectID: String] = [:]
    for group in Dictionary(grouping: records.map(\.id), by: \.entity).values {
      for (place, id) in group.enumerated() { labels[id] = "\(id.entity)#\(place + 1)" }
    }
    return records.map { record in
      let attributes = record.attributes.map { attribute, stored in
        guard let value = model.decode(stored, attribute: attribute.name, of: record.id.entity),
          Mirror(reflecting: value).hasUnstableJSON
        else { return (attribute.name, stored.dumped(as: attribute.type)) }
        return (attribute.name, Mirror.stableText(of: value))
      }
      let relationships = record.relationships.map { relationship, members in
        let list = members.compactMap { labels[$0] }.joined(separator: ", ")
        return (
          relationship.name, relationship.isToMany ? "[\(list)]" : list.isEmpty ? "nil" : list
        )
      }
      let shown = (attributes + relationships).filter { name, _ in
        !omitted.contains(name) && !omitted.contains("\(record.id.entity).\(name)")
      }
      return ([labels[record.id] ?? ""] + shown.map { "\($0)=\($1)" }).joined(separator: " ")
    }.joined(separator: "\n")
  }
}

extension PersistentContainer {
  /// Returns every saved object, in the form that `ObjectContext.dump(omitting:)` gives.
  public nonisolated(nonsending) func dump(omitting omitted: Set<String> = []) async throws
    -> String
  {
    try await newBackgroundContext().dump(omitting: omitted)
  }
}

extension StoredValue {
  fileprivate func dumped(as type: AttributeType) -> String {
    switch self {
    case .null: "nil"
    case .integer(let value): type == .bool ? String(value != 0) : String(value)
    case .real(let value) where type == .date && value.isFinite:
      Date(timeIntervalSinceReferenceDate: value)
        .formatted(Date.ISO8601FormatStyle(includingFractionalSeconds: value != value.rounded()))
    case .real(let value): type == .float ? String(Float(value)) : String(value)
    case .decimal(let value): value.description
    case .text(let value): value.debugDescription
    case .blob(let value):
      type == .codable ? String(decoding: value, as: UTF8.self) : "<\(value.base64EncodedString())>"
    case .uuid(let value): value.uuidString
    case .unstorable: "unstorable"
    }
  }
}
