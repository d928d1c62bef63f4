import Keepsake
import KeepsakeTesting
import Testing

/// A change is saved whatever the attribute's type shows to reflection.
@Suite struct CustomMirrorTests {
  /// Keeps its order, and reflects as a set, as ordered sets and dictionaries commonly do.
  private struct OrderedTags: AttributeValue, CustomReflectable {
    var names: [String] = []

    var customMirror: Mirror { Mirror(self, unlabeledChildren: names, displayStyle: .set) }
  }

  /// Keeps its digits out of logs.
  private struct Passcode: AttributeValue, CustomReflectable, CustomDebugStringConvertible {
    var digits = ""

    var customMirror: Mirror { Mirror(self, children: [:]) }
    var debugDescription: String { "<hidden>" }
  }

  private struct Profile: Entity {
    var tags = OrderedTags()
    var passcode = Passcode()
  }

  @Test func reorderingAnOrderedSetIsSaved() async throws {
    let container = try await PersistentContainer.forTesting(Profile.self)
    let context = container.newBackgroundContext()
    let id = try await context.performAndSave {
      $0.insert(Profile(tags: OrderedTags(names: ["home", "work"]))).objectID
    }
    try await context.performAndSave { try $0.existingObject(with: id).tags.names.reverse() }
    #expect(try await context.existingObject(with: id).tags.names == ["work", "home"])
  }

  @Test func aChangeThatReflectionHidesIsSaved() async throws {
    let container = try await PersistentContainer.forTesting(Profile.self)
    let context = container.newBackgroundContext()
    let id = try await context.performAndSave {
      $0.insert(Profile(passcode: Passcode(digits: "1234"))).objectID
    }
    try await context.performAndSave { try $0.existingObject(with: id).passcode.digits = "4321" }
    #expect(try await context.existingObject(with: id).passcode.digits == "4321")
  }
}
