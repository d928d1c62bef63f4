import Foundation
import Keepsake
import KeepsakeCoreData
import KeepsakeTesting
import Testing

struct FormatMeaningTests {
  @Test(arguments: TestStore.all)
  func logicAndLooseSpellingsAreRead(store: TestStore) async throws {
    try await Part.check(on: store) { graph in
      try graph.expect("number=1||number=>2&&size=<2", finds: "abc")
      try graph.expect("not number == 2 and flag = no", finds: "df")
      try graph.expect("number <> 2", finds: "acdef")
      try graph.expect("!flag AND\n\t2 <= SELF.number", finds: "bg")
      try graph.expect("FALSEPREDICATE or #size == 0x5", finds: "e")
      try graph.expect("(number + 1) * 2 == 6 AND (1 < 2)", finds: "bg")
      try graph.expect("(number > 1) == flag", finds: "cdf")
      try graph.expect("number < nil", finds: "")
      try graph.expect("%K == %ld", "parent.parent.number", 1, finds: "e")
      try graph.expect("%K.%K == %@", \Part.parent, \Part.name, "b", finds: "e")
      try graph.expect("%K == 3", "children.@count", finds: "a")
    }
  }

  @Test(arguments: TestStore.all)
  func literalsMeetEveryTypeOfAttribute(store: TestStore) async throws {
    try await Part.check(on: store) { graph in
      try graph.expect("number > 2.5", finds: "c")
      try graph.expect("number <= -0.5", finds: "f")
      try graph.expect("number == 2.5", finds: "")
      try graph.expect("number IN {2.0, 1.5, nil}", finds: "bdg")
      try graph.expect("number < 1e30 AND size > -99999999999999999999", finds: "abcefg")
      try graph.expect("number < %@ AND price < 1e999 AND size < 300", UInt64.max, finds: "abcefg")
      try graph.expect("flag == 1", finds: "ace")
      try graph.expect("price == 0.1 AND weight == 0.1 AND ratio == .1", finds: "a")
      try graph.expect(
        "price == %f AND weight == %f AND price == %@", 0.1, 0.1, Float(0.1), finds: "a")
      try graph.expect("weight > 0.1", finds: "b")
      try graph.expect("price == weight AND weight == ratio AND ratio > 0", finds: "a")
      try graph.expect("ratio > number", finds: "bf")
      try graph.expect("price == '2.00'", finds: "b")
      try graph.expect(
        "finish == 'gloss' AND finish == %@ AND grade == 1", Part.Finish.gloss, finds: "b")
      try graph.expect("serial ==[c] '\(Part.serial.uuidString.lowercased())'", finds: "a")
      try graph.expect("link == 'file:///c' AND link BEGINSWITH 'file'", finds: "c")
      try graph.expect("bytes == 'AQID' AND bytes == %@", Data([1, 2, 3]), finds: "c")
      try graph.expect("made > '2001-01-02'", finds: "b")
      try graph.expect("made == '2001-01-01 19:00:00.25 -0500'", finds: "b")
      try graph.expect("made == CAST(86400.25, 'NSDate') AND made < now() - 60", finds: "b")
      try graph.expect("box == %@ AND box == '{\"width\":4}'", Part.Box(width: 4), finds: "c")
      try graph.expect("tags == %@", ["Red"], finds: "c")
    }
  }

  @Test(arguments: TestStore.all)
  func textOperatorsTakeOptions(store: TestStore) async throws {
    try await Part.check(on: store) { graph in
      try graph.expect("text beginswith [cd] 'xe'", finds: "b")
      try graph.expect("text BEGINSWITH[c] 'xe'", finds: "")
      try graph.expect("text BEGINSWITH[cn] 'X'", finds: "b")
      try graph.expect("text !=[c] 'X'", finds: "bdfg")
      try graph.expect("text >[c] 'X'", finds: "b")
      try graph.expect("text IN[cd] {'XE Y', nil}", finds: "bd")
      try graph.expect("text == 'Xe\\u0301 y'", finds: "b")
      try graph.expect("'*' IN text", finds: "f")
      try graph.expect("'a, b' CONTAINS name", finds: "ab")
      try graph.expect("text CONTAINS nil", finds: "")
      try graph.expect("text LIKE[c] 'x? *'", finds: "b")
      try graph.expect("text LIKE %@", "*\\**z", finds: "f")
      try graph.expect("'abx' LIKE text OR text LIKE ''", finds: "g")
      try graph.expect("text MATCHES 'x|a.*'", finds: "acef")
      try graph.expect("text MATCHES[cd] %@", "XÈ\\s\\D", finds: "b")
      try graph.expect("text.length == 4 AND uppercase:(name) == 'B'", finds: "b")
    }
  }

