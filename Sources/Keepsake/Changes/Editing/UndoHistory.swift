/// The steps that a context can undo and redo. Each is the net effect of one operation.
struct UndoHistory {
  struct Step {
    let changes: [RowChange]
    /// The revision of the pending changes that the step produced.
    let revision: Int
  }

  enum Direction { case undo, redo }

  private(set) var undoSteps: [Step] = []
  private(set) var redoSteps: [Step] = []

  /// Records an operation, which may itself have been an undo or a redo.
  mutating func record(_ step: Step, madeBy direction: Direction?, limit: Int) {
    switch direction {
    case nil where step.changes.isEmpty: return
    case nil: redoSteps = []
    case .undo: undoSteps.removeLast()
    case .redo: redoSteps.removeLast()
    }
    if direction == .undo { redoSteps.append(step) } else { undoSteps.append(step) }
    undoSteps.removeFirst(max(undoSteps.count - limit, 0))
  }

  /// The rows that the steps now in force have deleted.
  var deletedRows: Set<RowKey> {
    Set(undoSteps.lazy.flatMap(\.changes).filter { $0.isDeletion }.map(\.key))
  }

  /// Forgets the operation that led from `earlier` to `revision`.
  mutating func withdraw(_ revision: Int, restoring earlier: UndoHistory) {
    guard let place = undoSteps.lastIndex(where: { $0.revision == revision }) else { return }
    if place == undoSteps.count - 1 { self = earlier } else { undoSteps.remove(at: place) }
  }
}
