/// What a graph keeps about each of its objects, whatever the entity.
struct ObjectTracking {
  enum State {
    /// The pending changes already hold all that was done to the object.
    case clean
    /// The object has been inserted since they were last brought up to date.
    case new
    /// The object has been set since then.
    case edited
  }

  enum Defect { case deleted, forgotten }

  /// What few objects need.
  final class Extras {
    /// The rows of the relationships that have been loaded, by relationship number.
    var related: [Int: LoadedRelationship] = [:]
    var signals: PropertySignals?
    /// While an object with Codable attributes is edited, the value that `values` are of.
    var cleanValue: (any Sendable)?
    /// Keeps the main graph hearing of commits for as long as the object lives.
    var watch: CommitWatch?
  }

  /// The object's values when it was last clean. They are kept while it is edited, and always where
  /// encoding them again would be slow.
  var values: [StoredValue]?
  var extras: Extras?
  /// While the object is edited, the place of its clean value in the graph's ``EditBatch``, or -1.
  var place: Int32 = -1
  var state = State.clean
  /// Why the object can no longer be changed, if so.
  var defect: Defect?
  /// Whether the object is known to show its row as this operation sees it. On the main graph, one
  /// whose row was read in an earlier operation may not.
  var isCurrent = false

  var signals: PropertySignals? { extras?.signals }

  mutating func makeExtras() -> Extras {
    let made = extras ?? Extras()
    extras = made
    return made
  }
}

/// An object of any entity. It is the base of ``Managed``, and has no API of its own.
public class AnyManaged {
  // An entity's properties are reached by name through a subclass, so these names are unusual.
  final let owningGraph: ObjectGraph
  @usableFromInline final let rowID: Int64
  /// Nil if the entity is not in the model, which the enclosing operation will report.
  final let rowFields: RowFields?
  // unchecked: it is plain data, and changing it calls nothing.
  @exclusivity(unchecked) final var tracking = ObjectTracking()
  @usableFromInline final let reportsAccess: Bool

  @usableFromInline
  init(graph: ObjectGraph, id: Int64, fields: RowFields?) {
    (owningGraph, rowID, rowFields, reportsAccess) = (graph, id, fields, graph.isMain)
  }

  final var rowTable: TableSchema? { rowFields?.table }

  /// The object's value as a row.
  var encodedRow: Row { Row(id: rowID, values: []) }

  /// The same, given the value that it had before it was edited, and the row of that.
  func encodedRow(editing earlier: any Sendable, of values: [StoredValue]) -> Row { encodedRow }

  /// One value of that row.
  func storedValue(_ column: Int) -> StoredValue { .null }

  /// Keeps the object's value as it is before an edit, and returns its place.
  func keepValue(in batch: EditBatch) -> Int32 { -1 }

  /// The change from the value that has been kept.
  func change(in batch: EditBatch) -> RowChange? { nil }

  /// The object's value.
  var erasedValue: (any Sendable)? { nil }

  /// The object's value, if it has properties that a row cannot carry.
  final var valueWithTransients: (any Sendable)? {
    rowFields?.hasTransients == true ? erasedValue : nil
  }

  /// Takes on some or all of a row's values.
  func overwrite(with row: Row, only columns: ColumnSet?) throws {}

  /// Takes on an earlier ``valueWithTransients``, or with nil the defaults.
  func restoreTransients(from value: (any Sendable)?) throws {}

  /// The object's row when it was last clean.
  final var cleanRow: Row {
    if tracking.place >= 0, let batch = rowTable.flatMap(owningGraph.editBatch) {
      return Row(id: rowID, values: batch.values(at: tracking.place))
    }
    return tracking.values.map { Row(id: rowID, values: $0) } ?? encodedRow
  }

  /// The object's row now, with what has not been edited taken from the clean one where that is quicker.
  final var editedRow: Row {
    guard tracking.state == .edited, let earlier = tracking.extras?.cleanValue,
      let values = tracking.values
    else { return encodedRow }
    return encodedRow(editing: earlier, of: values)
  }

  final func markClean(as row: Row) {
    tracking.place = -1
    (tracking.state, tracking.values) = (
      .clean, rowTable?.hasCodableColumns == true ? row.values : nil
    )
    tracking.extras?.cleanValue = nil
  }

  /// Returns whether the object may be changed.
  @usableFromInline
  final func beginEditing() -> Bool { tracking.state != .clean || owningGraph.willEdit(self) }

  @usableFromInline
  final func endEditing() {
    owningGraph.didEdit(self)
  }

  final func property(for key: PropertyKey) -> Property? {
    rowTable.flatMap(owningGraph.model.binding)?.property(for: key)
  }
}

/// Shared by the main graph's objects, so that nothing is watched once the last has gone.
final class CommitWatch {
  var subscription: AnyObject?
}