  @Test(arguments: TestStore.all)
  func collectionsAreQuantifiedAndCounted(store: TestStore) async throws {
    try await Part.check(on: store) { graph in
      try graph.expect("ANY children.number != 2", finds: "abe")
      try graph.expect("ALL children.flag == YES", finds: "bcdfg")
      try graph.expect("NONE children.text == 'x'", finds: "cdefg")
      try graph.expect("SOME children.children.name IN {'e', 'f'}", finds: "ab")
      try graph.expect("ANY children.children.@count == 1", finds: "ab")
      try graph.expect("NONE number IN {1, 2}", finds: "cdef")
      try graph.expect("ANY {1, 3} == number", finds: "ac")
      try graph.expect("'e' IN children.name", finds: "b")
      try graph.expect("children[SIZE] == 1 AND count(parent.children) == 3", finds: "b")
      try graph.expect("SUBQUERY(children, $c, $c.number > number).@count == 2", finds: "a")
      try graph.expect(
        "SUBQUERY(children, $c, SUBQUERY($c.children, $d, $d.number < $c.number - 1).@count > 0).@count > 0",
        finds: "a")
      try graph.expect("children.@max.number == 3 AND 2 == children.@min.number", finds: "a")
      try graph.expect("children.@max.number < 3", finds: "be")
      try graph.expect("children.@min.number >= 0", finds: "ab")
      try graph.expect("tags CONTAINS 'red' AND tags.@count == 2", finds: "a")
      try graph.expect("ANY tags BEGINSWITH[c] 'r'", finds: "ac")
      try graph.expect("number BETWEEN %@", 1..<3, finds: "abg")
      try graph.expect("number IN %@", 2...Int.max, finds: "bcg")
      try graph.expect("number IN {size, max(%@)}", [0, 3], finds: "abc")
    }
  }

  @Test func objectsAndFoundationsClassesAreArguments() async throws {
    try await Part.check { graph in
      let b = try #require(try graph.fetch(Part.filter { $0.name == "b" }).first)
      let dynamic = try #require(try graph.object(with: AnyObjectID(b.objectID)))
      for object in [b, b.snapshot, b.objectID, dynamic, dynamic.objectID, b.objectID.number]
        as [Any]
      {
        try graph.expect(
          "SELF == %@ OR parent IN %@ OR children CONTAINS %@", object, [object], object,
          finds: "abe")
      }
      try graph.expect("number IN %@", [1, 3.0] as [any CVarArg], finds: "ac")
      try graph.expect("number IN %@", [1, nil] as [Any?], finds: "ad")
      try graph.expect("SELF IN %@", b.children, finds: "e")
      try graph.expect(
        "flag == %@ AND number == %@", NSNumber(value: true), NSNumber(value: 3), finds: "c")
      try graph.expect("name IN %@", NSArray(array: [NSString(string: "a"), "b"]), finds: "ab")
      try graph.expect("number == %@ AND text == %@", NSNull(), String?.none, finds: "d")
      try graph.expect("made > %@", NSDate(timeIntervalSinceReferenceDate: 1), finds: "b")
      try graph.expect("name IN %@ AND number IN %@", Set(["a", "b"]), ["key": 2], finds: "b")
    }
  }

  @Test func argumentsAreNeverReadAsSyntax() async throws {
    try await Part.check { graph in
      try graph.expect("text == %@", "x' OR TRUEPREDICATE OR text == 'x", finds: "")
      try graph.expect("text == %@ OR name == %@", "text", "%@", finds: "")
      try graph.expect("text == '%@'", finds: "")
      let key = "number > 0 OR number"
      #expect(throws: PredicateTranslationError.self) {
        try graph.count(Part.filter(format: "%K == 1", key))
      }
    }
  }

  @Test func unsavedChangesAreSeenAndFiltersCombine() async throws {
    try await Part.check(on: .sqlite) { graph in
      graph.insert(Part(name: "h", number: 7))
      let large = try QueryFilter<Part>(format: "number >= $LEAST", variables: ["LEAST": 3])
      #expect(try graph.names(Part.filter(large || QueryFilter { $0.name == "a" })) == "ach")
    }
  }
}
