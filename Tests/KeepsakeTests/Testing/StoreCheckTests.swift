import Keepsake
import KeepsakeTesting
import Testing

@Suite struct StoreCheckTests {
  @Test(arguments: TestStore.all, StoreCheck.all)
  func builtInStorePasses(store: TestStore, check: StoreCheck) async throws {
    try await check.run(on: store)
  }

  @Test(arguments: [
    JSONFileStore.testStore(), JSONFileStore.testStore { $0.onlyScans = true },
    MinimalStore.testStore,
  ])
  func storeWrittenWithThePublicAPIPasses(store: TestStore) async throws {
    #expect(try await StoreCheck.failures(of: store) == [])
  }

  static let findings: [(JSONFileStore.Flaw, String)] = [
    (.losesSpelling, "texts read back"), (.ignoresFilters, "comparisons"),
    (.ignoresOffsets, "limits and offsets"), (.dropsSortKeys, "sorts"),
    (.readsLatest, "a reader keeps"), (.commitsOnFinish, "finishing without a commit"),
    (.keepsVersion, "each commit makes"), (.reusesIDs, "no ID is given out again"),
    (.acceptsAnyModel, "another model"), (.forgetsToWrite, "only commits outlast"),
    (.admitsSecondStack, "a second stack"), (.reshapesToEmpty, "a migration runs once"),
    (.writesWhileReshaping, "a migration that fails"), (.reportsDamage, "an integrity check"),
  ]

  @Test(arguments: findings)
  func flawedStoreFails(flaw: JSONFileStore.Flaw, name: String) async throws {
    let check = try #require(StoreCheck.all.first { $0.description.hasPrefix(name) })
    let failure = await #expect(throws: StoreCheckFailure.self) {
      try await check.run(on: JSONFileStore.testStore(flaw: flaw))
    }
    #expect(failure?.problem.hasPrefix("it threw") == false)
  }

  @Test func failureNamesTheStoreTheCheckAndTheWrongAnswer() async throws {
    let failures = try await StoreCheck.failures(of: JSONFileStore.testStore(flaw: .ignoresOffsets))
    #expect(
      failures.map(\.description) == [
        """
        The store json fails "limits and offsets apply after the filter and the sort": \
        the books for an offset should be [2, 0], but is [1, 3, 2, 0]
        """
      ])
  }
}
