/// An object of any entity. It is the base of ``Managed``, and has no API of its own.
public class AnyManaged {
  /// How an object's struct stands to its row.
  @usableFromInline
  enum State {
    /// The struct was read from these values, or they were made from it. If all its types are
    /// lossless, the struct alone is enough, and that makes a large fetch a third quicker.
    case clean([StoredValue]?)
    /// The object has no row yet.
    case inserted
    /// The struct has been set since it was clean, with these values. `earlier` is a copy from then.
    case edited([StoredValue]?, earlier: StructCopy)
  }

  enum Presence {
    case present
    /// This context has deleted the object, or taken back its insertion.
    case deleted
    /// Someone else has deleted it. An edit is then for the merge policy to settle.
    case deletedElsewhere
    /// The graph has forgotten it, or never knew it.
    case detached
  }

  // An entity's properties are reached by name through a subclass, so whatever the caller's module can
  // see has an unusual name.
  final let owningGraph: ObjectGraph
  @usableFromInline final let rowID: Int64

  /// Nil for an object that stands in for one that could not be had.
  final let rowFields: RowFields?

  // unchecked: these are only read or replaced whole, several times for each object that is fetched.
  @exclusivity(unchecked) final var state: State
  @exclusivity(unchecked) final var presence: Presence

  // It fills the room after the last two, which makes an object a word shorter.
  @usableFromInline final let reportsAccess: Bool

  /// The number of the last operation that read the object's row.
  @exclusivity(unchecked) final var lastReadIn = 0

  /// What only an object of the main graph needs, once it is observed or outlives an operation.
  @exclusivity(unchecked) final var held: HeldObject?

  @usableFromInline
  init(graph: ObjectGraph, id: Int64, fields: RowFields?, state: State) {
    owningGraph = graph
    rowID = id
    reportsAccess = graph.upkeep != nil
    rowFields = fields
    self.state = state
    presence = fields == nil ? .detached : .present
  }

  // `Managed` overrides what needs the entity's type.

  var erasedValue: any Sendable { () }
  func encodeValue() -> [StoredValue] { [] }
  func copyValue(into copies: StructCopies) -> StructCopy? { nil }
  func restoreValue(from copy: StructCopy) {}
  func restoreTransients(from value: (any Sendable)?) throws {}
  func overwrite(_ columns: ColumnSet, with row: Row) throws {}

  /// The row that the object shows, unless it has been set since the last flush.
  final var cleanRow: Row? {
    if case .clean(let values) = state {
      Row(id: rowID, values: values ?? encodeValue())
    } else {
      nil
    }
  }

  /// Makes a clean object show a row, or only some of its columns.
  final func show(_ row: Row, only columns: ColumnSet? = nil) throws {
    guard let shown = cleanRow, let table = rowFields?.table else {
      return assertionFailure("Rows change only after a flush.")
    }
    setPresence(.present)
    let changed = table.differences(shown, row, among: columns)
    guard !changed.isEmpty else { return }
    try overwrite(changed, with: row)
    state = .clean(columns == nil ? row.values : shown.patched(changed, from: row).values)
    signal(changed)
  }

  final func setPresence(_ new: Presence) {
    if (presence == .present) != (new == .present) { signal(ColumnSet()) }
    presence = new
  }

  /// Throws unless the object belongs to a graph and has not been deleted.
  final func check(belongsTo graph: ObjectGraph, mayBeDeleted: Bool = false) throws {
    guard let table = rowFields?.table else {
      throw ModelError("The entity", nil, "is not in the model", fix: "Add it to the model.")
    }
    guard owningGraph === graph, presence != .detached else {
      throw ObjectError(table, rowID, .wrongContext)
    }
    guard presence == .present || mayBeDeleted else { throw ObjectError(table, rowID, .deleted) }
  }

  /// Runs `change` on the struct, unless the object can no longer be changed.
  @usableFromInline
  final func editValue(_ change: () -> Void) {
    owningGraph.deferringFailure {
      try check(belongsTo: owningGraph, mayBeDeleted: presence == .deletedElsewhere)
      try owningGraph.operate { operation in
        operation.beginEditing(self)
        change()
        // The other side of a one-to-one relationship is read straight from its struct.
        if rowFields?.table.hasCoupledColumns == true { try operation.flush() }
      }
    }
  }

  final func property(for key: PropertyKey) -> Property? {
    rowFields.flatMap { owningGraph.model.binding(of: $0.table) }?.property(for: key)
  }
}
