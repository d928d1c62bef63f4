/// A context's pending changes to one table. A row with no edit is an insertion.
struct TableChanges: Sendable {
  let schema: TableSchema

  /// The last value of each object that has transient properties and has been set.
  var transients = SortedMap<Int64, any Sendable>()

  /// Who made the changes that child contexts have saved here, if the table has `beforeSave` rules.
  var authorships = SortedMap<Int64, Authorship>()

  // At most one is set. The payload of an enum could not be changed in place.
  private var packed: PackedChanges?
  private var ownTrees: ChangeTrees?

  init(_ schema: TableSchema) {
    self.schema = schema
  }

  /// The changes in the form that queries need.
  var trees: ChangeTrees { ownTrees ?? packed?.trees ?? ChangeTrees(schema) }

  /// The inserted and updated rows, as the context shows them.
  var rows: RowTable { trees.rows }
  var edits: SortedMap<Int64, Edit> { hasEdits ? trees.edits : SortedMap() }

  // What follows does not unpack the changes.

  var isEmpty: Bool { packed == nil && ownTrees?.isEmpty != false }

  /// Whether any stored row is changed.
  var hasEdits: Bool { packed?.hasEdits ?? (ownTrees?.edits.isEmpty == false) }

  /// The edits whose base may differ from the row beneath.
  var disputableEdits: SortedMap<Int64, Edit> { ownTrees?.edits ?? SortedMap() }

  /// The changes as they stand against the state beneath.
  var rowChanges: [RowChange] { packed?.list ?? ownTrees?.rowChanges ?? [] }

  /// From the least ID of an insertion to the greatest.
  var insertedSpan: ClosedRange<Int64>? {
    guard let list = packed?.list else { return ownTrees?.insertedSpan }
    guard let first = list.indices.first(where: { list[$0].isInsertion }),
      let last = list.indices.last(where: { list[$0].isInsertion })
    else { return nil }
    return list[first].id...list[last].id
  }

  /// Whether the row with this ID, if there is one beneath the context, is replaced or deleted.
  func hides(_ id: Int64) -> Bool { packed?[id] != nil || ownTrees?.hides(id) == true }

  /// The inserted or updated row with this ID.
  func row(_ id: Int64) -> Row? { packed?[id]?.new ?? ownTrees?.rows[id] }

  /// Whether the value that a row shows in a column comes from these changes.
  func sets(_ column: Int, of id: Int64) -> Bool {
    guard row(id) != nil else { return false }
    return edits[id].map { $0.base == nil || $0.changed.contains(column) } ?? true
  }

  /// Records the insertion of a row whose ID has never been used.
  mutating func insert(_ change: RowChange) {
    if !pack(change) { editTrees { $0.insert(change) } }
  }

  /// Does what ``ChangeTrees/record(_:base:cause:)`` does.
  mutating func record(_ change: RowChange, base: Row? = nil, cause: RowKey? = nil) {
    if base == nil && cause == nil && !change.isInsertion && pack(change) { return }
    editTrees { $0.record(change, base: base, cause: cause) }
  }

  /// Sets the edit of a row, or with nil drops whatever is pending for it.
  mutating func set(_ edit: Edit?, for id: Int64) {
    editTrees { $0.set(edit, for: id) }
  }

  /// Makes room for many more changes, if they can still go in a list.
  mutating func reserve(_ count: Int) {
    if isKnownUniquelyReferenced(&packed) { packed?.reserve(count) }
  }

  private mutating func pack(_ change: RowChange) -> Bool {
    if isKnownUniquelyReferenced(&packed) { return packed?.append(change) == true }
    guard packed == nil && ownTrees == nil else { return false }
    packed = PackedChanges(change)
    return true
  }

  private mutating func editTrees(_ body: (inout ChangeTrees) -> Void) {
    var trees = ownTrees.take() ?? trees
    packed = nil
    body(&trees)
    ownTrees = consume trees
  }
}
