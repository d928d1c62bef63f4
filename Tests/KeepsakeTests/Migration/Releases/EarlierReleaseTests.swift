import Foundation
import Keepsake
import KeepsakeTesting
import Testing

/// A release that works on a store to which later ones have only added.
@Suite struct EarlierReleaseTests {
  enum V1 {
    struct Place: EmbeddedValue { var city = "" }
    struct Style: AttributeValue { var size = 12 }
    struct Note: Entity {
      var text = ""
      var place: Place?
      var style = Style()

      static var rules: [Rule<Self>] { [.unique(\.text)] }
    }
  }

  enum V2 {
    struct Place: EmbeddedValue { var city = "", country = "NO" }
    struct Style: AttributeValue { var size = 12, font = "serif", id = UUID() }
    struct Note: Entity {
      var text = ""
      var place: Place?
      var style = Style()
      var isPinned = true
      var colour: String? = "grey"
      var key = UUID()
      var token = UUID().uuidString
      var made = Date()
      var folder: ObjectID<Folder>?
      var attachments = ToMany<Attachment>()

      static var rules: [Rule<Self>] {
        [
          .unique(\.text), .unique(\.key), .unique(\.token), .length(\.text, ...10),
          .relationship(\.attachments, inverse: \.note, onDelete: .cascade),
        ]
      }
    }
    struct Folder: Entity {
      var notes = ToMany<Note>()

      static var rules: [Rule<Self>] { [.relationship(\.notes, inverse: \.folder, ordered: true)] }
    }
    struct Attachment: Entity { var note: ObjectID<Note>? }
  }

  private let first: ObjectModel
  private let second: ObjectModel

  init() throws {
    first = try ObjectModel(V1.Note.self)
    second = try ObjectModel(V2.Note.self, V2.Folder.self, V2.Attachment.self)
  }

  /// Returns a store that has been through both, with the notes c, b and a in a folder.
  private func upgraded(_ store: TestStore) async throws -> OldStore {
    let old = try await OldStore(store, first) { graph in
      for text in ["a", "b", "c"] { graph.insert(V1.Note(text: text, place: V1.Place(city: text))) }
    }
    try await old.open(second).closing { container in
      try await container.transaction { graph in
        let folder = graph.insert(V2.Folder())
        for note in try graph.fetch(V2.Note.all) {
          (note.isPinned, note.colour, note.style.font) = (false, nil, "mono")
          note.place?.country = "SE"
          try folder.notes.insert(note, at: 0)
          graph.insert(V2.Attachment(note: note.objectID))
        }
      }
    }
    return old
  }

  private func notes(in store: OldStore) async throws -> [V2.Note] {
    try await store.open(second).closing {
      try await $0.newBackgroundContext().fetch(V2.Note.all).map(\.wrappedValue)
    }
  }

