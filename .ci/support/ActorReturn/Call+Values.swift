import Keepsake

extension Call {
  static let valueCalls: [Call] = [
    Call("ObjectContext.insert(_:)") { _, scene in
      defer { scene.notePlace() }
      try await scene.context.insert(Jar())
    },
    Call("ObjectContext.insert(contentsOf:)") { _, scene in
      defer { scene.notePlace() }
      try await scene.context.insert(contentsOf: [Jar(), Jar()])
    },
    Call("ObjectContext.update(_:_:)") { _, scene in
      defer { scene.notePlace() }
      try await scene.context.update(scene.id) { $0.number = 2 }
    },
    Call("ObjectContext.update(_:_:)") { _, scene in
      defer { scene.notePlace() }
      try await scene.context.update(scene.shelf) { $0.number = 2 }
    },
    Call("ObjectContext.update(_:_:)") { _, scene in
      defer { scene.notePlace() }
      try await scene.context.update(Shelf.all, .set(\.number, to: 2))
    },
    Call("ObjectContext.delete(_:)") { _, scene in
      defer { scene.notePlace() }
      try await scene.context.delete(scene.id)
    },
    Call("ObjectContext.delete(_:)") { _, scene in
      defer { scene.notePlace() }
      try await scene.context.delete(scene.shelf)
    },
    Call("ObjectContext.delete(_:)") { _, scene in
      defer { scene.notePlace() }
      try await scene.context.delete(Shelf.all)
    },
    Call("ObjectContext.upsert(_:by:updating:)") { _, scene in
      defer { scene.notePlace() }
      try await scene.context.upsert(Shelf(), by: \.number, updating: [])
    },
    Call("ObjectContext.object(with:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await scene.context.object(with: scene.id)
    },
    Call("ObjectContext.existingObject(with:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await scene.context.existingObject(with: scene.id)
    },
    Call("ObjectContext.fetch(_:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await scene.context.fetch(Shelf.all)
    },
    Call("ObjectContext.fetch(_:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await scene.context.fetch(Shelf.all.objectIDs)
    },
    Call("ObjectContext.fetch(_:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await scene.context.fetch(DynamicQuery("Shelf"))
    },
    Call("ObjectContext.first(_:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await scene.context.first(Shelf.all)
    },
    Call("ObjectContext.count(_:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await scene.context.count(Shelf.all)
    },
    Call("ObjectContext.count(_:)") { _, scene in
      defer { scene.notePlace() }
      _ = try await scene.context.count(DynamicQuery("Shelf"))
    },
  ]
}
