import Foundation

extension StoreAPI {
  /// What a store records about itself.
  public struct StoredSchema: Codable, Hashable, Sendable {
    /// The entities that it holds.
    public internal(set) var entities: [EntityDescription]

    /// The names of the migration stages that the data has been through, or never needed.
    public internal(set) var stages: [String] = []

    var lineage: Lineage?
  }
}

extension StoredSchema {
  /// Whether the entities are the same, apart from what is inside their attributes' types.
  func differsOnlyWithinTypes(from other: StoredSchema) -> Bool {
    var plain = entities
    for entity in plain.indices {
      for place in plain[entity].attributes.indices { plain[entity].attributes[place].shape = nil }
    }
    return EntityDescription.differences(stored: plain, model: other.entities).isEmpty
  }

  /// Whether `isSo` holds for each attribute and the one of that name in another schema, if it has one.
  func allAttributes(
    against other: StoredSchema, _ isSo: (AttributeDescription, AttributeDescription?) -> Bool
  ) -> Bool {
    entities.allSatisfy { entity in
      let counterpart = other.entities.first { $0.name == entity.name }
      return entity.attributes.allSatisfy { isSo($0, counterpart?.attribute($0.name)) }
    }
  }

  /// Whether stacks that are open on an earlier record may go on, since what they write is still whole:
  /// only cases and optional fields have been added, or what was there has been recorded.
  func suitsStacks(on old: StoredSchema) -> Bool {
    stages == old.stages && differsOnlyWithinTypes(from: old)
      && allAttributes(against: old) { new, old in
        old?.shapeChanges(to: new).allSatisfy { $0.isAddition(to: ValueShape()) } ?? false
      }
  }

  init(json: Data, of file: String) throws {
    do {
      self = try JSONDecoder().decode(Self.self, from: json)
    } catch {
      throw StoreError(.damaged, path: file, detail: "its model cannot be read")
    }
  }

  func json(isPretty: Bool = false) throws -> Data {
    let encoder = JSONEncoder()
    encoder.outputFormatting = isPretty ? [.sortedKeys, .prettyPrinted] : .sortedKeys
    return try encoder.encode(self)
  }
}

extension ObjectModel {
  init(_ stored: StoredSchema, path: String?) throws {
    do {
      try self.init(entities: stored.entities)
    } catch let error as ModelError {
      throw StoreError(
        .damaged, path: path, detail: "in its model, \(error.entity) \(error.problem)")
    }
  }
}
