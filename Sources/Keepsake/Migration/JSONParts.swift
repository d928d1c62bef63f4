import Foundation

/// The JSON of a Codable attribute, taken apart into the columns of the embedded value that replaces it.
///
/// A key belongs to the part of that name or former name. Decoding fails if a value has no part, or does
/// not fit it.
struct JSONParts: DecodableWithConfiguration {
  struct Target {
    let entity: EntityDescription
    let table: TableSchema

    /// The name of the embedded value.
    let name: String
  }

  /// A key that has no part, or whose value does not fit its part.
  struct Misfit: Error {
    let description: String
  }

  /// By column. A part that is left out is nil, or is to have its default.
  private(set) var values: [Int: StoredValue] = [:]

  init(from decoder: any Decoder, configuration target: Target) throws {
    guard try !decoder.singleValueContainer().decodeNil(),
      let presence = target.table.property(named: target.name)?.column
    else { return }
    values[presence] = .present
    let container = try decoder.container(keyedBy: JSON.Key.self)
    for key in container.allKeys where try !container.decodeNil(forKey: key) {
      guard let name = target.entity.currentName(of: "\(target.name).\(key.stringValue)"),
        let column = target.table.property(named: name)?.column
      else {
        throw Misfit(
          description:
            "\(target.entity.name).\(target.name) has no part for the key \(key.stringValue).")
      }
      let inner = try container.superDecoder(forKey: key)
      if target.table.embeddedValue(at: column) == nil {
        let type = target.table.columns[column].type
        guard let value = try? Self.value(from: inner, as: type), value.fits(type) else {
          throw Misfit(
            description:
              "\(target.entity.name).\(name) cannot hold what the key \(key.stringValue) has.")
        }
        values[column] = value
      } else {
        let part = Target(entity: target.entity, table: target.table, name: name)
        values.merge(try JSONParts(from: inner, configuration: part).values) { $1 }
      }
    }
  }

  private static func value(from decoder: any Decoder, as type: AttributeType) throws -> StoredValue
  {
    func read<Value: Decodable>(_: Value.Type) throws -> StoredValue {
      StoredValue(encoding: try decoder.singleValueContainer().decode(Value.self))
    }
    return switch type {
    case .bool: try read(Bool.self)
    case .int8, .int16, .int32, .int64, .uint8, .uint16, .uint32, .uint64: try read(Int64.self)
    case .float: try read(Float.self)
    case .double, .date: try read(Double.self)
    case .decimal: try read(Decimal.self)
    case .string: try read(String.self)
    case .data: try read(Data.self)
    case .uuid: try read(UUID.self)
    case .url: try read(URL.self)
    case .codable: try read(JSON.self)
    }
  }
}
