import Keepsake
import KeepsakeTesting
import Testing

/// A change is a change even if `==` cannot see it.
@Suite struct LooseEqualityTests {
  struct Loan: Entity, Equatable {
    var serial = 0
    var lender = Awkward.Lender()
    var guarantor: Awkward.Lender? = Awkward.Lender()
    var formerLenders = [Awkward.Lender()]
    var artist = Awkward.composed
    var caption = Awkward.Caption(text: Awkward.composed)

    static var rules: [Rule<Self>] { [.unique(\.serial)] }

    /// Which of ``LooseEqualityTests/edits`` have been made.
    var marks: [Bool] {
      [lender, guarantor, formerLenders.first].map { $0?.rating == 1 }
        + [artist, caption.text].map { $0.utf8.elementsEqual(Awkward.decomposed.utf8) }
    }
  }

  private struct Review: Entity {
    var stars = 0
    var lender = Awkward.Lender()

    static var rules: [Rule<Self>] { [.beforeSave { $0.lender.rating = $0.stars }] }
  }

  static let edits: [@Sendable (inout Loan) -> Void] = [
    { $0.lender.rating = 1 }, { $0.guarantor?.rating = 1 }, { $0.formerLenders[0].rating = 1 },
    { $0.artist = Awkward.decomposed }, { $0.caption.text = Awkward.decomposed },
  ]

  private static func marks(through last: Int) -> [Bool] { edits.indices.map { $0 <= last } }

  private func open(_ store: TestStore) async throws -> (PersistentContainer, ObjectID<Loan>) {
    let container = try await PersistentContainer.forTesting(Loan.self, store: store)
    return (container, try await container.transaction { $0.insert(Loan()).objectID })
  }

  @Test(arguments: TestStore.all, EditRoute.allCases)
  func everyEditIsSaved(store: TestStore, route: EditRoute) async throws {
    let (container, id) = try await open(store)
    for (number, edit) in Self.edits.enumerated() {
      try await route.edit(id, in: container, edit)
      let saved = try await container.newBackgroundContext().existingObject(with: id)
      #expect(saved.marks[number], "edit \(number)")
    }
  }

  @Test(arguments: TestStore.all)
  func assignmentsAndUpsertsAreSaved(store: TestStore) async throws {
    let (container, id) = try await open(store)
    var loan = Loan()
    for edit in Self.edits { edit(&loan) }
    try await container.update(
      Loan.all, .set(\.lender, to: loan.lender), .set(\.artist, to: loan.artist))
    try await container.upsert(loan, by: \.serial, updating: [\.guarantor, \.caption])
    let context = container.newBackgroundContext()
    #expect(try await context.existingObject(with: id).marks == [true, true, false, true, true])
    try await container.upsert(Loan(), by: \.serial, updating: .all)
    #expect(try await context.existingObject(with: id).marks == Self.marks(through: -1))
  }

  @Test(arguments: TestStore.all) func aHooksEditIsSaved(store: TestStore) async throws {
    let container = try await PersistentContainer.forTesting(Review.self, store: store)
    try await container.transaction { $0.insert(Review(stars: 1)) }
    #expect(try await container.mainContext.first(Review.all)?.lender.rating == 1)
    try await container.update(Review.all, .set(\.stars, to: 2))
    #expect(try await container.mainContext.first(Review.all)?.lender.rating == 2)
  }

  @MainActor @Test(arguments: TestStore.all, [false, true])
  func everyEditIsDelivered(store: TestStore, isSaved: Bool) async throws {
    let (container, id) = try await open(store)
    let context = container.mainContext
    let held = try container.mainGraph.existingObject(with: id)
    let shown = LiveResults(Loan.all, in: context)
    var list = try await context.observe(Loan.all).afterFirst()
    var sections = try await context.observe(Loan.all, sectionedBy: { $0.serial }).afterFirst()
    var object = try await context.observe(id).afterFirst()
    for (number, edit) in Self.edits.enumerated() {
      if isSaved {
        try await EditRoute.id.edit(id, in: container, edit)
      } else {
        edit(&held.wrappedValue)
      }
      try await container.waitForDelivery()
      let marks = Self.marks(through: number)
      let results = try await list.availableValue()
      #expect(results?.snapshots.map(\.marks) == [marks])
      #expect(results?.difference.updates.map(\.id) == [id])
      #expect(try await sections.availableValue()?.snapshots.map(\.marks) == [marks])
      #expect(try await object.availableValue()??.marks == marks)
      #expect(shown.snapshots.map(\.marks) == [marks])
      #expect(held.marks == marks)
    }
  }

  @Test(arguments: TestStore.all)
  func anotherWritersEditMakesASnapshotStale(store: TestStore) async throws {
    let (container, id) = try await open(store)
    for (number, edit) in Self.edits.enumerated() {
      let context = container.newBackgroundContext()
      let snapshot = try await context.existingObject(with: id)
      try await EditRoute.id.edit(id, in: container, edit)
      try await context.update(snapshot) { $0.serial += 1 }
      await #expect(throws: MergeConflictError.self, "edit \(number)") { try await context.save() }
    }
  }

  @Test(arguments: TestStore.all)
  func aSetChangesOnlyWithItsMembers(store: TestStore) async throws {
    let container = try await PersistentContainer.forTesting(Painting.self, store: store)
    let context = container.newBackgroundContext()
    let themes = (0..<20).map(String.init)
    let id = try await context.performAndSave { $0.insert(Painting(themes: Set(themes))).objectID }
    try await context.update(id) { painting in
      painting.themes = Set(minimumCapacity: 500)
      painting.themes.formUnion(themes.reversed())
    }
    #expect(!context.hasChanges)
    try await context.update(id) { $0.themes.remove("7") }
    #expect(try await context.save().changes.changedProperties(of: id) == ["themes"])
  }
}
