import Keepsake

/// Objects or links that either side can write.
protocol Batch: Sendable {
  func write(to graph: ObjectGraph) throws
  func write(to baseline: isolated Baseline) throws
}

/// Objects for a new store, which must number them as the sample does.
struct NewObjects<T: Record>: Batch {
  private let snapshots: [Snapshot<T>]

  init(_ ids: IDRange<T>, _ make: (Int) -> T) {
    snapshots = (0..<ids.count).map { Snapshot(objectID: ids[$0], wrappedValue: make($0)) }
  }

  func write(to graph: ObjectGraph) throws {
    for snapshot in snapshots {
      let id = graph.insert(snapshot.wrappedValue).objectID
      guard id == snapshot.objectID else {
        throw Workload.Mismatch(description: "\(T.self) \(snapshot.objectID) was given ID \(id)")
      }
    }
  }

  func write(to baseline: isolated Baseline) throws {
    try baseline.run("INSERT INTO \(T.insertionClause)", forEach: snapshots) {
      try [$0.objectID] + $0.wrappedValue.columns
    }
  }
}

/// An edit of one object, or the insertion of one. The baseline may be given it more than once.
struct Change<T: Record>: Batch {
  private let id: ObjectID<T>?
  private var value: T

  init(editing id: ObjectID<T>, _ value: T, _ edit: (inout T) -> Void) {
    self.id = id
    self.value = value
    edit(&self.value)
  }

  init(inserting value: T) {
    id = nil
    self.value = value
  }

  func write(to graph: ObjectGraph) throws {
    if let id {
      try graph.existingObject(with: id).wrappedValue = value
    } else {
      graph.insert(value)
    }
  }

  func write(to baseline: isolated Baseline) throws {
    // As in Keepsake, a new object's ID is greater than any in the sample.
    let id = id ?? ObjectID(number: 1 << 30)
    try baseline.run("REPLACE INTO \(T.insertionClause)", forEach: [value]) {
      try [id] + $0.columns
    }
  }
}

extension [any Batch] {
  func write(to graph: ObjectGraph) throws {
    for batch in self { try batch.write(to: graph) }
  }

  func write(to baseline: isolated Baseline) throws {
    for batch in self { try batch.write(to: baseline) }
  }

  /// Writes the batches in a transaction of their own.
  func commit(to baseline: isolated Baseline) throws {
    try baseline.inTransaction { try write(to: baseline) }
  }
}
