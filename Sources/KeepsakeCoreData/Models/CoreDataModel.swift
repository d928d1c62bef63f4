import Foundation
import Keepsake

/// One version of a Core Data model, converted.
///
/// ```swift
/// let model = try CoreDataModel(contentsOf: URL(filePath: "Shop.xcdatamodeld"))
/// for note in model.notes { print(note) }
/// let container = try await PersistentContainer.open(model: model.objectModel, store: .inMemory)
/// ```
public struct CoreDataModel: Sendable {
  /// The name of the model's folder, without its extension.
  public let name: String
  /// The name of the version, without its extension.
  public let version: String
  /// The model, for use with dynamic objects.
  public let objectModel: ObjectModel
  /// Everything that Keepsake keeps differently, or not at all.
  public let notes: [ConversionNote]

  let source: SourceModel
  let entities: [FlatEntity]

  /// Reads an `.xcdatamodeld` or an `.xcdatamodel`.
  ///
  /// - Parameters:
  ///   - url: The model's folder.
  ///   - version: The name of a version, or nil for the current one.
  /// - Throws: A ``CoreDataError``.
  public init(contentsOf url: URL, version: String? = nil) throws {
    self = try ModelBundle(url).model(version: version)
  }

  init(name: String, version: String, source: SourceModel) throws {
    let flattener = try ModelFlattener(source)
    self.name = name
    self.version = version
    self.source = source
    entities = flattener.entities
    notes = flattener.notes
    objectModel = try ObjectModel(entities: entities.map(\.description))
  }

  /// Returns the names of a model's versions, in natural order.
  public static func versions(at url: URL) throws -> [String] { try ModelBundle(url).versions }

  /// Returns the name of the entity that holds the objects of a Core Data entity.
  public func entityName(for coreDataEntity: String) -> String? {
    flatEntity(for: coreDataEntity)?.name
  }

  /// Returns the name that a stored property of a Core Data entity has here.
  ///
  /// Name a part of a composite by its key path, such as `address.city`.
  public func propertyName(for property: String, of coreDataEntity: String) -> String? {
    source.entitiesByName[coreDataEntity].flatMap {
      flatEntity(for: coreDataEntity)?.storedName(of: property, in: $0)
    }
  }

  /// Returns the attribute that tells a Core Data entity from the others of its inheritance tree.
  public func kindAttribute(for coreDataEntity: String) -> String? {
    flatEntity(for: coreDataEntity)?.kindAttribute
  }

  func flatEntity(for coreDataEntity: String) -> FlatEntity? {
    entities.first { $0.root.kinds.contains(coreDataEntity) }
  }
}
