import Foundation
import Keepsake
import KeepsakeTesting
import Testing

@Suite struct AggregateTests {
  typealias Product = Catalog.Product

  @Test(arguments: TestStore.all)
  func aggregatesSkipNilAndCoverTheWindow(store: TestStore) async throws {
    try await Catalog.check(on: store) { graph throws in
      let all = Product.all
      #expect(try graph.fetch(all.sum(of: \.count)) == 10)
      #expect(try graph.fetch(all.sum(of: \.value)) == Decimal(string: "19.3"))
      #expect(try graph.fetch(all.average(of: \.value)) == Decimal(string: "4.825"))
      #expect(try graph.fetch(all.average(of: \.count)) == 2.5)
      #expect(try graph.fetch(all.average(of: \.rating)) == 2.75)
      #expect(try graph.fetch(all.minimum(of: \.description)) == "x")
      #expect(try graph.fetch(all.maximum(of: \.value)) == 10)
      #expect(try graph.fetch(all.maximum(of: \.maker.name)) == "Y")
      #expect(try graph.fetch(all.offset(1).limit(2).minimum(of: \.count)) == 3)
      #expect(try graph.fetch(Catalog.Maker.all.sum(of: \.products.count)) == 3)

      let none = Product.filter { $0.count < 0 }
      #expect(try graph.fetch(none.sum(of: \.count)) == 0)
      #expect(try graph.fetch(none.sum(of: \.value)) == 0)
      #expect(try graph.fetch(none.minimum(of: \.count)) == nil)
      #expect(try graph.fetch(none.maximum(of: \.count)) == nil)
      #expect(try graph.fetch(none.average(of: \.count)) == nil)
    }
  }

  @Test(arguments: TestStore.all)
  func groupsDistinctValuesAndSelectionsIncludeNil(store: TestStore) async throws {
    try await Catalog.check(on: store) { graph throws in
      let byMaker = Product.all.grouped(by: \.maker.name)
      #expect(try graph.fetch(byMaker.count) == ["X": 1, "Y": 2, nil: 1])
      #expect(try graph.fetch(byMaker.sum(of: \.count)) == ["X": 2, "Y": 8, nil: 0])
      #expect(try graph.fetch(byMaker.average(of: \.rating)) == ["X": 1.5, "Y": nil, nil: 4])
      let byKind = Product.all.grouped(by: \.kind)
      #expect(try graph.fetch(byKind.minimum(of: \.id)) == [.tool: 1, .toy: 4])
      #expect(try graph.fetch(byKind.maximum(of: \.name)) == [.tool: "c", .toy: "d"])

      #expect(try graph.fetch(Product.all.distinct(\.kind)) == [.tool, .toy])
      #expect(try graph.fetch(Product.all.distinct(\.description)) == [nil, "x", "y"])
      #expect(try graph.fetch(Product.all.distinct(\.maker.name)) == [nil, "X", "Y"])

      let last = Product.all.offset(2)
      #expect(try graph.fetch(last.select(\.name)) == ["c", "d"])
      let own = try graph.fetch(last.select(\.id, \.description, \.tags))
      #expect(own.count == 2 && own[0] == (9, "y", []) && own[1] == (4, nil, ["big", "red"]))
      let far = try graph.fetch(last.select { ($0.name, $0.maker.owner.name) })
      #expect(far.elementsEqual([("c", "X"), ("d", nil)], by: ==))
    }
  }

  struct Amount: Entity {
    var wide = 0
    var narrow: Int8 = 0
    var money: Decimal = 0
  }

  @Test(arguments: TestStore.all)
  func aSumIsRoundedOnceAndThrowsIfItDoesNotFit(store: TestStore) async throws {
    let large = Decimal(sign: .plus, exponent: 60, significand: 1)
    let amounts = [
      Amount(wide: .max, narrow: 100, money: large), Amount(wide: 1, narrow: 100, money: 1),
      Amount(wide: -2, money: -large), Amount(money: .greatestFiniteMagnitude),
      Amount(money: .greatestFiniteMagnitude),
    ]
    try await store.inEveryState(amounts) { context throws in
      let all = Amount.all
      #expect(try await context.fetch(all.sum(of: \.wide)) == .max - 1)
      #expect(try await context.fetch(all.limit(2).average(of: \.narrow)) == 100)
      #expect(try await context.fetch(all.limit(2).average(of: \.money)) == large / 2)
      #expect(try await context.fetch(all.limit(2).sum(of: \.money)) == large)
      #expect(try await context.fetch(all.limit(3).sum(of: \.money)) == 1)
      let errors = await [
        #expect(throws: QueryError.self) { try await context.fetch(all.limit(2).sum(of: \.wide)) },
        #expect(throws: QueryError.self) { try await context.fetch(all.sum(of: \.narrow)) },
        #expect(throws: QueryError.self) { try await context.fetch(all.sum(of: \.money)) },
      ]
      #expect(errors.map { $0?.property } == ["wide", "narrow", "money"])
      #expect(errors.allSatisfy { $0?.reason == .overflow })
    }
  }
}
