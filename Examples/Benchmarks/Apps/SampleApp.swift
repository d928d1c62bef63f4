import Keepsake

/// An app's model and data, in the forms that both sides need.
protocol SampleApp: Sendable {
  var model: ObjectModel { get throws }

  /// The baseline's tables and indexes.
  var schema: String { get }

  /// Generates all the objects, in order of ID, and their links.
  func makeContents() -> [any Batch]

  /// A few edits such as a user leaves pending, which alter the answers of most reads.
  var unsavedChanges: [any Batch] { get }
}

/// The IDs of an entity's objects in a sample, by their numbers from zero.
///
/// A new store numbers its objects from 1 in order of insertion, whatever their entities. The
/// baseline uses the same IDs, so that links, group keys and ties agree.
struct IDRange<T: Entity> {
  let count: Int
  private let first: Int

  init(count: Int) {
    self.count = count
    first = 1
  }

  init<Other>(count: Int, after other: IDRange<Other>) {
    self.count = count
    first = other.first + other.count
  }

  subscript(number: Int) -> ObjectID<T> { ObjectID(number: Int64(first + number)) }
}
