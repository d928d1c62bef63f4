import Foundation
import Keepsake
import KeepsakeCoreData
import KeepsakeTesting
import Testing

struct FormatCalculationTests {
  @Test(arguments: TestStore.all)
  func numbersOfAnyTypesMeet(store: TestStore) async throws {
    try await Part.checkUnsavedAndSaved(on: store) { graph in
      try graph.expect("number + size > ratio", finds: "abeg")
      try graph.expect("number + size + flag + price + weight + ratio == 10.5", finds: "b")
      try graph.expect("number / 2 == 1 AND number / 2.0 > 1", finds: "c")
      try graph.expect("size / 2 == -1", finds: "c")
      try graph.expect("abs(size) == -size AND size ** 2 == 9", finds: "c")
      try graph.expect("size * 100 == 500", finds: "e")
      try graph.expect("price * 3 == 0.3 AND weight * 1 == 0.1 AND weight - ratio == 0", finds: "a")
      try graph.expect("ratio - %@ == 0", Float(0.1), finds: "a")
      try graph.expect("number + 1 > 2.5 AND number + 1 < 1e30", finds: "bcg")
      try graph.expect("number + 1 IN {2, 3.5, nil}", finds: "ad")
      try graph.expect("flag == size", finds: "adf")
      try graph.expect("tags.@count + name.length > size + 1", finds: "ac")
      try graph.expect("box.@count == nil AND lowercase(text) BEGINSWITH 'xé'", finds: "b")
      try graph.expect("ANY children.number * size == 3", finds: "a")
      try graph.expect(
        "average({1, 2, nil}) == 1.5 AND sum({1, 0.5}) == 1.5 AND average({}) == nil",
        finds: "abcdefg")
    }
  }

  @Test(arguments: TestStore.all)
  func datesAreMovedAndSubtracted(store: TestStore) async throws {
    try await Part.checkUnsavedAndSaved(on: store) { graph in
      try graph.expect("made + number == '2001-01-01T00:00:02Z'", finds: "g")
      try graph.expect("made - parent.made == 86400.25", finds: "b")
      try graph.expect("CAST(size, 'NSDate') > made", finds: "aeg")
      try graph.expect("CAST(made, 'NSNumber') > price", finds: "b")
    }
  }

  @Test(arguments: TestStore.all)
  func dividingByZeroGivesNil(store: TestStore) async throws {
    try await Part.checkUnsavedAndSaved(on: store) { graph in
      try graph.expect("6 / number == nil AND modulus:by:(6, number) == nil", finds: "de")
      try graph.expect(
        "1 / price == nil AND 1 / ratio == nil AND 1 / weight == nil", finds: "cdefg")
      try graph.expect("size / 0 == nil AND 1 / 0 == nil AND size + nil == nil", finds: "abcdefg")
    }
  }

  @Test(arguments: TestStore.all)
  func anOverflowThrowsIfTheAnswerDependsOnIt(store: TestStore) async throws {
    try await Part.checkUnsavedAndSaved(on: store) { graph in
      for format in ["number * 9223372036854775807 > 0", "size < 9223372036854775807 + 1"] {
        let error = #expect(throws: QueryError.self) {
          try graph.count(Part.filter(format: format))
        }
        #expect(error?.reason == .overflow)
      }
      try graph.expect("number * 9223372036854775807 > 0 AND number < 2", finds: "a")
      try graph.expect("number * 9223372036854775807.0 > 9223372036854775807", finds: "bcg")
    }
  }

  @Test(arguments: TestStore.all)
  func everyFloatCanBeCalculatedWith(store: TestStore) async throws {
    try await PersistentContainer.forTesting(Part.self, store: store).closing { container in
      let weights: [Float] = [
        .infinity, .greatestFiniteMagnitude, .leastNonzeroMagnitude, -.infinity,
      ]
      try await container.transaction { graph in
        for weight in weights {
          graph.insert(Part(weight: weight, ratio: Double("\(weight)") ?? 0))
        }
      }
      let query = try Part.filter(format: "weight * 1 == ratio AND weight == ratio")
      #expect(try await container.newBackgroundContext().perform { try $0.count(query) } == 4)
    }
  }

  @Test(arguments: TestStore.all)
  func bitOperatorsHaveSwiftsPrecedence(store: TestStore) async throws {
    try await Part.checkUnsavedAndSaved(on: store) { graph in
      try graph.expect("size & 2 != 0", finds: "bg")
      try graph.expect("size & 1 << 2 == 4", finds: "ce")
      try graph.expect("size | 4 & 6 == 5", finds: "ae")
      try graph.expect("size ^ number == 1", finds: "g")
      try graph.expect("~size == 2 && size >> 1 == -2 && -7 >> 1 == -4", finds: "c")
      try graph.expect("size << 8 == 1280||size<<1<0", finds: "ce")
      try graph.expect("modulus:by:(size, 2) == -1", finds: "c")
    }
  }

  @Test(arguments: TestStore.all)
  func aggregatesAreValues(store: TestStore) async throws {
    try await Part.checkUnsavedAndSaved(on: store) { graph in
      try graph.expect("children.@sum.number > 1", finds: "a")
      try graph.expect("children.@sum.number == 0", finds: "bcdfg")
      try graph.expect("children.@avg.number == 2.5 AND average(children.size) < 0", finds: "a")
      try graph.expect("children.@avg.price == nil", finds: "cdfg")
      try graph.expect("parent.children.@sum.flag == nil", finds: "ag")
      try graph.expect("children.@sum.weight == 2 AND sum(children.size * 100) == -100", finds: "a")
      try graph.expect("children.@max.size - children.@min.size == 5", finds: "a")
      try graph.expect("children.@max.number > children.@min.number", finds: "a")
      try graph.expect("children.@max.name IN {'d', 'f'}", finds: "ae")
      try graph.expect("children.@max.made > '2001-01-02'", finds: "a")
      try graph.expect("children.@max.children.@count == 1", finds: "ab")
      try graph.expect(
        "children.children.@max.size == 5 AND children.children.@sum.size == 5", finds: "a")
      try graph.expect("SUBQUERY(children, $c, $c.flag == YES).@sum.size == -3", finds: "a")
      try graph.expect("%K == 5", "children.@sum.size", finds: "b")
    }
  }

  @Test(arguments: TestStore.all)
  func aSumMayExceedItsAttributesType(store: TestStore) async throws {
    try await Part.check(on: store) { graph in
      let g = try #require(try graph.first(Part.filter { $0.name == "g" })).objectID
      for _ in 0..<3 { graph.insert(Part(size: 100, parent: g)) }
      #expect(try graph.names(Part.filter(format: "children.@sum.size == 300")) == "g")
    }
  }
}