  @Test(arguments: TestStore.persistent)
  func openingChangesNothing(store: TestStore) async throws {
    let old = try await upgraded(store)
    let dump = try await old.open(second).closing { try await $0.dump() }
    #expect(
      try await !PersistentContainer.migrationPlan(model: first, store: old.description).isNeeded)
    for description in [old.description.readOnly(), old.description] {
      let container = try await PersistentContainer.open(model: first, store: description)
        .reopened()
      #expect(try await container.mainContext.fetch(V1.Note.all).map(\.text) == ["a", "b", "c"])
      await container.close()
    }
    #expect(
      try await !PersistentContainer.migrationPlan(model: second, store: old.description).isNeeded)
    #expect(try await old.open(second).dump() == dump)
  }

  enum Edit: CaseIterable { case object, snapshot, upsert, batch, assignment, child, main, dynamic }

  @Test(arguments: TestStore.persistent, Edit.allCases)
  func anEditLeavesTheRestInPlace(store: TestStore, edit: Edit) async throws {
    let old = try await upgraded(store)
    let before = try await notes(in: old)
    let container = try await old.open(first)
    let style = V1.Style(size: 20)
    let set: @Sendable (ObjectGraph) throws -> Void = {
      for note in try $0.fetch(V1.Note.all) { note.style = style }
    }
    let context = container.newBackgroundContext()
    switch edit {
    case .object: try await context.performAndSave(set)
    case .child: try await context.newChildContext().performAndSave(toStore: true, set)
    case .main: try await container.mainContext.performAndSave(set)
    case .snapshot:
      for note in try await context.fetch(V1.Note.all) {
        try await context.update(note.objectID) { $0.style = style }
      }
      try await context.save()
    case .upsert:
      let values = ["a", "b", "c"].map {
        V1.Note(text: $0, place: V1.Place(city: $0), style: style)
      }
      try await container.transaction {
        try $0.upsert(contentsOf: values, by: \.text, updating: .all)
      }
    case .batch: try await container.transaction { try $0.update(V1.Note.all) { $0.style = style } }
    case .assignment: try await container.update(V1.Note.all, .set(\.style, to: style))
    case .dynamic:
      try await container.transaction {
        for note in try $0.fetch(DynamicQuery("Note")) { try note.set("style", to: style) }
      }
    }
    await container.close()
    for (old, new) in zip(before, try await notes(in: old)) {
      #expect(new.style == V2.Style(size: 20, font: "mono", id: old.style.id))
      #expect(!new.isPinned && new.colour == nil && new.place?.country == "SE")
      #expect(
        (new.key, new.token, new.made, new.folder) == (old.key, old.token, old.made, old.folder))
    }
  }

  @Test(arguments: TestStore.persistent)
  func aNewObjectTakesTheLaterDefaults(store: TestStore) async throws {
    let old = try await upgraded(store)
    let start = Date()
    try await old.open(first).closing { container in
      try await container.mainContext.performAndSave { graph in
        let note = graph.insert(V1.Note(text: "d"))
        _ = try graph.count(V1.Note.all)
        note.style.size = 1
        try graph.upsert(V1.Note(text: "e", place: V1.Place()), by: \.text, updating: .all)
        try graph.insert(entity: "Note", ["text": "f"])
      }
    }
    let added = try await notes(in: old).suffix(3)
    #expect(added.allSatisfy { $0.isPinned && $0.colour == "grey" && $0.style.font == "serif" })
    #expect(added.allSatisfy { $0.made >= start && $0.folder == nil })
    #expect(
      added.map(\.place?.country) == [nil, "NO", nil] && added.map(\.style.size) == [1, 12, 12])
    #expect(Set(added.map(\.style.id)).count == 3)
  }

  @Test(arguments: TestStore.persistent)
  func laterPartsComeAndGoWithTheirValue(store: TestStore) async throws {
    let old = try await upgraded(store)
    try await old.open(first).closing { container in
      try await container.transaction { for note in try $0.fetch(V1.Note.all) { note.place = nil } }
      try await container.transaction { try $0.first(V1.Note.all)?.place = V1.Place(city: "Oslo") }
    }
    #expect(try await notes(in: old).map(\.place?.country) == ["NO", nil, nil])
  }

  @Test(arguments: TestStore.persistent)
  func theLaterRulesHoldAndUndoBringsAllBack(store: TestStore) async throws {
    let old = try await upgraded(store)
    let before = try await notes(in: old)
    try await old.open(first).closing { container in
      await #expect(throws: ObjectValidationError.self) {
        try await container.transaction { _ = $0.insert(V1.Note(text: "far too long a text")) }
      }
      let context = container.newBackgroundContext()
      context.isUndoEnabled = true
      try await context.performAndSave { try $0.delete(V1.Note.filter { $0.text == "a" }) }
      try await context.undo()
      try await context.save()
      try await container.delete(V1.Note.filter { $0.text == "b" })
    }
    try await old.open(second).newBackgroundContext().perform { graph in
      let notes = try #require(try graph.first(V2.Folder.all)).notes
      #expect(notes.map(\.key) == [before[2].key, before[0].key])
      #expect(notes.map(\.style) == [before[2].style, before[0].style])
      #expect(notes.allSatisfy { $0.colour == nil })
      #expect(try graph.count(V2.Attachment.all) == 2)
    }
  }

  @Test func bothReleasesMayBeOpenAtOnce() async throws {
    let old = try await upgraded(.sqlite)
    let later = try await old.open(second)
    try await old.open(first).transaction { _ = $0.insert(V1.Note(text: "d")) }
    #expect(try await later.mainContext.count(V2.Note.filter { $0.isPinned }) == 1)
  }

  @Test(arguments: TestStore.persistent)
  func aBackupHoldsAllAndSuitsBothReleases(store: TestStore) async throws {
    let old = try await upgraded(store)
    let dump = try await old.open(second).closing { try await $0.dump() }
    let backup = try TestStore.binary.makeDescription()
    try await old.open(first).closing { try await $0.backup(to: backup) }
    try await PersistentContainer.restore(old.description, from: backup)
    #expect(try await old.open(first).closing { try await $0.mainContext.count(V1.Note.all) } == 3)
    #expect(try await old.open(second).dump() == dump)
  }

  @Test(arguments: TestStore.persistent)
  func eachOfSeveralStoresMayBeFromALaterRelease(store: TestStore) async throws {
    struct Draft: Entity { var text = "" }
    let old = try await upgraded(store)
    let container = try await PersistentContainer.open(
      model: ObjectModel(V1.Note.self, Draft.self),
      stores: [old.description.holding(V1.Note.self), .inMemory]
    ).reopened()
    try await container.transaction { _ = ($0.insert(V1.Note(text: "d")), $0.insert(Draft())) }
    await container.close()
    #expect(try await notes(in: old).map(\.isPinned) == [false, false, false, true])
  }

  @Test(arguments: TestStore.persistent)
  func aLaterCaseIsInTheWayOnlyOnceItIsStored(store: TestStore) async throws {
    typealias Cases = ChangedCaseTests
    let old = try await OldStore(store, holding: [Cases.Two.paper])
    #expect(try await old.read(as: Cases.Three.self) == [.paper])
    try await old.edit(Cases.Two.self) { $0 = .audio }
    #expect(try await old.read(as: Cases.Three.self) == [.audio])
    try await old.edit(Cases.Three.self) { $0 = .braille }
    #expect(try await old.refusal(as: Cases.Two.self).description.contains("braille"))
  }

  @Test(arguments: TestStore.persistent)
  func anElementKeepsItsLaterFieldsWhereverItMoves(store: TestStore) async throws {
    struct Early: AttributeValue, Hashable { var name: String, count = 0 }
    struct Late: DefaultedValue, Hashable { var name = "", count = 0, rest = -1 }
    struct Plan<Step: AttributeValue & Hashable>: AttributeValue {
      var list: [Step], set: Set<Step>
    }
    let steps = ["a", "b", "c", "d"].enumerated().map { Early(name: $1, count: $0) }
    let old = try await OldStore(store, holding: [Plan(list: steps, set: Set(steps))])
    try await old.edit(Plan<Late>.self) { plan in
      for place in plan.list.indices { plan.list[place].rest = place }
      plan.set = Set(plan.list)
    }
    try await old.edit(Plan<Early>.self) { plan in
      plan.list = [Early(name: "e", count: 9), steps[3], Early(name: "b", count: 7), steps[0]]
      plan.list.append(Early(name: "f", count: 8))
      plan.set = Set(plan.list)
    }
    let plan = try #require(try await old.read(as: Plan<Late>.self)[0])
    #expect(plan.list.map(\.rest) == [-1, 3, 1, 0, -1] && plan.set == Set(plan.list))
  }
}
