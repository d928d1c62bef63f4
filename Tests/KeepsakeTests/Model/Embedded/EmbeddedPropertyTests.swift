import Keepsake
import KeepsakeTesting
import Testing

/// Compares random edits of embedded values with the same edits of an array.
@Suite struct EmbeddedPropertyTests {
  struct Spot: EmbeddedValue, Equatable {
    var north = 0
    var east: Int? = 1
  }

  struct Stay: EmbeddedValue, Equatable {
    var nights = 1
    var note: String? = "quiet"
    var spot: Spot?
    var host: ObjectID<Host>?
  }

  struct Host: Entity {
    var guests = ToMany<Guest>()

    static var rules: [Rule<Self>] { [.relationship(\.guests, inverse: \.trip?.host)] }
  }

  struct Guest: Entity, Equatable {
    var number = 0
    var home = Stay()
    var trip: Stay?

    static var rules: [Rule<Self>] { [.unique(\.number), .index(\.trip?.spot?.north)] }
  }

  /// One edit of one guest, as a graph makes it and as plain Swift does.
  struct Step: Sendable {
    let index: Int
    let inGraph: @Sendable (ObjectGraph, Managed<Guest>) throws -> Void
    let plain: @Sendable (inout Guest) -> Void

    init(host: ObjectID<Host>, using random: inout SeededGenerator) {
      func number() -> Int { Int.random(in: 0..<3, using: &random) }
      let index = Int.random(in: 0..<2, using: &random)
      let count = number()
      let note = [nil, "quiet", "loud"][number()]
      let spot = [nil, Spot(), Spot(north: count, east: nil)][number()]
      let stay =
        number() == 0
        ? nil : Stay(nights: number(), note: note, spot: spot, host: number() == 0 ? host : nil)
      let query = Guest.filter { $0.number == index }
      let edits: [@Sendable (inout Guest) -> Void] = [
        { $0.trip = stay }, { $0.trip?.nights = count }, { $0.trip?.note = note },
        { $0.trip?.spot = spot },
        { $0.trip?.spot?.north = count }, { $0.home.spot = spot }, { $0.home.spot?.east = count },
      ]
      let edit = edits[Int.random(in: edits.indices, using: &random)]
      self.index = index
      switch Int.random(in: 0..<11, using: &random) {
      case 0, 1:
        plain = edit
        inGraph = { edit(&$1.wrappedValue) }
      case 2:
        plain = edit
        inGraph = { graph, _ in try graph.update(query, edit) }
      case 3:
        plain = edit
        inGraph = { try $0.update($1.snapshot, edit) }
      case 4:
        plain = { $0.trip = stay }
        inGraph = { graph, _ in try graph.update(query, .set(\.trip, to: stay)) }
      case 5:
        plain = { $0.trip = stay }
        inGraph = { graph, _ in
          try graph.upsert(Guest(number: index, trip: stay), by: \.number, updating: [\.trip])
        }
      case 6:
        plain = { guest in
          var trip = guest.trip ?? Stay()
          trip.spot = Spot(north: count, east: (trip.spot ?? Spot()).east)
          guest.trip = trip
        }
        inGraph = {
          try $0.object(with: AnyObjectID($1.objectID))?.set("trip.spot.north", to: count)
        }
      case 7:
        plain = { if count == 0 { $0.trip = nil } else { $0.trip?.spot = nil } }
        inGraph = {
          try $0.object(with: AnyObjectID($1.objectID))?.set(
            count == 0 ? "trip" : "trip.spot", to: nil)
        }
      case 8:
        plain = { guest in
          guest.trip = guest.trip ?? Stay()
          guest.trip?.host = host
        }
        inGraph = { try $0.existingObject(with: host).guests.add($1) }
      case 9:
        plain = { $0.trip?.host = nil }
        inGraph = { try $0.existingObject(with: host).guests.remove($1) }
      default:
        plain = { $0.trip = $0.home }
        inGraph = { graph, _ in try graph.update(query, .set(\.trip) { $0.home }) }
      }
    }

    func run(in context: ObjectContext, _ guests: inout [Guest]) async throws {
      plain(&guests[index])
      try await context.perform { try inGraph($0, $0.fetch(Guest.all)[index]) }
    }
  }

