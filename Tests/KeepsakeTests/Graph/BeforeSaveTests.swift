import Keepsake
import KeepsakeTesting
import Testing

@Suite struct BeforeSaveTests {
  struct Memo: Entity {
    var text = ""
    var rank = 0
    /// What the rule saw when it last ran.
    var author: String?
    var stored: String?

    static var rules: [Rule<Self>] {
      [
        .beforeSave { $0.stored = "overwritten by the next rule" },
        .beforeSave { memo, save in
          #expect(save.isInsertion == (save.storedValue == nil))
          memo.author = save.author
          memo.stored = save.storedValue.map { "\($0.text) \($0.rank)" }
        },
      ]
    }
  }

  private func open(_ store: TestStore, memos count: Int) async throws
    -> (PersistentContainer, [ObjectID<Memo>])
  {
    let container = try await PersistentContainer.forTesting(Memo.self, store: store)
    let ids = try await container.transaction { graph in
      (0..<count).map { _ in graph.insert(Memo(text: "old")).objectID }
    }
    return (container, ids)
  }

  private func child(of parent: ObjectContext, by author: String?) -> ObjectContext {
    let child = parent.newChildContext()
    child.author = author
    return child
  }

  @Test(arguments: TestStore.all)
  func aTransactionGivesItsAuthorAndTheValueThatItReplaces(store: TestStore) async throws {
    let (container, ids) = try await open(store, memos: 2)
    try await container.transaction(author: "server") { graph in
      try graph.existingObject(with: ids[0]).text = "new"
      graph.insert(Memo())
    }
    let memos = try await container.newBackgroundContext().fetch(Memo.all)
    #expect(memos.map(\.author) == ["server", nil, "server"])
    #expect(memos.map(\.stored) == ["old 0", nil, nil])
  }

  @Test(arguments: SaveTarget.all, [MergePolicy.objectTrump, .storeTrump, .overwrite])
  func theStoredValueHasAConcurrentChange(target: SaveTarget, policy: MergePolicy) async throws {
    let stack = try await target.open([Memo.self])
    let id = try await stack.save { $0.insert(Memo(text: "old")).objectID }
    let mine = stack.context(policy)
    mine.author = "me"
    try await mine.update(id) { $0.text = "new" }
    try await stack.save { try $0.existingObject(with: id).rank = 7 }
    try await mine.save()
    let memo = try await stack.context().existingObject(with: id)
    #expect(memo.stored == "old 7" && memo.author == "me" && memo.text == "new")
  }

  @Test(arguments: SaveTarget.all)
  func anObjectThatIsBroughtBackHasNoStoredValue(target: SaveTarget) async throws {
    let stack = try await target.open([Memo.self])
    let id = try await stack.save { $0.insert(Memo()).objectID }
    try await stack.save { try $0.existingObject(with: id).rank = 1 }
    let context = stack.context()
    context.isUndoEnabled = true
    try await context.delete(id)
    try await context.save()
    try await context.undo()
    try await context.save()
    #expect(try await stack.context().existingObject(with: id).stored == nil)
  }

  @Test(arguments: TestStore.all, [false, true])
  func eachChangeKeepsItsAuthorThroughParents(store: TestStore, isDirect: Bool) async throws {
    let (container, ids) = try await open(store, memos: 3)
    let root = container.newBackgroundContext()
    root.author = "user"
    for id in ids[1...] { try await root.update(id) { $0.rank = 1 } }
    let middle = child(of: root, by: nil)
    let importer = child(of: middle, by: "server")
    for id in ids[...1] { try await importer.update(id) { $0.text = "new" } }
    try await importer.insert(Memo())
    try await middle.insert(Memo())
    if isDirect {
      try await importer.saveToStore()
    } else {
      for context in [importer, middle, root] { try await context.save() }
    }
    let memos = try await container.newBackgroundContext().fetch(Memo.all)
    #expect(memos.map(\.author) == ["server", nil, "user", "server", "user"])
    #expect(memos.map(\.stored) == ["old 0", "old 0", "old 0", nil, nil])
  }

  @Test(arguments: TestStore.all)
  func aParentThatEditsOrDiscardsAChildsChangeEndsItsAuthorship(store: TestStore) async throws {
    let (container, ids) = try await open(store, memos: 3)
    let parent = container.newBackgroundContext()
    parent.author = "user"
    try await child(of: parent, by: "server").performAndSave { graph in
      for id in ids { try graph.existingObject(with: id).text = "new" }
    }
    try await parent.perform { graph in
      try graph.refresh(graph.existingObject(with: ids[2]), discardingChanges: true)
      for id in ids[1...] { try graph.existingObject(with: id).rank = 1 }
    }
    try await parent.save()
    #expect(try await parent.fetch(Memo.all).map(\.author) == ["server", nil, "user"])
  }

  @Test(arguments: TestStore.all)
  func aChildSeesItsParentsValueAndInheritsItsAuthor(store: TestStore) async throws {
    let (container, ids) = try await open(store, memos: 1)
    let root = container.newBackgroundContext()
    root.author = "user"
    let parent = child(of: root, by: nil)
    try await parent.update(ids[0]) { $0.rank = 3 }
    try await child(of: parent, by: nil).performAndSave {
      try $0.existingObject(with: ids[0]).text = "new"
    }
    let memo = try await parent.existingObject(with: ids[0])
    #expect(memo.stored == "old 3" && memo.author == "user")
  }

  @Test(arguments: TestStore.persistent)
  func aSaveCanMendAStoredValueThatCannotBeRead(store: TestStore) async throws {
    struct Item: Entity {
      enum Level: Int, AttributeValue { case low, high }
      var level = Level.low
      var text = ""

      static var rules: [Rule<Self>] {
        [
          .beforeSave { item, save in
            item.text = save.storedValue.map { "\($0.text) \($0.level)" } ?? ""
          }
        ]
      }
    }
    let old = try await OldStore(store, bypassingTypesOf: ObjectModel(Item.self)) {
      try $0.insert(entity: "Item", ["level": 7, "text": "was"])
    }
    let container = try await PersistentContainer.open(
      model: ObjectModel(Item.self), store: old.description)
    try await container.update(Item.all, .set(\.level, to: .high))
    #expect(try await container.values("Item.text") == ["was low"])
  }
}
