/// The contexts of a stack that have made changes, so that one can ask what the others hold.
final class EditingContexts: Sendable {
  /// By context number, a way to get its published changes.
  private let contexts = Locked<[Int: @Sendable () -> [PendingChanges]]>([:])

  func set(_ layers: (@Sendable () -> [PendingChanges])?, for context: Int) {
    contexts.withLock { $0[context] = layers }
  }

  /// Whether a row is an unsaved insertion of a context other than `known`.
  func haveInserted(_ row: RowKey, apartFrom known: [Int] = []) -> Bool {
    contexts.withLock { $0 }.contains { context, layers in
      !known.contains(context)
        && layers().contains { layer in
          layer[row.table].map { $0.rows.rows[row.id] != nil && $0.edits[row.id] == nil } ?? false
        }
    }
  }
}
