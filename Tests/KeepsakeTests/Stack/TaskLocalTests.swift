import Keepsake
import KeepsakeTesting
import Testing

private enum Caller {
  static let nobody = "nobody"
  @TaskLocal static var name = nobody
}

/// The program's code that a write runs sees the task-local values of that write's caller.
@Suite struct TaskLocalTests {
  /// Notes in whose name it was read.
  fileprivate struct Receipt: RawRepresentable, AttributeValue {
    let rawValue: Int
    var reader = Caller.name

    init(rawValue: Int) {
      self.rawValue = rawValue
    }
  }

  /// Is stored with the name in which it was encoded.
  fileprivate struct Seal: AttributeValue {
    private enum CodingKeys: CodingKey { case encoder, number }

    var encoder = ""
    var number = 0

    func encode(to encoder: any Encoder) throws {
      var container = encoder.container(keyedBy: CodingKeys.self)
      try container.encode(Caller.name, forKey: .encoder)
      try container.encode(number, forKey: .number)
    }

    static func == (lhs: Self, rhs: Self) -> Bool { lhs.number == rhs.number }
  }

  fileprivate struct Memo: Entity {
    var author = ""
    var hookCaller = ""
    var decoder = ""
    var receipt = Receipt(rawValue: 0)
    var seal = Seal()

    static var rules: [Rule<Self>] {
      [
        .beforeSave { memo in
          memo.hookCaller = Caller.name
          memo.decoder = memo.receipt.reader
          memo.seal.number += 1
        },
        .check("is saved by its author") { $0.author == Caller.name },
      ]
    }
  }

  enum Write: CaseIterable {
    case transaction, save, saveThroughParents, batchUpdate, mainContext

    fileprivate func run(on id: ObjectID<Memo>, in container: PersistentContainer) async throws {
      let author = Caller.name
      let sign: @Sendable (ObjectGraph) throws -> Void = { graph in
        #expect(Caller.name == author)
        try graph.existingObject(with: id).author = author
      }
      let context = container.newBackgroundContext()
      switch self {
      case .transaction: try await container.transaction(sign)
      case .save: try await context.performAndSave(sign)
      case .saveThroughParents:
        try await context.newChildContext().performAndSave(toStore: true, sign)
      case .batchUpdate:
        try await container.update(Memo.filter { $0 == id }, .set(\.author, to: author))
      case .mainContext: try await container.mainContext.performAndSave(sign)
      }
    }
  }

  private func open(_ store: TestStore, memos count: Int, spy: StackSpy? = nil) async throws -> (
    PersistentContainer, [ObjectID<Memo>]
  ) {
    let container = try await PersistentContainer.forTesting(Memo.self, store: store, spy: spy)
    let ids = try await Caller.$name.withValue("founder") {
      try await container.transaction { graph in
        (0..<count).map { _ in graph.insert(Memo(author: "founder")).objectID }
      }
    }
    return (container, ids)
  }

  private func checkMemos(in container: PersistentContainer, areBy authors: [String]) async throws {
    let memos = try await container.newBackgroundContext().fetch(Memo.all)
    #expect(memos.map(\.author) == authors)
    #expect(memos.map(\.hookCaller) == authors)
    #expect(memos.map(\.decoder) == authors)
    #expect(memos.map(\.seal.encoder) == authors)
  }

  @Test(arguments: TestStore.all, Write.allCases.filter { $0 != .mainContext })
  func queuedWritesKeepTheirOwnValuesAndShareACommit(store: TestStore, write: Write) async throws {
    let spy = StackSpy()
    let authors = ["holder", "first", Caller.nobody, "last"]
    let (container, ids) = try await open(store, memos: authors.count, spy: spy)
    spy.reset()
    let pause = spy.pauseNextSave(at: .beforeCommit)
    var tasks: [Task<Void, any Error>] = []
    for (id, author) in zip(ids, authors) {
      let task = await startUntilSuspended {
        // One caller binds nothing, and must not see the value of another in its group.
        if author == Caller.nobody { return try await write.run(on: id, in: container) }
        try await Caller.$name.withValue(author) { try await write.run(on: id, in: container) }
      }
      tasks.append(task)
      try await pause.waitUntilReached()
    }
    pause.release()
    for task in tasks { try await task.value }
    #expect(spy.commitCount == 2)
    try await checkMemos(in: container, areBy: authors)
  }

  @Test(arguments: TestStore.all, Write.allCases)
  func aLoneWriteKeepsItsValues(store: TestStore, write: Write) async throws {
    let (container, ids) = try await open(store, memos: 1)
    try await Caller.$name.withValue("loner") { try await write.run(on: ids[0], in: container) }
    try await checkMemos(in: container, areBy: ["loner"])
  }

  @Test(arguments: TestStore.all)
  func writesOfEveryKindAtOnceKeepTheirOwnValues(store: TestStore) async throws {
    let authors = (0..<30).map { "author \($0)" }
    let (container, ids) = try await open(store, memos: authors.count)
    try await concurrently(authors.count) { number in
      try await Caller.$name.withValue(authors[number]) {
        try await Write.allCases[number % Write.allCases.count].run(on: ids[number], in: container)
      }
    }
    try await checkMemos(in: container, areBy: authors)
  }

  @Test(arguments: Write.allCases.filter { $0 != .mainContext })
  func aWriteThatWaitsForAnotherStackKeepsItsValues(write: Write) async throws {
    let spy = StackSpy()
    let (container, ids) = try await open(.sqlite, memos: 2, spy: spy)
    let other = try await container.openAnother()
    let pause = spy.pauseNextSave(at: .beforeCommit)
    let holder = Task { try await Write.transaction.run(on: ids[0], in: other) }
    try await pause.waitUntilReached()
    let waiter = await startUntilSuspended {
      try await Caller.$name.withValue("waiter") { try await write.run(on: ids[1], in: container) }
    }
    pause.release()
    try await holder.value
    try await waiter.value
    try await checkMemos(in: container, areBy: [Caller.nobody, "waiter"])
  }
}
