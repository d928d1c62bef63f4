import Foundation
import Keepsake
import KeepsakeCoreData
import KeepsakeTesting
import Testing

struct FoundationPredicateTests {
  private static func expectAgreement(on store: TestStore, _ predicates: [Predicate<Part>])
    async throws
  {
    try await Part.checkUnsavedAndSaved(on: store) { graph in
      let parts = try graph.fetch(Part.all).map(\.wrappedValue)
      for (number, predicate) in predicates.enumerated() {
        let expected = try parts.filter(predicate.evaluate).map(\.name).joined()
        #expect(try graph.names(Part.filter(predicate)) == expected, "predicate \(number)")
      }
    }
  }

  @Test(arguments: TestStore.all)
  func comparisonsAgreeWithEvaluate(store: TestStore) async throws {
    let (least, date, price) = (Int8(2), Date(timeIntervalSinceReferenceDate: 5), Decimal(1))
    let (finish, grade, noNumber, range) = (
      Part.Finish.gloss, Part.Grade.fair, Double.nan, Int8(1)...
    )
    let (serial, box) = (Part.serial, Part.Box(width: 4))
    try await Self.expectAgreement(
      on: store,
      [
        #Predicate { _ in true }, #Predicate { $0.flag || !($0.size >= least) },
        #Predicate { $0.size < least + 1 }, #Predicate { 2 < $0.size && $0.name != "g" },
        #Predicate { $0.made > date }, #Predicate { $0.price <= price },
        #Predicate { $0.weight == 0.1 }, #Predicate { $0.ratio >= noNumber },
        #Predicate { $0.ratio != noNumber },
        #Predicate { $0.finish == finish }, #Predicate { $0.grade > grade },
        #Predicate { $0.grade.rawValue > 2 }, #Predicate { $0.serial == serial },
        #Predicate { $0.box == box }, #Predicate { $0.box.width > 1 },
        #Predicate { (1..<3).contains($0.size) }, #Predicate { range.contains($0.size) },
        #Predicate { ($0.size > 1) == $0.flag },
      ])
  }

  @Test(arguments: TestStore.all)
  func optionalsAgreeWithEvaluate(store: TestStore) async throws {
    try await Self.expectAgreement(
      on: store,
      [
        #Predicate { $0.number == nil }, #Predicate { $0.number != 2 },
        #Predicate { $0.parent != nil },
        #Predicate { ($0.number ?? 9) > 2 }, #Predicate { ($0.text ?? $0.name) < "e" },
        #Predicate { $0.text?.contains("x") == true },
        #Predicate { $0.text?.contains("x") != false },
        #Predicate { $0.text?.isEmpty ?? true }, #Predicate { $0.text?.count == nil },
        #Predicate { $0.flag ? $0.size > 0 : $0.size == 0 },
        #Predicate { if let number = $0.number { number < 2 } else { false } },
      ])
  }

  @Test(arguments: TestStore.all)
  func textAndCollectionsAgreeWithEvaluate(store: TestStore) async throws {
    let (names, numbers) = (["a", "f"], [2, nil] as [Int?])
    let letters = try Regex("[b-d]")
    try await Self.expectAgreement(
      on: store,
      [
        #Predicate { $0.name.starts(with: "b") }, #Predicate { "cab".contains($0.name) },
        #Predicate { $0.name.contains(letters) }, #Predicate { names.contains($0.name) },
        #Predicate { numbers.contains($0.number) }, #Predicate { $0.tags.contains("red") },
        #Predicate { $0.tags.isEmpty }, #Predicate { $0.bytes.count == 3 },
        #Predicate { $0.tags.contains { $0.starts(with: "R") } },
        #Predicate { $0.tags.allSatisfy { $0.count > 3 } },
        #Predicate { part in names.contains { part.name.contains($0) } },
      ])
  }

  @Test(arguments: TestStore.all)
  func arithmeticAgreesWithEvaluate(store: TestStore) async throws {
    let (price, sizes) = (Decimal(2), [Int8(1), 4])
    try await Self.expectAgreement(
      on: store,
      [
        #Predicate { $0.size + 1 > 2 }, #Predicate { $0.size % 2 == 0 },
        #Predicate { -$0.size == 3 }, #Predicate { $0.size / 2 == -1 },
        #Predicate { $0.price * price > price }, #Predicate { $0.weight * 3 > 0.3 },
        #Predicate { $0.ratio - 0.5 == 2 }, #Predicate { sizes.contains($0.size - 1) },
        #Predicate { $0.size != 0 && 6 / $0.size == 2 },
        #Predicate { if let number = $0.number { number * number < 2 } else { true } },
        #Predicate { part in sizes.contains { $0 + 1 == part.size } },
      ])
  }

