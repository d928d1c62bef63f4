import Keepsake
import KeepsakeTesting

/// A way to apply a closure to a saved object and save the outcome.
enum EditRoute: CaseIterable {
  case wrappedValue, objectReadBeforeAFetch, id, transaction
  case snapshot, snapshotOfAnotherContext, snapshotOfAnObject, snapshotOfALiveQuery
  case snapshotMadeByHand, batchClosure, objectsInBatches
  case child, snapshotInAChild, grandchildToStore
  case mainGraph, mainContext, undoneAndRedone, afterARollback, afterAFailedClosure

  func edit<T>(
    _ id: ObjectID<T>, in container: PersistentContainer,
    _ edit: @escaping @Sendable (inout T) -> Void
  ) async throws {
    let context = container.newBackgroundContext()
    let editObject: @Sendable (ObjectGraph) throws -> Void = {
      edit(&(try $0.existingObject(with: id)).wrappedValue)
    }
    switch self {
    case .wrappedValue:
      try await context.perform(editObject)
    case .objectReadBeforeAFetch:
      try await context.perform { graph in
        let object = try graph.existingObject(with: id)
        edit(&object.wrappedValue)
        _ = try graph.fetch(T.all)
        object.wrappedValue = object.wrappedValue
      }
    case .id:
      try await context.update(id, edit)
    case .transaction:
      try await container.transaction(editObject)
    case .snapshot:
      try await context.update(context.existingObject(with: id), edit)
    case .snapshotOfAnotherContext:
      try await context.update(container.mainContext.fetch(T.all)[0], edit)
    case .snapshotOfAnObject:
      let snapshot = try await context.perform { try $0.existingObject(with: id).snapshot }
      try await context.update(snapshot, edit)
    case .snapshotOfALiveQuery:
      var results = context.observe(T.all).makeAsyncIterator()
      try await context.update(results.nextValue().snapshots[0], edit)
    case .snapshotMadeByHand:
      let value = try await context.existingObject(with: id).wrappedValue
      try await context.update(Snapshot(objectID: id, wrappedValue: value), edit)
    case .batchClosure:
      try await context.perform { try $0.update(T.all, edit) }
    case .objectsInBatches:
      try await context.perform { try $0.forEachBatch(of: T.all) { edit(&$0[0].wrappedValue) } }
    case .child:
      try await context.newChildContext().performAndSave(editObject)
    case .snapshotInAChild:
      let child = context.newChildContext()
      try await child.update(context.existingObject(with: id), edit)
      try await child.save()
    case .grandchildToStore:
      let grandchild = context.newChildContext().newChildContext()
      try await grandchild.performAndSave(toStore: true, editObject)
    case .mainGraph:
      try await MainActor.run { try editObject(container.mainGraph) }
      try await container.mainContext.save()
    case .mainContext:
      try await container.mainContext.performAndSave(editObject)
    case .undoneAndRedone:
      context.isUndoEnabled = true
      try await context.performAndSave(editObject)
      try await context.undo()
      try await context.save()
      try await context.redo()
    case .afterARollback:
      try await context.delete(id)
      await context.rollback()
      try await context.perform(editObject)
    case .afterAFailedClosure:
      try await Self.editAfterFailedDeletion(of: id, in: container, edit)
    }
    try await context.save()
  }

  @MainActor private static func editAfterFailedDeletion<T>(
    of id: ObjectID<T>, in container: PersistentContainer, _ edit: (inout T) -> Void
  ) async throws {
    let held = try container.mainGraph.existingObject(with: id)
    do {
      try await container.mainContext.perform { graph in
        try graph.delete(id)
        throw Office.Abort()
      }
    } catch is Office.Abort {
      edit(&held.wrappedValue)
    }
    try await container.mainContext.save()
  }
}
