import Foundation
import Keepsake
import KeepsakeTesting
import Testing

/// Makes the same random edits in a context and in a plain world, and asks both the same questions.
struct DifferentialRun {
  let random: RandomQueries
  private(set) var context: ObjectContext

  /// What the store holds, and then what each ancestor of the context shows.
  private var beneath = [PlainWorld()]

  var world: PlainWorld {
    get { random.graph.world }
    nonmutating set { random.graph.world = newValue }
  }

  init(_ random: RandomQueries, store: TestStore, inMainContext: Bool = false) async throws {
    let container = try await PersistentContainer.forTesting(
      Specimen<LeftSide>.self, Specimen<RightSide>.self, store: store)
    self.random = random
    context = inMainContext ? container.mainContext : container.newBackgroundContext()
  }

  mutating func save() async throws {
    try await context.save()
    beneath[beneath.count - 1] = world
  }

  mutating func rollBack() async {
    await context.rollback()
    world = beneath[beneath.count - 1]
  }

  mutating func enterChild() {
    context = context.newChildContext()
    beneath.append(world)
  }

  mutating func saveOrDiscard() async throws {
    switch random.roll(8) {
    case 0 where !beneath[beneath.count - 1].left.isEmpty: await rollBack()
    case 1 where beneath.count < 3: enterChild()
    case 2: break
    default:
      try await save()
      if let parent = context.parent, random.roll(2) == 0 {
        context = parent
        beneath.removeLast()
      }
    }
  }

  func randomObject<Side: SpecimenSide>(_ side: Side.Type) -> PlainSpecimen {
    PlainSpecimen(
      text: random.pick(PlainSpecimen.texts), note: random.pickOrNil(PlainSpecimen.texts),
      number: random.pick(PlainSpecimen.numbers), weight: random.pickOrNil(PlainSpecimen.weights),
      price: random.pick(PlainSpecimen.prices), flag: random.roll(2) == 0,
      date: random.pickOrNil(PlainSpecimen.dates),
      parent: random.roll(3) == 0 ? nil : random.pickOrNil(world[side])?.id,
      owner: random.pickOrNil(world[Side.Other.self])?.id)
  }

  func insert<Side: SpecimenSide>(_ side: Side.Type, _ objects: [PlainSpecimen]) async throws {
    let values: [Specimen<Side>] = objects.map { $0.value() }
    let inserted = try await context.insert(contentsOf: values)
    world[side] += zip(objects, inserted).map { object, snapshot in
      var object = object
      object.id = snapshot.objectID.number
      return object
    }
  }

  /// Inserts objects one at a time, so that each may link to those before it.
  func populate(count: Int) async throws {
    for _ in 0..<count {
      try await insert(LeftSide.self, [randomObject(LeftSide.self)])
      try await insert(RightSide.self, [randomObject(RightSide.self)])
    }
  }

  /// Links each pair that is not linked, and parts each that is.
  func togglePeers<Side: SpecimenSide>(_ side: Side.Type, _ pairs: [(Int64, Int64)]) async throws {
    var peers = world.peers
    let steps = pairs.map { id, peer in
      let adds = peers.remove([id, peer]) == nil
      if adds { peers.insert([id, peer]) }
      return (ObjectID<Specimen<Side>>(number: id), peer, adds)
    }
    world.peers = peers
    try await context.perform { graph in
      for (id, peer, adds) in steps {
        let peers = try graph.existingObject(with: id).peers
        try adds ? peers.add(ObjectID(number: peer)) : peers.remove(ObjectID(number: peer))
      }
    }
  }

  func change<Side: SpecimenSide>(
    _ side: Side.Type, at place: Int, _ edit: (inout PlainSpecimen) -> Void
  ) async throws {
    var object = world[side][place]
    edit(&object)
    try await context.update(ObjectID<Specimen<Side>>(number: object.id)) { [object] in
      $0 = object.value()
    }
    world[side][place] = object
  }

