/// Traces the failures of a save back to the values of bulk upserts. It is made only on failure.
struct UpsertPositions {
  private typealias Step = (change: RowChange, position: Int)

  private let changes: PendingChanges
  private let model: ObjectModel
  /// The steps that wrote each row, oldest first.
  private var writes: [RowKey: [Step]] = [:]
  /// The steps that gave each row a member or took one away, oldest first.
  private var relinks: [RowKey: [(step: Step, column: Int)]] = [:]

  /// - Parameter changes: As they were before any merge or `beforeSave` rule.
  private init(_ changes: PendingChanges, model: ObjectModel) {
    self.changes = changes
    self.model = model
    changes.upserts.visit { _, upsert in
      for (change, position) in zip(upsert.changes, upsert.positions) {
        writes[change.key, default: []].append((change, position))
        for column in change.table.linkColumns where change.touches(ColumnSet([column])) {
          for case let row? in [change.old, change.new] {
            guard let owner = change.table.target(of: column, in: row) else { continue }
            relinks[owner, default: []].append(((change, position), column))
          }
        }
      }
    }
  }

  /// Runs a part of the save of `changes`, and adds positions to the error that it throws.
  static func tracing<Result>(
    _ changes: PendingChanges, model: ObjectModel, _ body: () throws -> Result
  ) throws -> Result {
    do {
      return try body()
    } catch {
      throw changes.upserts.isEmpty ? error : Self(changes, model: model).adding(to: error)
    }
  }

  private func adding(to error: any Error) -> any Error {
    switch error {
    case let error as ObjectValidationError:
      return ObjectValidationError(failures: error.failures.map { adding(to: $0) })
    case let error as MergeConflictError:
      return MergeConflictError(
        conflicts: error.conflicts.map { conflict in
          var conflict = conflict
          conflict.upsertPosition = position(of: conflict.object, conflict.myProperties)
          return conflict
        })
    case var error as ObjectError:
      guard case .unreadable(let property) = error.reason else { return error }
      error.upsertPosition = position(of: error.object, [property])
      return error
    default: return error
    }
  }

  private func adding(to failure: ObjectValidationError.Failure) -> ObjectValidationError.Failure {
    var failure = failure
    failure.upsertPosition = position(of: failure.object, failure.properties)
    if case .notUnique(let other) = failure.reason {
      failure.otherUpsertPosition = position(of: other, failure.properties)
    }
    return failure
  }

  /// The last value that set one of the properties or, if none did, anything else in the object.
  private func position(of object: AnyObjectID, _ names: [String]) -> Int? {
    guard let table = model.table(named: object.entity) else { return nil }
    let key = table.key(object.number)
    let properties = names.compactMap(table.property(named:))
    if let number = properties.first?.relationship,
      let (holder, column) = table.relationships[number].ownerColumn,
      let relink = relinks[key]?.last(where: {
        $0.step.change.table.number == holder && $0.column == column
          && stands($0.step.change, in: ColumnSet([column]))
      })
    {
      return relink.step.position
    }
    let steps = writes[key] ?? []
    var columns = ColumnSet(properties.compactMap(\.column))
    if columns.isEmpty || !steps.contains(where: { $0.change.touches(columns) }) {
      columns = ColumnSet(Array(table.columns.indices))
    }
    return steps.last { stands($0.change, in: columns) }?.position
  }

  /// Whether a change set any of some columns to a value that has not been edited or undone since.
  private func stands(_ change: RowChange, in columns: ColumnSet) -> Bool {
    guard let row = change.new, let table = changes[change.table.number] else { return false }
    let set = change.isInsertion ? columns : ColumnSet(columns.filter(change.columns.contains))
    return !table.columns(set, stillAsIn: row).isEmpty
  }
}
