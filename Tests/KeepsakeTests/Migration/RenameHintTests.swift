import Keepsake
import KeepsakeTesting
import Testing

@Suite struct RenameHintTests {
  static let cases: [(old: [String], new: [String], hints: [String])] = [
    (["author"], ["writer"], ["author writer"]),
    (["author"], ["writer", "notes"], []),
    (["colour", "read"], ["notes", "isRead", "color"], ["colour color", "read isRead"]),
    (["user_id"], ["userID", "userIDHash"], ["user_id userID"]),
    (["name"], ["firstName", "lastName"], []),
    (["createdAt", "line1"], ["updatedAt", "line2"], []),
  ]

  private func hints(in error: MigrationError) -> [String] {
    error.description.matches(of: /If Item\.(\w+) has become (\w+),/).map { "\($0.1) \($0.2)" }
  }

  @Test(arguments: TestStore.persistent)
  func onlyLikelyRenamesAreSuggested(store: TestStore) async throws {
    for (before, after, expected) in Self.cases {
      let old = try await OldStore(
        store, EntityDescription(name: "Item", attributes: before.map { .text($0) }), rows: [[:]])
      let error = try await old.refusal(
        EntityDescription(name: "Item", attributes: after.map { .text($0) }))
      #expect(hints(in: error) == expected, "\(before) to \(after)")
    }
  }

  @Test(arguments: TestStore.persistent)
  func theNewAttributeMustHoldTheOldValues(store: TestStore) async throws {
    let old = try await OldStore(store, .item(.number("size", .int16)), rows: [[:]])
    #expect(try await hints(in: old.refusal(.item(.text("fileSize")))) == [])
    #expect(try await hints(in: old.refusal(.item(.number("fileSize")))) == ["size fileSize"])
  }

  @Test(arguments: TestStore.persistent)
  func aConvertedAttributeIsNotTakenForANewOne(store: TestStore) async throws {
    let old = try await OldStore(store, .item(.text("note"), .number("age")), rows: [[:]])
    #expect(try await hints(in: old.refusal(.item(.text("age")))) == [])
  }
}
