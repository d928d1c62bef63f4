import Foundation
import Keepsake
import KeepsakeCoreData
import Testing

struct FormatErrorTests {
  @Test(arguments: [
    ("", 1, "expected a value"), ("number ==", 10, "expected a value"),
    ("number == 1 AND", 16, "expected a value"), ("(number == 1", 13, "expected ')'"),
    ("number == 1)", 12, "expected AND"), ("5", 2, "expected an operator"),
    ("text == 'é👍🏽' x", 14, "expected AND"), ("text == 'open", 9, "closing quote"),
    ("number == 1x", 11, "not a number"), ("number ? 1", 8, "no meaning"),
    ("text ==[q] 'x'", 9, "options"), ("number == %@", 11, "no argument"),
    ("number == $v", 11, "$v has no value"), ("ANY (flag OR flag)", 1, "single comparison"),
    ("text <[l] 'x'", 8, "[l] is not supported"),
    ("children.@median.number > 1", 10, "@median is not"),
    ("FUNCTION(text, 'f') == 1", 1, "function FUNCTION is not"),
    ("tags[FIRST] == 'x'", 5, "[FIRST]"),
    ("text UTI-CONFORMS-TO 'x'", 6, "UTI-CONFORMS-TO"), ("number == %1$@", 11, "numbered"),
    ("flag AND parent.nmae == 1", 17, "Part has no stored property 'nmae'"),
    ("isHeavy == YES", 1, "no stored property"), ("number", 1, "not a Boolean"),
    ("number == 'many'", 11, "Part.number is a number"), ("text == 5", 9, "put it in quotes"),
    ("made > '2023-02-30'", 8, "write a date as"), ("serial == 'x'", 11, "a UUID"),
    ("number CONTAINS 'x'", 17, "text is needed"), ("made == text", 9, "cannot be compared"),
    ("children.name == 'x'", 18, "use ANY"), ("number BETWEEN {1}", 16, "two values"),
    ("number == {1}", 11, "IN or BETWEEN"), ("text MATCHES 'a)|(b'", 14, "regular expression"),
    ("box.width == 1", 5, "Codable attribute Part.box"),
    ("ratio & 1 == 1", 1, "& needs integers"), ("modulus:by:(price, 2) == 0", 1, "needs integers"),
    ("made * 2 > 0", 1, "* cannot be used on a date"), ("abs(text) == 1", 1, "abs needs a number"),
    ("children.@sum.name > 1", 10, "Part.name is text, which has no sum"),
    ("children.@max.box == nil", 10, "has no maximum"), ("children.@max.nmae == 1", 15, "'nmae'"),
    ("children.children.@avg.size > 1", 19, "several to-many"),
  ])
  func aFaultIsNamedWithItsPosition(format: String, position: Int, words: String) async throws {
    try await Part.check { graph in
      let error = #expect(throws: PredicateTranslationError.self) {
        try graph.count(Part.filter(format: format))
      }
      #expect(error?.position == position)
      #expect(error?.description.contains(words) == true, "\(error?.description ?? "")")
    }
  }

  @Test func argumentsMustSuitTheirPlaceholders() {
    let cases: [(String, [Any?])] = [
      ("number == 1", [1]), ("number == %d", ["1"]), ("%K == 1", [1]),
      ("ratio == %@", [Double.nan]),
      ("text == %@", [NSObject()]),
    ]
    for (format, arguments) in cases {
      #expect(throws: PredicateTranslationError.self, "\(format)") {
        try Part.all.filter(format: format, arguments: arguments)
      }
    }
  }

  @Test func nestingAndLengthAreLimitedButChainsAndListsAreNot() async throws {
    @Sendable func wrapped(_ depth: Int, _ open: String, _ close: String = "") -> String {
      String(repeating: open, count: depth) + "number == 1" + String(repeating: close, count: depth)
    }
    for open in [
      "(", "NOT ", "-", "~", "1<<", "{", "abs(", "1+", "2**", "parent.", "SUBQUERY(children,$x,",
    ] {
      let error = #expect(throws: PredicateTranslationError.self) {
        try Part.filter(format: wrapped(4_000, open))
      }
      #expect(error?.reason == .tooDeep, "\(open)")
    }
    let long = #expect(throws: PredicateTranslationError.self) {
      try Part.filter(format: wrapped(PredicateTranslationError.lengthLimit, " "))
    }
    #expect(long?.reason == .tooLong)
    try await Part.check(on: .sqlite) { graph in
      let deepest = try Part.filter(
        format: wrapped(PredicateTranslationError.nestingLimit, "(", ")"))
      #expect(try graph.names(deepest) == "a")
      try graph.expect(wrapped(1_100, "size=9 OR "), finds: "a")
      let doubling = #expect(throws: PredicateTranslationError.self) {
        try graph.count(Part.filter(format: wrapped(40, "(", ") BETWEEN {0, 1}")))
      }
      #expect(doubling?.reason == .tooLarge)
      try graph.expect("number IN %@", Array(3..<5_000), finds: "c")
      try graph.expect(
        "%@ LIKE %@", String(repeating: "a", count: 200), String(repeating: "*a", count: 40) + "b",
        finds: "")
    }
  }
}
