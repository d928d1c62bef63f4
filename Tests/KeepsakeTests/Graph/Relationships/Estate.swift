import Keepsake
import KeepsakeTesting

/// A model in which deleting a house meets every delete rule, at the first level and further down.
enum Estate {
  struct House: Entity {
    var name = ""
    var rooms = ToMany<Room>()
    var residents = ToMany<Guest>()
    var visitors = ToMany<Guest>()
    var leases = ToMany<Lease>()
    var keys = ToMany<Key>()

    static var rules: [Rule<Self>] {
      [
        .relationship(\.rooms, inverse: \.house, onDelete: .cascade),
        .relationship(\.residents, inverse: \.home),
        .relationship(\.visitors, inverse: \.visited),
        .relationship(\.leases, inverse: \.house, onDelete: .deny),
        .relationship(\.keys, inverse: \.house),
      ]
    }
  }

  struct Room: Entity {
    var name = ""
    var house: ObjectID<House>?
    var lamps = ToMany<Lamp>()
    var sleepers = ToMany<Guest>()

    static var rules: [Rule<Self>] {
      [
        .relationship(\.lamps, inverse: \.room, onDelete: .cascade, ordered: true),
        .relationship(\.sleepers, inverse: \.bedroom),
      ]
    }
  }

  struct Lamp: Entity {
    var name = ""
    var room: ObjectID<Room>?
  }

  struct Guest: Entity {
    var name = ""
    var home: ObjectID<House>?
    var bedroom: ObjectID<Room>?
    /// Has no inverse.
    var dream: ObjectID<House>?
    var visited = ToMany<House>()
    /// Has no inverse.
    var admired = ToMany<Lamp>()

    static var rules: [Rule<Self>] { [.relationship(\.admired)] }
  }

  struct Lease: Entity {
    var name = ""
    var house: ObjectID<House>?
  }

  struct Key: Entity {
    var name = ""
    var house: ObjectID<House>?

    static var rules: [Rule<Self>] { [.required(\.house)] }
  }

  static let entities: [any Entity.Type] = [
    House.self, Room.self, Lamp.self, Guest.self, Lease.self, Key.self,
  ]

  /// The policies that settle a conflict and go on.
  static let settlingPolicies = MergePolicy.allCases.filter { $0 != .error }

  /// A house that is to be deleted, with a room and a lamp, and another with one of everything.
  struct Street: Sendable {
    let house: ObjectID<House>
    let room: ObjectID<Room>
    let lamp: ObjectID<Lamp>
    let neighbour: ObjectID<House>
    let annex: ObjectID<Room>
    let guest: ObjectID<Guest>
    let lease: ObjectID<Lease>
    let key: ObjectID<Key>

    init(in graph: ObjectGraph) {
      house = graph.insert(House(name: "doomed")).objectID
      room = graph.insert(Room(house: house)).objectID
      lamp = graph.insert(Lamp(room: room)).objectID
      neighbour = graph.insert(House(name: "neighbour")).objectID
      annex = graph.insert(Room(house: neighbour)).objectID
      graph.insert(Lamp(room: annex))
      guest = graph.insert(Guest(home: neighbour)).objectID
      lease = graph.insert(Lease(house: neighbour)).objectID
      key = graph.insert(Key(house: neighbour)).objectID
    }
  }

  static func open(_ target: SaveTarget) async throws -> (SaveTarget.Stack, Street) {
    let stack = try await target.open(entities)
    return (stack, try await stack.save { Street(in: $0) })
  }
}
