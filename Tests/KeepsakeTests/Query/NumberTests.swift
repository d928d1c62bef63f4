import Foundation
import Keepsake
import KeepsakeTesting
import Testing

/// A calculation gives what Swift's own gives for the type.
@Suite struct NumberTests {
  struct Sample: Entity {
    var small: Int8 = -128
    var byte: UInt8 = 200
    var word: UInt = 5
    var whole = -7
    var single: Float = 0.1
    var real = 2.5
    var huge = Double.greatestFiniteMagnitude
    var money = Decimal(-19) / 10
    var missing: Int?
  }

  private struct Calculator {
    let graph: ObjectGraph

    func expect<Value: Equatable & Sendable>(
      _ expected: Value?, sourceLocation: SourceLocation = #_sourceLocation,
      _ value: (QueryPath<Sample>) -> QueryValue<Value>
    ) throws {
      let found: [Value?] = try graph.fetch(Sample.all.select(values: value))
      #expect(found == [expected], sourceLocation: sourceLocation)
      let count = try graph.count(Sample.filter { value($0) == expected })
      #expect(count == 1, sourceLocation: sourceLocation)
    }

    func expectOverflow<Value: Sendable>(
      sourceLocation: SourceLocation = #_sourceLocation,
      _ value: (QueryPath<Sample>) -> QueryValue<Value>
    ) {
      let query: ValueQuery<[Value?]> = Sample.all.select(values: value)
      let error = #expect(throws: QueryError.self, sourceLocation: sourceLocation) {
        try graph.fetch(query)
      }
      #expect(error?.reason == .overflow, sourceLocation: sourceLocation)
    }
  }

  private func check(on store: TestStore, _ check: @Sendable (Calculator) throws -> Void)
    async throws
  {
    try await store.inEveryState([Sample()]) { context in
      try await context.perform { try check(Calculator(graph: $0)) }
    }
  }

  @Test(arguments: TestStore.all)
  func anIntegerMustFitItsOwnType(store: TestStore) async throws {
    try await check(on: store) { sample in
      try sample.expect(UInt8.max) { $0.byte + 55 }
      try sample.expect(Int8(-1)) { $0.small + 127 }
      try sample.expect(-3) { $0.whole / 2 }
      try sample.expect(-1) { $0.whole % 2 }
      sample.expectOverflow { $0.byte + 56 }
      sample.expectOverflow { $0.word - 6 }
      sample.expectOverflow { -$0.small }
      sample.expectOverflow { abs($0.small) }
      sample.expectOverflow { $0.small / -1 }
    }
  }

  @Test(arguments: TestStore.all)
  func bitsAreThoseOfTheType(store: TestStore) async throws {
    try await check(on: store) { sample in
      try sample.expect(UInt8(55)) { ~$0.byte }
      try sample.expect(Int8.max) { ~$0.small }
      try sample.expect(UInt(4)) { $0.word & ~1 }
      try sample.expect(UInt(2)) { ~$0.word & 7 }
      try sample.expect(UInt(0)) { $0.word & ~$0.word }
      sample.expectOverflow { ~$0.word }
      for places in [Int8.min, -8, -1, 0, 1, 7, 8, 63, 64, 127] {
        try sample.expect(Int8.min >> places) { $0.small >> places }
        try sample.expect(-7 << Int(places)) { $0.whole << Int(places) }
        try sample.expect(UInt8(200) << places.magnitude) { $0.byte << places.magnitude }
      }
    }
  }

  @Test(arguments: TestStore.all)
  func aFloatIsRoundedAtEachStep(store: TestStore) async throws {
    try await check(on: store) { sample in
      let single = Sample().single
      let square = single * single
      try sample.expect(square + single) { $0.single * $0.single + $0.single }
      try sample.expect(single / 3) { $0.single / 3 }
      try sample.expect(Float.infinity) { $0.huge.converted(to: Float.self) }
      try sample.expect(Double(single)) { $0.single.converted(to: Double.self) }
    }
  }

  @Test(arguments: TestStore.all)
  func aDoubleGoesToInfinityAndWhatIsNotANumberIsNil(store: TestStore) async throws {
    try await check(on: store) { sample in
      try sample.expect(Double.infinity) { $0.huge * 2 }
      try sample.expect(-Double.infinity) { -$0.real / 0 }
      try sample.expect(Double?.none) { $0.huge * 2 - Double.infinity }
      try sample.expect(Double?.none) { ($0.real - $0.real) / 0 }
    }
  }

  @Test(arguments: TestStore.all)
  func aConversionDropsTheFractionAndMustFit(store: TestStore) async throws {
    try await check(on: store) { sample in
      try sample.expect(-1) { $0.money.converted(to: Int.self) }
      try sample.expect(UInt8(2)) { $0.real.converted(to: UInt8.self) }
      try sample.expect(Decimal(1) / 10) { $0.single.converted(to: Decimal.self) }
      try sample.expect(-3.5) { $0.whole.converted(to: Double.self) / 2 }
      sample.expectOverflow { $0.whole.converted(to: UInt.self) }
      sample.expectOverflow { $0.byte.converted(to: Int8.self) }
      sample.expectOverflow { $0.huge.converted(to: Int.self) }
      sample.expectOverflow { $0.huge.converted(to: Decimal.self) }
    }
  }

  @Test(arguments: TestStore.all)
  func nilSpreadsUntilItIsReplaced(store: TestStore) async throws {
    try await check(on: store) { sample in
      try sample.expect(Int?.none) { $0.missing + 1 }
      try sample.expect(Int?.none) { $0.missing / 0 }
      try sample.expect(4) { ($0.missing ?? 3) + 1 }
      try sample.expect(-7) { $0.missing ?? $0.missing ?? $0.whole }
    }
  }
}
