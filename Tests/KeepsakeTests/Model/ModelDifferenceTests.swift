import Keepsake
import Testing

struct ModelDifferenceTests {
  private func differences(to entity: EntityDescription) throws -> [String] {
    let old = EntityDescription(name: "Feed", attributes: [.init(name: "name", type: .string)])
    return try ObjectModel(entities: [entity]).differences(from: ObjectModel(entities: [old]))
  }

  @Test func aDeclaredRenameIsNotCalledARemoval() throws {
    let title = AttributeDescription(name: "title", type: .string, formerNames: ["label", "name"])
    #expect(
      try differences(to: .init(name: "Source", attributes: [title], formerNames: ["Feed"])) == [
        "Feed was renamed to Source", "Source.name was renamed to Source.title",
      ])
  }

  @Test func aRenameDoesNotHideAChangeOfType() throws {
    let title = AttributeDescription(name: "title", type: .data, formerNames: ["name"])
    #expect(
      try differences(to: .init(name: "Feed", attributes: [title])) == [
        "Feed.name was renamed to Feed.title, and changed its type from string to data"
      ])
  }

  @Test func aChangedAttributeSaysWhatHasChanged() throws {
    func model(_ name: AttributeDescription) throws -> ObjectModel {
      try ObjectModel(entities: [.init(name: "Feed", attributes: [name])])
    }
    let old = try model(.init(name: "name", type: .string, constraints: [.pattern("a+")]))
    let new = try model(
      .init(name: "name", type: .string, isOptional: true, constraints: [.length(.init(...80))]))
    #expect(
      new.differences(from: old) == [
        #"Feed.name became optional, and lost the rule pattern "a+", and gained the rule length (at most 80)"#
      ])
  }

  @Test func aChangedRelationshipSaysWhatHasChanged() throws {
    func model(_ side: RelationshipDescription) throws -> ObjectModel {
      try ObjectModel(entities: [.init(name: "A", relationships: [side]), .init(name: "B")])
    }
    let old = try model(.init(name: "b", destination: "A", inverse: "b"))
    let new = try model(
      .init(name: "b", destination: "B", isToMany: true, deleteRule: .cascade, isOrdered: true))
    let changes = [
      "A.b changed its destination from A to B", "became to-many", "became ordered",
      "changed its inverse from b to (none)", "changed its delete rule from nullify to cascade",
    ]
    #expect(new.differences(from: old) == [changes.joined(separator: ", and ")])
    #expect(
      try differences(
        to: .init(name: "Feed", relationships: [.init(name: "name", destination: "Feed")]))
        == ["Feed.name changed from an attribute to a relationship"])
  }

  @Test func anUndeclaredRenameIsARemovalAndAnAddition() throws {
    let title = AttributeDescription(name: "title", type: .string)
    #expect(
      try differences(to: .init(name: "Feed", attributes: [title])) == [
        "Feed.name was removed", "Feed.title was added",
      ])
  }
}
