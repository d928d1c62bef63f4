import Foundation
import Keepsake

/// One of two entities that have the same shape and link to each other.
protocol SpecimenSide: Sendable {
  associatedtype Other: SpecimenSide where Other.Other == Self
  static var isLeft: Bool { get }
  /// The two sides differ in their indexes, so that each query is tried with and without.
  static var indexes: [Rule<Specimen<Self>>] { get }
}

enum LeftSide: SpecimenSide {
  typealias Other = RightSide
  static var isLeft: Bool { true }
  static var indexes: [Rule<Specimen<Self>>] {
    [.index(\.text), .index(\.number, \.price), .index(\.flag, \.note), .index(\.weight)]
  }
}

enum RightSide: SpecimenSide {
  typealias Other = LeftSide
  static var isLeft: Bool { false }
  static var indexes: [Rule<Specimen<Self>>] {
    [.index(\.price), .index(\.owner, \.number), .index(\.date)]
  }
}

struct Specimen<Side: SpecimenSide>: Entity {
  var text = ""
  var note: String?
  var number = 0
  var weight: Double?
  var price: Decimal = 0
  var flag = false
  var date: Date?
  var parent: ObjectID<Self>?
  var children = ToMany<Self>()
  var owner: ObjectID<Specimen<Side.Other>>?
  var owned = ToMany<Specimen<Side.Other>>()
  var peers = ToMany<Specimen<Side.Other>>()

  static var entityName: String { Side.isLeft ? "Left" : "Right" }

  static var rules: [Rule<Self>] {
    Side.indexes + [
      .relationship(\.children, inverse: \.parent, onDelete: .cascade),
      .relationship(\.owned, inverse: \.owner), .relationship(\.peers, inverse: \.peers),
    ]
  }
}

/// An object in the plain array that stores are compared with. It uses nothing of Keepsake's.
struct PlainSpecimen: Hashable {
  static let texts = ["", "a", "A", "ab", "b", "\u{E9}", "e\u{301}", "\u{C9}a", "ea", "a%", "a\0b"]
  static let numbers = [-1, 0, 1, 2, 3]
  /// Their sums are exact, whatever the order.
  static let weights = [-2.5, 0, 0.25, 1, 1024]
  static let prices = ["-10", "-0.5", "0", "0.1", "9", "10.25"].compactMap { Decimal(string: $0) }

  /// Around the ends of a year and of a month, and the changes of New York's and Lord Howe's clocks.
  static let dates = [
    "2023-12-31T23:30:00Z", "2024-01-01T04:59:59Z", "2024-01-01T05:00:00Z", "2024-02-29T18:20:00Z",
    "2024-03-10T06:59:59Z", "2024-03-10T07:00:00Z", "2024-04-06T14:45:00Z", "2024-04-06T15:15:00Z",
    "2024-11-03T05:30:00Z", "2024-11-03T06:30:00Z",
  ].compactMap { try? Date($0, strategy: .iso8601) }

  var id: Int64 = 0
  var text = ""
  var note: String?
  var number = 0
  var weight: Double?
  var price: Decimal = 0
  var flag = false
  var date: Date?
  var parent: Int64?
  var owner: Int64?
}

/// All the objects of both sides, in order of ID.
struct PlainWorld {
  var left: [PlainSpecimen] = []
  var right: [PlainSpecimen] = []
  var peers: Set<Set<Int64>> = []

  var all: [PlainSpecimen] { left + right }

  subscript(side: (some SpecimenSide).Type) -> [PlainSpecimen] {
    get { side.isLeft ? left : right }
    set { if side.isLeft { left = newValue } else { right = newValue } }
  }

  mutating func delete(_ id: Int64) {
    var gone: Set = [id]
    while case let orphans = all.filter({ $0.parent.map(gone.contains) == true }).map(\.id),
      !gone.isSuperset(of: orphans)
    {
      gone.formUnion(orphans)
    }
    func without(_ objects: [PlainSpecimen]) -> [PlainSpecimen] {
      objects.filter { !gone.contains($0.id) }.map { object in
        var object = object
        if object.owner.map(gone.contains) == true { object.owner = nil }
        return object
      }
    }
    left = without(left)
    right = without(right)
    peers = peers.filter { $0.isDisjoint(with: gone) }
  }
}

/// The world as it is now, with its links ready to follow. A term that holds this sees later edits.
final class PlainGraph {
  struct Links {
    var objects: [Int64: PlainSpecimen] = [:]
    var children: [Int64: [PlainSpecimen]] = [:]
    var owned: [Int64: [PlainSpecimen]] = [:]
    var peers: [Int64: [PlainSpecimen]] = [:]
  }

  var world = PlainWorld() { didSet { known = nil } }
  private var known: Links?

  var links: Links {
    if let known { return known }
    var links = Links()
    for object in world.all {
      links.objects[object.id] = object
      if let parent = object.parent { links.children[parent, default: []].append(object) }
      if let owner = object.owner { links.owned[owner, default: []].append(object) }
    }
    for pair in world.peers.map(Array.init) {
      for (id, peer) in [(pair[0], pair[1]), (pair[1], pair[0])] {
        if let peer = links.objects[peer] { links.peers[id, default: []].append(peer) }
      }
    }
    known = links
    return links
  }

  func object(_ id: Int64?) -> PlainSpecimen? { id.flatMap { links.objects[$0] } }
}

extension PlainSpecimen {
  init<Side>(_ object: Snapshot<Specimen<Side>>) {
    self.init(
      id: object.objectID.number, text: object.text, note: object.note, number: object.number,
      weight: object.weight, price: object.price, flag: object.flag, date: object.date,
      parent: object.parent?.number,
      owner: object.owner?.number)
  }

  func value<Side>() -> Specimen<Side> {
    Specimen(
      text: text, note: note, number: number, weight: weight, price: price, flag: flag, date: date,
      parent: parent.map(ObjectID.init), owner: owner.map(ObjectID.init))
  }
}