  @Test(arguments: TestStore.all)
  func editsAgreeWithAnArray(store: TestStore) async throws {
    for seed in SeededGenerator.seeds(3) {
      var random = SeededGenerator(seed: seed)
      let container = try await PersistentContainer.forTesting(Host.self, Guest.self, store: store)
      let host = try await container.transaction { graph in
        for number in 0..<2 { graph.insert(Guest(number: number)) }
        return graph.insert(Host()).objectID
      }
      var guests = (0..<2).map { Guest(number: $0) }
      let context = container.newBackgroundContext()
      context.isUndoEnabled = true
      for round in 0..<60 {
        let before = guests
        var place = "seed \(seed), round \(round)"
        switch Int.random(in: 0..<4, using: &random) {
        case 0:
          try await Step(host: host, using: &random).run(in: context, &guests)
          guard guests != before else { break }
          _ = try await context.undo()
          try await check(context, before, place)
          _ = try await context.redo()
        case 1:
          let child = context.newChildContext()
          try await Step(host: host, using: &random).run(in: child, &guests)
          try await check(child, guests, place)
          try await child.save()
        default:
          let policy = MergePolicy.allCases.randomElement(using: &random) ?? .error
          place += ", \(policy)"
          let isChild = Bool.random(using: &random)
          if !isChild { try await context.save() }
          let own = isChild ? context.newChildContext() : container.newBackgroundContext()
          let other = isChild ? context.newChildContext() : container.newBackgroundContext()
          own.mergePolicy = policy
          var theirs = before
          for _ in 0..<2 { try await Step(host: host, using: &random).run(in: own, &guests) }
          for _ in 0..<2 { try await Step(host: host, using: &random).run(in: other, &theirs) }
          try await other.save()
          let clashes = before.indices.filter {
            guests[$0] != before[$0] && theirs[$0] != before[$0]
          }
          if policy == .error && !clashes.isEmpty {
            await #expect(throws: MergeConflictError.self, "\(place)") { try await own.save() }
            guests = theirs
          } else {
            try await own.save()
            guests = before.indices.map { merged(before[$0], guests[$0], theirs[$0], policy) }
          }
        }
        guard try await check(context, guests, place) else { return }
      }
    }
  }

  private func merged(_ base: Guest, _ mine: Guest, _ theirs: Guest, _ policy: MergePolicy) -> Guest
  {
    guard mine != base else { return theirs }
    guard theirs != base, policy != .overwrite else { return mine }
    guard policy != .rollback else { return theirs }
    func part<Part: Equatable>(_ path: KeyPath<Guest, Part>) -> Part {
      let isMine =
        mine[keyPath: path] != base[keyPath: path]
        && (policy == .objectTrump || theirs[keyPath: path] == base[keyPath: path])
      return (isMine ? mine : theirs)[keyPath: path]
    }
    func spot(_ path: KeyPath<Guest, Spot?>) -> Spot? {
      guard [base, mine, theirs].allSatisfy({ $0[keyPath: path] != nil }) else { return part(path) }
      return Spot(
        north: part(path.appending(path: \Spot?.?.north)) ?? 0,
        east: part(path.appending(path: \Spot?.?.east)))
    }
    var result = Guest(number: base.number, home: Stay(spot: spot(\.home.spot)), trip: part(\.trip))
    var unlinked = base.trip
    unlinked?.host = nil
    if [base, mine, theirs].allSatisfy({ $0.trip != nil }) {
      result.trip = Stay(
        nights: part(\.trip?.nights) ?? 0, note: part(\.trip?.note), spot: spot(\.trip?.spot),
        host: part(\.trip?.host))
    } else if theirs.trip == nil && mine.trip == unlinked {
      // Clearing a link does not bring its value back.
      result.trip = nil
    }
    return result
  }

  /// Selected parts show the columns themselves, so a nil value that kept a part would be seen.
  @discardableResult
  private func check(_ context: ObjectContext, _ guests: [Guest], _ place: String) async throws
    -> Bool
  {
    let all = Guest.all
    let found = try await context.fetch(all).map(\.wrappedValue)
    #expect(found == guests, "\(place)")
    let nights = try await context.fetch(all.select { $0.trip.nights })
    let notes = try await context.fetch(all.select { $0.trip.note })
    let norths = try await context.fetch(all.select { $0.trip.spot.north })
    let easts = try await context.fetch(all.select { $0.trip.spot.east })
    let homes = try await context.fetch(all.select { $0.home.spot.east })
    #expect(nights == found.map(\.trip?.nights) && notes == found.map(\.trip?.note), "\(place)")
    #expect(norths == found.map(\.trip?.spot?.north), "\(place)")
    #expect(
      easts == found.map(\.trip?.spot?.east) && homes == found.map(\.home.spot?.east), "\(place)")
    let hosted = try await context.fetch(Host.all.select { $0.guests.count })
    #expect(hosted == [found.count { $0.trip?.host != nil }], "\(place)")
    let placed = try await context.count(all.filter { $0.trip.spot != nil })
    #expect(placed == found.count { $0.trip?.spot != nil }, "\(place)")
    return found == guests
  }
}
