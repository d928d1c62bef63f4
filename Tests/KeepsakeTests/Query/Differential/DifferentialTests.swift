import Foundation
import Keepsake
import KeepsakeTesting
import Testing

/// Random edits and queries give the same answers on each store as on a plain array.
@Suite struct DifferentialTests {
  /// Each store gets queries of its own, so that together they cover more.
  private func random(_ seed: Int, for store: TestStore, staysNear: Bool = false) -> RandomQueries {
    let offset = store.description.utf8.reduce(0) { $0 + Int($1) }
    return RandomQueries(seed: offset * 10_000 + seed, staysNear: staysNear)
  }

  @Test(arguments: TestStore.all, SeededGenerator.seeds(2))
  func storesAgreeWithAPlainArray(store: TestStore, seed: Int) async throws {
    let random = random(seed, for: store)
    var run = try await DifferentialRun(random, store: store, inMainContext: seed % 2 == 1)
    try await run.populate(count: 12)
    for _ in 0..<20 {
      // Some rounds leave one entity alone, so that its part of a query is left to the store.
      for _ in 0..<random.roll(6) { try await run.edit(LeftSide.self) }
      for _ in 0..<random.roll(2) * 4 { try await run.edit(RightSide.self) }
      if random.roll(4) == 0 { try await run.update(random.objects(LeftSide.self)) }
      for _ in 0..<2 {
        try await run.compare(LeftSide.self)
        try await run.compare(RightSide.self)
        try await run.comparePages(LeftSide.self)
        try await run.saveOrDiscard()
      }
    }
  }

  @Test(arguments: [TestStore.inMemory, .sqlite], SeededGenerator.seeds(2))
  func liveQueriesKeepUpWithAPlainArray(store: TestStore, seed: Int) async throws {
    let random = random(seed, for: store)
    var run = try await DifferentialRun(random, store: store)
    try await run.populate(count: 10)
    try await run.save()
    if seed % 2 == 1 { run.enterChild() }
    for _ in 0..<8 {
      let term = random.objects(LeftSide.self, mayStartLate: false)
      let question = random.question(about: random.objects(RightSide.self, mayStartLate: false))
      var objects = run.context.observe(term.query).makeAsyncIterator()
      var values = run.context.observe(question.ask).makeAsyncIterator()
      var snapshots = try await objects.nextValue().snapshots
      var answer = try await values.nextValue()
      for _ in 0..<8 {
        switch random.roll(8) {
        case 0: await run.rollBack()
        case 1: try await run.save()
        case 2, 3, 4: try await run.edit(LeftSide.self)
        default: try await run.edit(RightSide.self)
        }
        snapshots = try await objects.availableValue()?.snapshots ?? snapshots
        answer = try await values.availableValue() ?? answer
        try #require(snapshots.map(PlainSpecimen.init) == term.objects)
        try run.check(answer, answers: question)
      }
    }
  }

  /// Unsaved changes are handled in another way once a table has more than 16.
  @Test(arguments: [TestStore.inMemory, .sqliteInMemory], SeededGenerator.seeds(2))
  func storesAgreeUnderManyUnsavedChanges(store: TestStore, seed: Int) async throws {
    let random = random(seed, for: store, staysNear: true)
    var run = try await DifferentialRun(random, store: store)
    try await run.populate(count: 70)
    try await run.save()
    for _ in 0..<2 {
      try await run.insert(LeftSide.self, (0..<17).map { _ in run.randomObject(LeftSide.self) })
      for _ in 0..<20 { try await run.edit(LeftSide.self, sparing: 20) }
      for _ in 0..<random.pick([0, 3, 40]) { try await run.edit(RightSide.self, sparing: 20) }
      for _ in 0..<8 { try await run.compare(LeftSide.self) }
      for _ in 0..<3 { try await run.compare(RightSide.self) }
      try await run.comparePages(LeftSide.self)
      run.enterChild()
    }
  }

  /// The store has statistics, more than 256 objects reach one that is changed, and offsets pass over
  /// more objects than have changed.
  @Test(arguments: [TestStore.inMemory, .sqlite], SeededGenerator.seeds(1))
  func storesAgreeOnALargeWorld(store: TestStore, seed: Int) async throws {
    let random = random(seed, for: store, staysNear: true)
    var run = try await DifferentialRun(random, store: store)
    try await run.populate(count: 10)
    let hub = run.world.right[0].id
    // Only SQLite keeps statistics.
    let crowd = (0..<(store.isPersistent ? 1_020 : 380)).map { place in
      var object = run.randomObject(LeftSide.self)
      if place < 320 { object.owner = hub }
      return object
    }
    try await run.insert(LeftSide.self, crowd)
    let pairs = run.world.left.map {
      ($0.id, random.roll(3) == 0 ? hub : random.pick(run.world.right).id)
    }
    try await run.togglePeers(LeftSide.self, pairs)
    try await run.save()
    try await compareThroughHub(in: run)

    // A few changes to linked objects are written into the request, and more are not.
    for (ownerCount, editCount) in [(1, 3), (8, 40)] {
      for place in 0..<ownerCount {
        try await run.change(RightSide.self, at: place) { $0.number = ($0.number + 1) % 4 }
      }
      for _ in 0..<editCount { try await run.edit(LeftSide.self, sparing: 10) }
      try await compareThroughHub(in: run)
      try await run.compare(LeftSide.self)
      try await run.compare(RightSide.self)
      if random.roll(2) == 0 { run.enterChild() }
    }
  }

  /// Asks what depends on the first object on the right, as an owner and as a peer.
  private func compareThroughHub(in run: DifferentialRun) async throws {
    let random = run.random
    let hub = run.world.right[0]
    let all = ObjectsTerm<LeftSide>(in: random.graph)
    let (object, scopes) = (all.scopes[0], all.scopes)
    func hasNumber(_ subject: QuerySubject) -> QueryTerm<Bool> {
      QueryTerm(query: subject.number.query == hub.number) {
        subject.number.plain($0) == hub.number
      }
    }
    let peers = object.members[2]
    let tests = [
      hasNumber(object.links()[1]), peers.contains(scopes) { $0[1].isIn([hub.id]) },
      peers.contains(scopes) { hasNumber($0[1]) },
    ]
    for test in tests {
      var term = all
      term.filter(test)
      if random.roll(2) == 0 { term.sort(by: object.number, random.direction, nils: nil) }
      try await run.ask(random.roll(2) == 0 ? term.counting : term.fetching)
      term.narrow(to: PlainWindow(offset: random.pick([0, 150, 300]), limit: 5))
      try await run.ask(term.fetching)
    }
    // One index serves the filter, and another the order.
    var indexed = all
    indexed.filter(random.compare(object.number, object.number, PlainSpecimen.numbers))
    indexed.sort(by: object.weight, random.direction, nils: random.nilPlacement)
    indexed.narrow(to: PlainWindow(offset: random.pick([0, 200]), limit: 5))
    try await run.ask(indexed.annotating(object.text, object.links()[1].number))

    var page = all
    page.sort(by: random.value(scopes, depth: 0), random.direction, nils: random.nilPlacement)
    let offset = run.world.left.count - random.pick([250, 30, 2])
    page.narrow(to: PlainWindow(offset: offset, limit: 20))
    try await run.ask(page.fetching)
  }
}
