import Foundation
import Keepsake
import KeepsakeCoreData
import KeepsakeTesting
import Testing

@Suite struct EmbeddedPredicateTests {
  private typealias Resident = Postal.Resident

  @Test(arguments: TestStore.all)
  func aPredicateOnPartsAnswersAsSwiftDoes(store: TestStore) async throws {
    let container = try await PersistentContainer.forTesting(Postal.model, store: store)
    let residents = try await container.transaction { Postal.fill($0) }
    let lund = Postal.Address(city: "Lund")
    let point: Postal.Point? = Postal.Point(east: 2)
    let predicates: [Predicate<Resident>] = [
      #Predicate { $0.home.city == "Oslo" },
      #Predicate { $0.home.note == nil },
      #Predicate { $0.holiday == nil },
      #Predicate { $0.holiday?.city == "Oslo" },
      #Predicate { $0.holiday?.city != "Oslo" },
      #Predicate { ($0.home.place?.north ?? 0) > 50 },
      #Predicate { ($0.holiday ?? $0.home).city == "Oslo" },
      #Predicate { $0.home == lund },
      #Predicate { point != $0.holiday?.place },
      #Predicate { $0.holiday?.place == $0.home.place },
    ]
    for predicate in predicates {
      let expected = try residents.filter(predicate).map(\.name)
      let names = try await container.mainContext.fetch(Resident.filter(predicate)).map(\.name)
      #expect(names == expected && (1...2).contains(names.count), "\(predicate)")
    }
  }
}
