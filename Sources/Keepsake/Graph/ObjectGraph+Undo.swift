extension ObjectGraph {
  /// Whether there is a step to undo.
  public var canUndo: Bool { host.settings.isUndoEnabled && !undoHistory.undoSteps.isEmpty }

  /// Whether there is a step to redo.
  public var canRedo: Bool { host.settings.isUndoEnabled && !undoHistory.redoSteps.isEmpty }

  /// Runs edits on the main graph as one step: undone together, and dropped together if it throws.
  ///
  /// Inside `perform` or another group it is part of that step. If it throws there after making
  /// changes, the whole step fails, even if the error is caught.
  public func withUndoGroup<Result>(_ body: () throws -> Result) throws -> Result {
    try edit { _ in
      do {
        return try body()
      } catch {
        try operation?.flush()
        throw error
      }
    }
  }

  /// Reverses the last step by new pending edits, and returns false if there is none.
  ///
  /// Inside `perform` or a group there is none, since the step under way has not ended.
  @discardableResult
  public func undo() throws -> Bool { try canUndo && reverse(undoHistory.undoSteps, .undo) }

  /// Makes the last undone step again, and returns false if there is none.
  ///
  /// Inside `perform` or a group there is none, since the step under way has not ended.
  @discardableResult
  public func redo() throws -> Bool { try canRedo && reverse(undoHistory.redoSteps, .redo) }

  private func reverse(_ steps: [UndoHistory.Step], _ direction: UndoHistory.Direction) throws
    -> Bool
  {
    guard operation == nil, let step = steps.last else { return false }
    try edit { editor in
      try StepReversal(editor: editor, history: undoHistory).reverse(step.changes, direction)
      operation?.undoEffect = .reversesStep(direction)
    }
    return true
  }
}
