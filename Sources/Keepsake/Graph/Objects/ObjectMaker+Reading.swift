extension ObjectMaker {
  /// Returns the objects of a result. Use it only inside an operation.
  ///
  /// - Parameter note: Is given each row.
  @inlinable
  func objects(_ request: FetchRequest, noting note: ((Row) -> Void)? = nil) throws -> [Managed<T>]
  {
    var objects: [Managed<T>] = []
    let keepsRows = fields.keepsRows || note != nil
    // No row comes twice, so only the objects from before this call can be met again.
    let highest = graph.highestKnownID(fields)
    let sorter = note == nil ? try ValueSorter(request, fields, in: graph) : nil
    let far = try read(sorter?.unsorted ?? request, keepsRows: keepsRows) { id, cursor in
      let row = keepsRows ? try cursor.row() : Row(id: id, values: [])
      note?(row)
      objects.appendInBulk(
        try (id > highest ? nil : known(id) { keepsRows ? row : try cursor.row() })
          ?? newObject(for: row, value: keepsRows ? value(from: row) : value(id, at: cursor)))
    }
    try far?.drain { snapshot, row in
      let row = row ?? Row(id: snapshot.objectID.number, values: [])
      note?(row)
      let known =
        row.id > highest ? nil : try known(row.id) { keepsRows ? row : fields.row(of: snapshot) }
      objects.appendInBulk(known ?? newObject(for: row, value: snapshot.wrappedValue))
    }
    sorter?.sort(&objects) { Snapshot(objectID: $0.objectID, wrappedValue: $0.entityValue) }
    return objects
  }

  /// Returns the snapshots of a result. Use it only inside an operation.
  @inlinable
  func snapshots(_ request: FetchRequest) throws -> [Snapshot<T>] {
    var snapshots: [Snapshot<T>] = []
    let sorter = try ValueSorter(request, fields, in: graph)
    let far = try read(sorter?.unsorted ?? request, keepsRows: false) { id, cursor in
      snapshots.appendInBulk(
        Snapshot(objectID: ObjectID(number: id), wrappedValue: try value(id, at: cursor)))
    }
    far?.drain { snapshot, _ in snapshots.appendInBulk(snapshot) }
    sorter?.sort(&snapshots) { $0 }
    return snapshots
  }

  /// Passes a result to `body`. Of a long one, a second thread may deal with the last part instead,
  /// which is then returned.
  @inlinable
  func read(_ request: FetchRequest, keepsRows: Bool, _ body: (Int64, RowCursor) throws -> Void)
    throws -> FarEnd<T>?
  {
    var far: FarEnd<T>?
    let meeting = try graph.source().scanFromBothEnds(request, near: body) {
      if hasTransients { return nil }
      // Two threads that retain one object for each row would slow each other down.
      let (end, fields) = (FarEnd<T>(), fields.copy())
      far = end
      return { [prototype] id, cursor in
        var value = prototype
        if keepsRows {
          let row = try cursor.row()
          try fields.write(row, to: &value)
          end.rows.append(row)
        } else {
          try fields.write(cursor, to: &value)
        }
        end.append(Snapshot(objectID: ObjectID(number: id), wrappedValue: value))
      }
    }
    guard let meeting else { return nil }
    far?.remove(through: meeting)
    return far
  }
}

/// What a second thread has made from the far end of a result, last first.
// @unchecked: the second thread adds to it, and the first takes from it only after that has stopped.
@usableFromInline
final class FarEnd<T: Entity>: @unchecked Sendable {
  /// In chunks, so that growing moves nothing.
  // unchecked: none of the program's code can reach it.
  @usableFromInline @exclusivity(unchecked) var chunks: [[Snapshot<T>]] = []
  /// One for each snapshot, or none.
  @usableFromInline var rows: [Row] = []

  @inlinable
  init() {}

  @inlinable
  func append(_ snapshot: consuming Snapshot<T>) {
    if chunks.isEmpty || chunks[chunks.count - 1].count == 512 {
      chunks.append([])
      chunks[chunks.count - 1].reserveCapacity(512)
    }
    chunks[chunks.count - 1].append(snapshot)
  }

  /// Drops the rows up to this one, which the first thread has had.
  @usableFromInline
  func remove(through id: Int64) {
    while !chunks.isEmpty {
      while let snapshot = chunks[chunks.count - 1].popLast() {
        _ = rows.popLast()
        if snapshot.objectID.number == id { return }
      }
      chunks.removeLast()
    }
  }

  /// Hands everything over, in the result's order.
  @inlinable
  func drain(into body: (consuming Snapshot<T>, Row?) throws -> Void) rethrows {
    var rows = exchange(&rows, with: [])
    while var chunk = chunks.popLast() {
      while let snapshot = chunk.popLast() { try body(snapshot, rows.popLast()) }
    }
  }
}