  /// - Parameter spared: The number of objects, from the first, that are left alone.
  func edit<Side: SpecimenSide>(_ side: Side.Type, sparing spared: Int = 0) async throws {
    guard world[side].count > spared, random.roll(4) > 0 else {
      return try await insert(side, [randomObject(side)])
    }
    let place = spared + random.roll(world[side].count - spared)
    let id = world[side][place].id
    switch random.roll(8) {
    case 0:
      try await context.delete(ObjectID<Specimen<Side>>(number: id))
      world.delete(id)
    case 1, 2, 3:
      guard let peer = random.pickOrNil(world[Side.Other.self])?.id else { return }
      try await togglePeers(side, [(id, peer)])
    default:
      let new = randomObject(side)
      try await change(side, at: place) { object in
        func perhaps<Value>(_ key: WritableKeyPath<PlainSpecimen, Value>) {
          if random.roll(3) == 0 { object[keyPath: key] = new[keyPath: key] }
        }
        _ = (perhaps(\.text), perhaps(\.note), perhaps(\.number), perhaps(\.weight))
        _ = (perhaps(\.price), perhaps(\.flag), perhaps(\.date))
        _ = (perhaps(\.parent), perhaps(\.owner))
      }
    }
  }

  /// Sets two properties by expression. Both must be worked out from the objects as they were.
  func update<Side>(_ term: ObjectsTerm<Side>) async throws {
    var world = world
    let places = Dictionary(uniqueKeysWithValues: world[Side.self].enumerated().map { ($1.id, $0) })
    let chosen = term.objects
    func assign<Value>(
      _ key: WritableKeyPath<PlainSpecimen, Value>, _ value: (PlainSpecimen) -> Value
    ) {
      var objects = world[Side.self]
      for object in chosen { objects[places[object.id]!][keyPath: key] = value(object) }
      world[Side.self] = objects
    }
    let wide = random.integer(term.scopes, depth: 1)
    let number = wide.map(wide.query % 4) { $0 % 4 }.orElse(0)
    assign(\.number) { number.plain([$0]) ?? 0 }
    let other: Assignment<Specimen<Side>>
    switch random.roll(4) {
    case 0:
      let date = random.date(term.scopes, depth: 1)
      other = .set(\.date) { _ in date.query }
      assign(\.date) { date.plain([$0]) }
    case 1:
      let note = random.text(term.scopes, depth: 1)
      other = .set(\.note) { _ in note.query }
      assign(\.note) { note.plain([$0]) }
    case 2:
      let test = random.condition(term.scopes, depth: 1)
      other = .set(\.flag) { _ in test.query ?? false }
      assign(\.flag) { test.holds([$0]) }
    default:
      other = .set(\.owner) { $0.parent.owner }
      assign(\.owner) { random.graph.object($0.parent)?.owner }
    }
    let count = try await context.update(term.query, .set(\.number) { _ in number.query }, other)
    try #require(count == chosen.count)
    self.world = world
  }

  func ask(_ question: Question) async throws {
    try check(await context.perform(question.ask), answers: question)
  }

  func check(_ found: [[Question.Cell]], answers question: Question) throws {
    let expected = question.expected()
    guard found != expected else { return }
    let place = zip(found, expected).prefix { $0 == $1 }.count
    try #require(
      Array(found.dropFirst(place).prefix(2)) == Array(expected.dropFirst(place).prefix(2)),
      "\(question.kind): \(found.count) rows for \(expected.count), which differ from \(place)")
  }

  func compare<Side: SpecimenSide>(_ side: Side.Type) async throws {
    let term = random.objects(side)
    try await ask(term.fetching)
    try await ask(random.question(about: term))
  }

  func comparePages<Side: SpecimenSide>(_ side: Side.Type) async throws {
    let size = 1 + random.roll(world[side].count / 2 + 1) + world[side].count / 8
    try await ask(random.sortedObjects(side).paging(size: size, byID: random.roll(2) == 0))
  }
}
