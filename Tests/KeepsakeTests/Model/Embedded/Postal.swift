import Foundation
import Keepsake

/// A model with embedded values that are plain, optional, nested and linked.
enum Postal {
  struct Point: EmbeddedValue, Equatable, Codable {
    var north = 0.0
    var east = 0.0
  }

  struct Address: EmbeddedValue, Equatable, Codable {
    var street = "High Street"
    var city = ""
    var note: String? = "Ring twice"
    var place: Point?
    var country: ObjectID<Country>?
  }

  struct Country: Entity {
    var name = ""
    var guests = ToMany<Resident>()

    static var rules: [Rule<Self>] { [.relationship(\.guests, inverse: \.holiday?.country)] }
  }

  struct Resident: Entity, Equatable {
    var name = ""
    var home = Address()
    var holiday: Address?

    static var rules: [Rule<Self>] {
      [
        .index(\.home.city), .unique(\.holiday?.place), .length(\.holiday?.city, ...9),
        .unique(\.name),
      ]
    }
  }

  static var model: ObjectModel { get throws { try ObjectModel(Country.self, Resident.self) } }

  @discardableResult
  static func fill(_ graph: ObjectGraph) -> [Resident] {
    let norway = graph.insert(Country(name: "Norway")).objectID
    let residents = [
      Resident(name: "a", home: Address(city: "Oslo", country: norway)),
      Resident(
        name: "b", home: Address(city: "Bergen", note: nil, place: Point(north: 60)),
        holiday: Address(city: "Oslo", note: nil, country: norway)),
      Resident(name: "c", home: Address(city: "Lund"), holiday: Address(place: Point(east: 2))),
    ]
    for resident in residents { graph.insert(resident) }
    return residents
  }
}
