import Keepsake
import KeepsakeTesting
import Testing

@Suite struct TextMatchTests {
  struct Line: Entity {
    var text = ""

    static var rules: [Rule<Self>] { [.index(\.text)] }
  }

  static let texts = [
    "Élan", "e\u{301}lan", "elan", "Москва", "Straße", "ΟΔΟΣ", "50%_'\"\\", "a\0É", "x\r\ny", "한글",
    "👩‍👩‍👧", "", "\u{FEFF}É", "Việt", "שָׁלוֹם", "\u{10400}", "がき", "ǅ", "كِتَاب",
  ]

  typealias Test = @Sendable (QueryValue<String>) -> QueryCondition
  static let loose: TextOptions = [.caseInsensitive, .diacriticInsensitive]
  static let searches: [(expected: [String], test: Test)] = [
    (["Élan", "élan"], { $0.contains("élan", options: .caseInsensitive) }),
    (["Москва"], { $0.hasPrefix("моск", options: .caseInsensitive) }),
    (["élan", "elan"], { $0.equals("elan", options: .diacriticInsensitive) }),
    (["Élan", "élan", "elan"], { $0.hasPrefix("ÈL", options: loose) }),
    (["Straße"], { $0.hasSuffix("SSE", options: .caseInsensitive) }),
    (["ΟΔΟΣ"], { $0.equals("οδος", options: .caseInsensitive) }),
    (["ΟΔΟΣ"], { $0.equals("οδός", options: loose) }),
    (["Việt"], { $0.equals("VIET", options: loose) }),
    (["שָׁלוֹם"], { $0.equals("שלום", options: .diacriticInsensitive) }),
    (["\u{10400}"], { $0.equals("\u{10428}", options: .caseInsensitive) }),
    (["كِتَاب"], { $0.equals("كتاب", options: loose) }),
    (["ǅ"], { $0.equals("Ǆ", options: .caseInsensitive) }),
    (["a\0É", "\u{FEFF}É"], { $0.hasSuffix("e", options: loose) && !$0.hasPrefix("S") }),
    (["\u{FEFF}É"], { $0.hasPrefix("\u{FEFF}", options: loose) }),
    (["한글"], { $0.hasPrefix("한", options: loose) }),
    ([], { $0.hasPrefix("하", options: loose) || $0.hasPrefix("か", options: loose) }),
    (["elan"], { $0.hasPrefix("e") }), (["élan"], { $0.hasPrefix("e\u{301}") }),
    (["50%_'\"\\"], { $0.contains("%") && $0.contains("_") && $0.hasSuffix("'\"\\") }),
    (["a\0É"], { $0.contains("\0") }), (["x\r\ny"], { $0.contains("\r\n") }),
    ([], { $0.contains("\r") || $0.contains("👧") || $0.hasPrefix("\u{10FFFF}") }),
    (texts, { $0.contains("") && $0.hasSuffix("") && $0.hasPrefix($0) }), ([""], { $0.isEmpty }),
  ]

  @Test(arguments: TestStore.all)
  func searchesGoByWholeCharactersInAllOfUnicode(store: TestStore) async throws {
    try await store.inEveryState(Self.texts.map(Line.init)) { context throws in
      for (expected, test) in Self.searches {
        let found = try await context.fetch(Line.filter { test($0.text) }).map(\.text)
        #expect(found == expected)
      }
    }
  }

  @Test(arguments: TestStore.all)
  func naturalOrderCountsNumbersFirstAndCaseLast(store: TestStore) async throws {
    let texts = [
      "", "2", "10", "99999999999999999999", "100000000000000000000", "Apple", "apple", "Éclair",
      "edge", "file", "file 02", "file 2", "File 2b", "file 10", "Zoo",
    ]
    try await store.inEveryState(texts.reversed().map(Line.init)) { context throws in
      let rising = Line.all.sorted(by: \.text, natural: true)
      #expect(try await context.fetch(rising).map(\.text) == texts)
      let falling = Line.all.sorted(by: \.text, .descending, natural: true).limit(2)
      #expect(try await context.fetch(falling).map(\.text) == ["Zoo", "file 10"])
    }
  }

  /// Common scripts are folded by a table, unless the text also has a letter such as alef.
  @Test(arguments: [.caseInsensitive, .diacriticInsensitive, loose])
  func foldingDoesNotDependOnTheRestOfTheText(options: TextOptions) {
    let ranges: [ClosedRange<UInt32>] = [
      1...0x2FF, 0x391...0x3CE, 0x400...0x482, 0x2010...0x2027, 0x20A0...0x20BF, 0x3000...0x3029,
      0x3041...0x3096, 0x30A1...0x30FC, 0x4E00...0x9FFF, 0xAC00...0xD7A3, 0xFF01...0xFF5E,
      0x1F300...0x1FAFF,
    ]
    for range in ranges + [0x1F3FB...0x1F3FF] {
      for start in stride(from: range.lowerBound, through: range.upperBound, by: 32) {
        let scalars = (start...min(start + 31, range.upperBound)).compactMap(Unicode.Scalar.init)
        let text = "éИ" + String(String.UnicodeScalarView(scalars))
        #expect(Array((options.fold(text) + "א").utf8) == Array(options.fold(text + "א").utf8))
      }
    }
  }
}
