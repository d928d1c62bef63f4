import Keepsake
import KeepsakeTesting
import Testing

@Suite struct FailedStageTests {
  private let item = EntityDescription.item(.text("a"))

  @Test(arguments: TestStore.persistent)
  func aMistakeInABodyIsQuotedWithItsStage(store: TestStore) async throws {
    let old = try await OldStore(store, item, rows: [["a": "x"]])
    let stage = MigrationStage("Tidy") { try $0.forEach("Item") { try $0.set("typo", to: 1) } }
    let error = try await #require(throws: MigrationStageError.self) {
      try await old.open(item, through: [MigrationStage("Fine") { _ in }, stage])
    }
    #expect(error.underlyingError is ModelError)
    #expect(error.description.contains(#""Tidy" failed"#) && error.description.contains("typo"))
  }

  @Test(arguments: TestStore.persistent)
  func onlyTheDebugDescriptionQuotesAProgramsOwnError(store: TestStore) async throws {
    struct Unparsable: Error { let text: String }
    let old = try await OldStore(store, item, rows: [["a": "secret"]])
    let stage = MigrationStage("Parse") {
      try $0.forEach("Item") { throw Unparsable(text: try $0.value("a")) }
    }
    let error = try await #require(throws: MigrationStageError.self) {
      try await old.open(item, through: [stage])
    }
    #expect(error.description.contains("Unparsable") && !error.description.contains("secret"))
    #expect(error.debugDescription.contains("secret"))
  }

  @Test(arguments: TestStore.persistent)
  func aStoreErrorIsThrownAsItIs(store: TestStore) async throws {
    let old = try await OldStore(store, item, rows: [[:]])
    let stage = MigrationStage("Fill") { _ in throw StoreError(.diskFull) }
    let error = await #expect(throws: StoreError.self) {
      try await old.open(item, through: [stage])
    }
    #expect(error?.reason == .diskFull)
  }

  @Test(arguments: TestStore.persistent)
  func aStageThatLeavesValuesUnreadIsNamed(store: TestStore) async throws {
    let old = try await OldStore(store, item, rows: [["a": "x"]])
    let stage = MigrationStage("Parse", converting: ["Item.a"]) { _ in }
    let error = try await old.refusal(.item(.number("a")), through: [stage])
    #expect(error.description.contains(#"The stage "Parse" would lose these values"#))
  }
}
