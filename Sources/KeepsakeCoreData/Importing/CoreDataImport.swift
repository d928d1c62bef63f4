import Foundation
import Keepsake

/// The conversion of a Core Data SQLite store into a store of Keepsake's, and what it found.
///
/// ```swift
/// let result = try await CoreDataImport.run(
///   store: URL(filePath: "Old.sqlite"), model: URL(filePath: "Shop.xcdatamodeld"), to: .sqlite(url))
/// print(result.objectCounts)
/// ```
public struct CoreDataImport: Sendable {
  /// The version of the model that the source was made with. The new store has its `objectModel`.
  public let model: CoreDataModel
  /// What was left out of this store, or needs a look. The model has notes of its own.
  public internal(set) var notes: [ConversionNote]
  /// The number of objects of each Core Data entity, without its subentities.
  public internal(set) var objectCounts: [String: Int] = [:]
  /// The number of links of each relationship, by names such as `Book.author`.
  public internal(set) var linkCounts: [String: Int] = [:]
  let offsets: [String: Int64]

  /// Converts a store, with its log and its externally stored data.
  ///
  /// The source is read from a copy in the temporary folder, and must not be open meanwhile. The
  /// new store appears only once every object is valid and the counts agree with the source's.
  ///
  /// - Parameters:
  ///   - store: The Core Data store's `.sqlite` file.
  ///   - model: The `.xcdatamodeld` or `.xcdatamodel`.
  ///   - version: The version that the store was made with, or nil to find it.
  ///   - destination: A file store that does not exist yet.
  ///   - droppingBrokenLinks: Whether to leave out links to missing objects, rather than fail.
  ///   - progress: Receives rising fractions up to 1, on some other thread.
  /// - Returns: The version, the counts and the notes.
  /// - Throws: A ``CoreDataError``, or a `StoreError` if a file is missing, is in the way or cannot
  ///   be written.
  @discardableResult
  public static func run(
    store: URL, model: URL, version: String? = nil, to destination: StoreDescription,
    droppingBrokenLinks: Bool = false, progress: @escaping @Sendable (Double) -> Void = { _ in }
  ) async throws -> CoreDataImport {
    try await StoreBuilder.prepare(destination) {
      let bundle = try ModelBundle(model)
      var reached = 0.0
      func advance(to fraction: Double) {
        if fraction > reached { progress(fraction) }
        reached = max(reached, fraction)
      }
      do {
        let layouts = try SourceStore(store).bestLayouts(in: bundle, version: version)
        var result = try convert(layouts, to: destination, droppingBrokenLinks, advance)
        // A model need not mark any version as current.
        if let current = try? bundle.currentVersion(), current != result.model.version {
          let advice = "Generate structs from this one, or migrate the new store."
          result.notes.append(
            ConversionNote(
              result.model.version, "is not the current version, \(current). \(advice)"))
        }
        advance(to: 1)
        return result
      } catch let error as StoreError where [.notAStore, .damaged].contains(error.reason) {
        let cause = error.detail ?? "it is damaged"
        throw CoreDataError(.unreadableStore(cause), path: store.path)
      }
    }
  }

  /// Returns the ID that an object has in the new store, given its Core Data entity and primary key.
  ///
  /// The key is the number at the end of an object's URI, such as 12 in `x-coredata://…/Book/p12`.
  /// Whether there is such an object is not checked.
  public func objectID(entity: String, primaryKey: Int64) -> AnyObjectID? {
    guard let name = model.entityName(for: entity), let offset = offsets[name], primaryKey > 0,
      case (let number, false) = offset.addingReportingOverflow(primaryKey)
    else { return nil }
    return StoreBuilder.objectID(name, number)
  }

  /// Versions that have the same tables differ in their rules, so the first that the data obeys wins.
  private static func convert(
    _ layouts: (best: StoreLayout, ties: [StoreLayout]), to destination: StoreDescription,
    _ dropsBrokenLinks: Bool, _ progress: @escaping (Double) -> Void
  ) throws -> CoreDataImport {
    func attempt(_ layout: StoreLayout) throws -> CoreDataImport {
      let transfer = try StoreTransfer(
        layout, dropsBrokenLinks: dropsBrokenLinks, progress: progress)
      var result = CoreDataImport(model: layout.model, notes: [], offsets: [:])
      try StoreBuilder.create(destination, model: layout.model.objectModel) {
        result = try transfer.run($0)
      }
      let others = ([layouts.best] + layouts.ties).map(\.model.version)
        .filter { $0 != layout.model.version }.joined(separator: ", ")
      if !others.isEmpty {
        result.notes.append(
          ConversionNote(layout.model.version, "has the same tables as \(others)."))
      }
      if !layout.store.privateEntities.isEmpty {
        result.notes.append(
          ConversionNote("The store", "has history or CloudKit records, which are left out."))
      }
      return result
    }
    do {
      return try attempt(layouts.best)
    } catch let error as CoreDataError {
      guard case .invalidObjects = error.reason else { throw error }
      for layout in layouts.ties {
        do { return try attempt(layout) } catch is CoreDataError {}
      }
      throw error
    }
  }
}