  @Test(arguments: TestStore.all)
  func whatIsNotANumberAgreesWithEvaluate(store: TestStore) async throws {
    try await Self.expectAgreement(
      on: store,
      [
        #Predicate { 1 / $0.ratio > 100 }, #Predicate { $0.ratio / $0.ratio <= 1 },
        #Predicate { $0.ratio / $0.ratio == $0.ratio / $0.ratio },
        #Predicate { $0.weight / $0.weight != 1 }, #Predicate { ($0.ratio / $0.ratio).isNaN },
        #Predicate { ($0.flag ? $0.ratio / $0.ratio : 0).isNaN },
      ])
  }

  @Test(arguments: TestStore.all)
  func choicesAgreeWithEvaluate(store: TestStore) async throws {
    let (serial, grade, numbers) = (Part.serial, Part.Grade.fair, ["x": 1, "y": 2])
    let (price, id) = (Decimal(10), ObjectID<Part>(number: 1))
    try await Self.expectAgreement(
      on: store,
      [
        #Predicate { ($0.number ?? 9) * 2 > 4 }, #Predicate { ($0.text ?? $0.name).count == 1 },
        #Predicate { ($0.serial ?? serial) == serial }, #Predicate { ($0.parent ?? id) == id },
        #Predicate { ($0.flag ? $0.grade : grade) < grade },
        #Predicate { ($0.flag ? price : $0.price) > $0.price },
        #Predicate { ($0.flag ? $0.number : nil) == nil },
        #Predicate { ($0.flag ? $0.name : "x").starts(with: "x") },
        #Predicate { ($0.flag ? $0.name.count : 2) == 1 },
        #Predicate { ($0.flag ? 1 : 2) + $0.size == 2 },
        #Predicate { numbers[$0.flag ? "x" : "y"] == 1 },
      ])
  }

  @Test(arguments: TestStore.all)
  func whatWouldTrapThrows(store: TestStore) async throws {
    let cases: [(Predicate<Part>, QueryError.Reason)] = [
      (#Predicate { $0.size * 100 > 0 }, .overflow),
      (#Predicate { 6 / $0.size > 0 }, .divisionByZero),
    ]
    try await Part.checkUnsavedAndSaved(on: store) { graph in
      for (predicate, reason) in cases {
        let error = #expect(throws: QueryError.self) { try graph.count(Part.filter(predicate)) }
        #expect(error?.reason == reason)
      }
    }
  }

  @Test func anUntranslatablePartIsNamed() {
    let cases: [(Predicate<Part>, String)] = [
      (#Predicate { $0.name.count + 1 > 2 }, "arithmetic on other than stored numbers"),
      (#Predicate { $0.tags.contains { $0.count % 2 == 0 } }, "arithmetic on an attribute's"),
      (#Predicate { $0.isHeavy }, "not a stored attribute"),
      (#Predicate { $0.tags.max() == "x" }, "max()"),
      (#Predicate { $0.children == $0.children }, "Part.children"),
      (#Predicate { part in part.tags.contains { $0 == part.name } }, "more than the element"),
    ]
    for (predicate, words) in cases {
      let error = #expect(throws: PredicateTranslationError.self) { try Part.filter(predicate) }
      #expect(error?.description.contains(words) == true, "\(error?.description ?? words)")
    }
  }

  @Test func aTranslatedComparisonUsesAnIndex() async throws {
    let container = try await PersistentContainer.forTesting(Part.self, store: .sqliteInMemory)
    let wantsAll = false
    for query in try [
      Part.filter(#Predicate { wantsAll ? true : $0.number == 2 }),
      Part.filter(#Predicate { (!wantsAll ? $0.number : nil) == 2 }),
      Part.filter(format: "number == 6 / 2 + 1"),
      Part.filter(#Predicate { $0.number == 2 }), Part.filter(format: "number > 2.5"),
    ] {
      #expect(try await container.queryPlan(for: query).contains("SEARCH"))
    }
  }

  @Test(arguments: TestStore.all)
  func sortDescriptorsOrderAsFoundationDoes(store: TestStore) async throws {
    try await Part.check(on: store) { graph in
      let parts = try graph.fetch(Part.all).map(\.wrappedValue)
      let firstKeys: [SortDescriptor<Part>] = [
        SortDescriptor(\.number), SortDescriptor(\.number, order: .reverse),
        SortDescriptor(\.price), SortDescriptor(\.text),
        SortDescriptor(\.text, comparator: .lexical, order: .reverse), SortDescriptor(\.made),
      ]
      for first in firstKeys {
        let keys = [first, SortDescriptor(\.name, comparator: .lexical)]
        #expect(
          try graph.names(Part.all.sorted(by: keys))
            == parts.sorted(using: keys).map(\.name).joined())
      }
    }
  }

  @Test func aSortThatAStoreCannotGiveIsRefused() {
    for key in [SortDescriptor<Part>(\.grade), SortDescriptor(\.name.count)] {
      #expect(throws: PredicateTranslationError.self) { try Part.all.sorted(by: key) }
    }
  }
}
