import Keepsake

extension Call {
  static let contextCalls: [Call] = [
    Call("ObjectContext.perform(_:)") { _, scene in
      defer { scene.notePlace() }
      try await scene.context.perform { _ in try scene.failIfAsked() }
    },
    Call("ObjectContext.perform(_:)") { _, scene in
      defer { scene.notePlace() }
      let _: ConfinedObject = try await scene.context.perform {
        try $0.existingObject(with: scene.id)
      }
    },
    Call("ObjectContext.perform(_:)") { _, scene in
      defer { scene.notePlace() }
      let _: ConfinedObject = try await scene.context.perform {
        try $0.existingObject(with: scene.id).jars
      }
    },
    Call("ObjectContext.performAndSave(toStore:_:)") { _, scene in
      defer { scene.notePlace() }
      try await scene.context.performAndSave { _ in try scene.failIfAsked() }
    },
    Call("ObjectContext.performAndSave(toStore:_:)") { _, scene in
      defer { scene.notePlace() }
      let _: ConfinedObject = try await scene.context.performAndSave {
        try $0.existingObject(with: scene.id)
      }
    },
    Call("ObjectContext.performAndSave(toStore:_:)") { _, scene in
      defer { scene.notePlace() }
      let _: ConfinedObject = try await scene.context.performAndSave {
        try $0.existingObject(with: scene.id).jars
      }
    },
    Call("ObjectContext.performAndReportSave(toStore:_:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await scene.context.performAndReportSave(toStore: true) { _ in }
    },
    Call("ObjectContext.save()") { _, scene in
      defer { scene.notePlace() }
      try await scene.context.save()
    },
    Call("ObjectContext.saveToStore()") { _, scene in
      defer { scene.notePlace() }
      try await scene.context.saveToStore()
    },
    Call("ObjectContext.rollback()", canThrow: false) { _, scene in
      defer { scene.notePlace() }
      await scene.context.rollback()
    },
    Call("ObjectContext.reset()", canThrow: false) { _, scene in
      defer { scene.notePlace() }
      await scene.context.reset()
    },
    Call("ObjectContext.refresh()") { _, scene in
      defer { scene.notePlace() }
      try await scene.context.refresh()
    },
    Call("ObjectContext.refresh(_:discardingChanges:)") { _, scene in
      defer { scene.notePlace() }
      try await scene.context.refresh(scene.id, discardingChanges: true)
    },
    Call("ObjectContext.undo()") { _, scene in
      defer { scene.notePlace() }
      try await scene.context.undo()
    },
    Call("ObjectContext.redo()") { _, scene in
      defer { scene.notePlace() }
      try await scene.context.redo()
    },
    Call("ObjectContext.canUndo", canThrow: false) { _, scene in
      defer { scene.notePlace() }
      _ = await scene.context.canUndo
    },
    Call("ObjectContext.canRedo", canThrow: false) { _, scene in
      defer { scene.notePlace() }
      _ = await scene.context.canRedo
    },
  ]
}
