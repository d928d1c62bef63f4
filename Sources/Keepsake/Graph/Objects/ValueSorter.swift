/// Sorts the structs of a whole result that no index has in order.
///
/// That is much quicker than having the store sort whole rows, and lets two threads read them.
@usableFromInline
struct ValueSorter {
  /// The same rows in an order that costs the store nothing.
  @usableFromInline let unsorted: FetchRequest
  private let request: FetchRequest
  private let fields: RowFields
  /// The column of each sort key, or nil for the ID.
  private let columns: [Int?]
  private var ids: [Int64] = []
  private var keys: [StoredValue] = []

  /// Returns nil if the sorting is best left to the store.
  @usableFromInline
  init?(_ request: FetchRequest, _ fields: RowFields, in graph: ObjectGraph) throws {
    guard request.limit == nil, request.offset == 0 else {
      return nil
    }
    let plan = IndexPlan(request)
    guard !plan.givesOrder, request.filter.isPlainConjunction else { return nil }
    let paths = request.order.compactMap(\.operand.ownPath)
    guard paths.count == request.order.count,
      paths.allSatisfy({ $0.column.map(fields.keepsStoredValue) ?? true }), try graph.readsDirectly
    else { return nil }
    let table = request.table
    let order = (plan.index.map { table.indexes[$0] } ?? []).map {
      SortKey(operand: table.operand($0))
    }
    unsorted = FetchRequest(table, where: request.filter, order: order)
    (self.request, self.fields, columns) = (request, fields, paths.map(\.column))
  }

  /// Sorts the elements that have been made from ``unsorted``. `T` must be the fields' entity.
  @inlinable
  consuming func sort<Element, T: Entity>(
    _ elements: inout [Element], snapshot: (Element) -> Snapshot<T>
  ) {
    guard elements.count > 1 else { return }
    reserveCapacity(elements.count)
    for element in elements {
      let snapshot = snapshot(element)
      // unsafe: the pointer lasts only for the call, and is to a struct of the fields' entity.
      withUnsafePointer(to: snapshot.wrappedValue) { add(snapshot.objectID.number, at: $0) }
    }
    elements.permute(to: sortedPlaces())
  }

  @usableFromInline
  mutating func reserveCapacity(_ count: Int) {
    ids.reserveCapacity(count)
    keys.reserveCapacity(count * columns.count)
  }

  @usableFromInline
  mutating func add(_ id: Int64, at base: UnsafeRawPointer) {
    ids.append(id)
    for place in columns.indices {
      let value = columns[place].map { fields.value($0, at: base) } ?? .integer(id)
      keys.append(request.order[place].comparedValue(value))
    }
  }

  @usableFromInline
  func sortedPlaces() -> [Int] { request.sortedPlaces(of: ids, keys: keys) }
}

extension Condition {
  /// Whether this only joins tests of the row's own columns with "and". For anything else, a store may
  /// have a better plan than an ``IndexPlan``, which asking for an order could spoil.
  fileprivate var isPlainConjunction: Bool {
    conjuncts.allSatisfy { if case .any = $0 { false } else { true } }
      && Footprint(self).reached.isEmpty
  }
}
