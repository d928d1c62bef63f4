import Keepsake
import KeepsakeTesting
import Testing

/// Releases of one program take turns on a store, in any order. None may be silently at a loss.
@Suite struct RandomReleaseTests {
  private typealias Values = [Int64: [String: StoredValue]]

  /// Each adds an attribute or an entity, or makes an attribute optional.
  private func releases(using random: inout SeededGenerator) -> [(
    entities: [EntityDescription], adds: Bool
  )] {
    var releases = [(entities: [EntityDescription.item(.number("a0"))], adds: true)]
    for number in 1...5 {
      var entities = releases[number - 1].entities
      let strict = entities[0].attributes.indices.filter { !entities[0].attributes[$0].isOptional }
      let loosened =
        Int.random(in: 0..<4, using: &random) == 0 ? strict.randomElement(using: &random) : nil
      if let loosened {
        entities[0].attributes[loosened].isOptional = true
      } else if Int.random(in: 0..<4, using: &random) == 0 {
        entities.append(
          EntityDescription(
            name: "More\(number)", relationships: [.init(name: "item", destination: "Item")]))
      } else {
        entities[0].attributes.append(
          AttributeDescription(
            name: "a\(number)", type: .int64, isOptional: .random(using: &random),
            defaultValue: .integer(Int64(number))))
      }
      releases.append((entities, loosened == nil))
    }
    return releases
  }

  @Test(arguments: TestStore.persistent, SeededGenerator.seeds(11))
  func whatWasStoredStaysAndAContainedReleaseOpens(store: TestStore, seed: Int) async throws {
    var random = SeededGenerator(seed: seed)
    let releases = releases(using: &random)
    let description = try store.makeDescription()
    var expected: Values = [:]
    // What was nil everywhere may be dropped, and must come back as nil.
    var emptied: Set<String> = []
    var (latest, seen) = (0, Set<Int>())
    for step in 0..<14 {
      let number = Int.random(in: 0...min(step / 2 + 1, 5), using: &random)
      let model = try ObjectModel(entities: releases[number].entities)
      let container: PersistentContainer
      do {
        container = try await PersistentContainer.open(model: model, store: description)
      } catch let error as MigrationError {
        let isContained = number < latest && releases[(number + 1)...latest].allSatisfy(\.adds)
        #expect(
          number < latest && !(isContained && seen.contains(number)), "seed \(seed): \(error)")
        continue
      }
      let stored = try #require(container.model.entities.first).attributes
      if container.model.differences(from: model).isEmpty {
        (latest, seen) = (number, seen.filter { $0 < number }.union([number]))
      }
      for (id, values) in expected {
        for (name, value) in values where !stored.contains(where: { $0.name == name }) {
          #expect(value == .null, "seed \(seed): \(name) was dropped")
          expected[id]?[name] = nil
          emptied.insert(name)
        }
        for attribute in stored where values[attribute.name] == nil {
          expected[id]?[attribute.name] =
            emptied.contains(attribute.name) && attribute.isOptional
            ? .null : attribute.defaultValue
        }
      }
      emptied.subtract(stored.map(\.name))
      #expect(try await values(in: container) == expected, "seed \(seed), step \(step)")

      let attribute = try #require(
        releases[number].entities[0].attributes.randomElement(using: &random))
      let value =
        attribute.isOptional && .random(using: &random)
        ? StoredValue.null : .integer(Int64(100 + step))
      let id = try await container.transaction {
        try $0.insert(entity: "Item", [attribute.name: value]).objectID.number
      }
      expected[id] = Dictionary(
        uniqueKeysWithValues: releases[latest].entities[0].attributes.map {
          (
            $0.name,
            $0.name == attribute.name
              ? value : $0.defaultValue ?? ($0.isOptional ? .null : .integer(0))
          )
        })
      #expect(try await container.checkIntegrity().isClean)
      await container.close()
    }
  }

  private func values(in container: PersistentContainer) async throws -> Values {
    let items = try await container.newBackgroundContext().fetch(DynamicQuery("Item"))
    return try Dictionary(
      uniqueKeysWithValues: items.map { item in
        let names = item.entity.attributes.map(\.name)
        return try (
          item.objectID.number,
          Dictionary(uniqueKeysWithValues: zip(names, names.map(item.storedValue)))
        )
      })
  }
}
