import Foundation
import Keepsake
import KeepsakeTesting
import Testing

@Suite struct XMLStoreTests {
  let folder: TemporaryFolder
  var url: URL { folder["store"] }
  var store: StoreDescription { .xml(url) }

  init() throws {
    folder = try TemporaryFolder()
  }

  private func stockedText() async throws -> String {
    try await String(contentsOf: Depot.make(store), encoding: .utf8)
  }

  private func expectToSurvive(_ texts: [String]) async throws {
    let container = try await Depot.open(store)
    try await container.transaction { for text in texts { $0.insert(Depot.Sign(text: text)) } }
    let signs = try await container.reopened().newBackgroundContext().fetch(Depot.Sign.all)
    try #require(signs.count == texts.count)
    for (sign, text) in zip(signs, texts) {
      let isSame = Data(sign.text.utf8) == Data(text.utf8)
      #expect(isSame, "\(text.prefix(40).debugDescription)")
    }
  }

  @Test func anyTextSurvives() async throws {
    let pieces = [
      "", " ", "\t", "\n", "\r", "\r\n", "\0", "\u{1}", "\u{7F}", "\u{85}", "\u{A0}", "\u{2028}",
      "\u{FEFF}", "\u{FFFD}", "\u{FFFE}", "\u{FFFF}", "\u{10FFFF}", "&", "&amp;", "&#0;", "<",
      "]]>",
      "<![CDATA[", "<!--", "\"", "'", "</keepsake>", "<_part>", "e\u{301}", "é", "👩‍👩‍👧", "x",
    ]
    var random = SeededGenerator(seed: 1)
    let mixtures = SeededGenerator.seeds(200).map { _ in
      pieces.shuffled(using: &random).prefix(Int.random(in: 2...4, using: &random)).joined()
    }
    try await expectToSurvive(pieces + mixtures)
  }

  @Test func aValueOverTenMegabytesSurvives() async throws {
    try await expectToSurvive([String(repeating: "😀😀😀😀😀😀 é<", count: 380_000)])
  }

  @Test func aChangeToOneValueChangesOneLine() async throws {
    let before = try await stockedText().split(separator: "\n")
    try await Depot.open(store).closing {
      try await $0.transaction { try $0.first(Depot.Crate.all)?.weight = 8 }
    }
    let after = try String(contentsOf: url, encoding: .utf8).split(separator: "\n")
    #expect(before.count == after.count)
    #expect(zip(before, after).filter(!=).map(\.1) == ["    <weight>8</weight>"])
  }

  @Test func theSameWorkGivesTheSameFile() async throws {
    let other = try await Depot.make(.xml(folder["other"]))
    #expect(try await stockedText() == String(contentsOf: other, encoding: .utf8))
  }

  static let edits: [[String]] = [
    ["\n", "\r\n"], ["\n", "\r"], ["\n  ", "\n\t\t"], [">\n    <", "><"],
    ["<?xml", "\u{FEFF}<?xml"], ["<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", ""],
    ["format=\"2\" nextID", "nextID", "\">\n  <_model>", "\" format='2' >\n  <_model>"],
    ["<keepsake", "<!-- mine --><?editor x?>\n<keepsake", "<label>a", "<!-- x --><label>a<!---->"],
    ["</keepsake>", "</keepsake >\n<!-- end -->"], ["é", "&#xE9;"],
    ["<label>a", "<?x?><label>a<?y ?><![CDATA[]]><!-- <?z -->"], ["<weight>7<", "<weight>\n 7\n<"],
    ["one &amp; &lt;two&gt;\nthree", "<![CDATA[one & <two>\nthree]]>"],
    ["one &amp; &lt;two&gt;\nthree", "<![CDATA[one & <two>\nthree]]>", "\n", "\r\n"],
    ["one &amp; &lt;two&gt;\nthree", "<![CDATA[one & <two>\nthree]]>", "\n", "\r"],
    ["<label>b</label>\n    <weight>7</weight>", "<weight>7</weight><label>b</label>"],
  ]

  @Test(arguments: edits) func anEditedFileReadsTheSame(replacements: [String]) async throws {
    let expected = try await Depot.stocked(store).closing { try await $0.dump() }
    for place in stride(from: 0, to: replacements.count, by: 2) {
      try url.replaceText(replacements[place], with: replacements[place + 1])
    }
    #expect(try await Depot.dump(store) == expected)
  }

  @Test(arguments: ["UTF-16", "ISO-8859-1", "windows-1252"])
  func aFileInAnotherEncodingReadsTheSame(name: String) async throws {
    let text = try await stockedText().replacingOccurrences(of: "UTF-8", with: name)
    let expected = try await Depot.dump(store)
    try #require(text.data(using: name == "UTF-16" ? .utf16 : .isoLatin1)).write(to: url)
    #expect(try await Depot.dump(store) == expected)
  }

  @Test func aRowAddedByHandKeepsItsID() async throws {
    try await Depot.make(store).replaceText(
      "</keepsake>", with: "<Sign id=\"900\"><text>new</text></Sign></keepsake>")
    #expect(try await Depot.open(store).addCrate("d").number > 900)
  }

  @Test(arguments: [
    ("<label>b</label>", "<lable>b</lable>", "Crate has no property lable"),
    ("<label>b</label>", "<label>b</label><label>d</label>", "given twice"),
    ("<label>b</label>", "<label>b</label> stray", "text outside"),
    ("<label>b</label>", "<label>b & c</label>", "not well formed"),
    ("<label>b</label>", "<label>b</note>", "not well formed"),
    ("<label>b</label>", "<label>&secret;</label>", "not well formed"),
    ("<label>b</label>", "<label><b>b</b></label>", "out of place"),
    ("<label>b</label>", "<weight>heavy</weight>", "Crate.weight is not a whole number"),
    ("<member>3</member>", "<member>77</member>", "links to 77"),
    ("<Crate id=\"3\">", "<Crate id=\"2\">", "used twice"),
    ("<Crate id=\"3\">", "<Box id=\"3\">", "no entity Box"),
    ("<Crate id=\"3\">", "<Crate id=\"50\"/><Crate id=\"3\">", "lacks label"),
  ])
  func aMistakeIsReportedWithItsLineAndCause(old: String, new: String, cause: String) async throws {
    let lines = try await stockedText().split(separator: "\n", omittingEmptySubsequences: false)
    let line = try #require(lines.firstIndex { $0.contains(old) }) + 1
    try url.replaceText(old, with: new)
    let error = await Depot.refusal(of: store)
    #expect(error?.reason == .damaged)
    #expect(error?.detail?.hasPrefix("line \(line): ") == true, "line \(line), not \(error as Any)")
    #expect(error?.detail?.contains(cause) == true, "\(error as Any)")
  }

  @Test(arguments: ["", "<!--><keepsake -->"], [true, false])
  func aDoctypeIsRefusedWhateverItDeclares(comment: String, isExternal: Bool) async throws {
    try Data("private".utf8).write(to: folder["other"])
    let entity = isExternal ? "SYSTEM \"\(folder["other"].absoluteString)\"" : "\"private\""
    try await Depot.make(store).replaceText(
      "<keepsake ", with: "\(comment)<!DOCTYPE keepsake [<!ENTITY e \(entity)>]>\n<keepsake ")
    try url.replaceText("<label>b<", with: "<label>&e;<")
    #expect(await Depot.refusal(of: store)?.detail == "line 2: a DOCTYPE is not allowed")
  }

  @Test func bytesThatAreNotUTF8AreReportedWithTheirLine() async throws {
    let text = try await stockedText().replacingOccurrences(
      of: "<keepsake", with: "<!-- é -->\n<keepsake")
    try #require(text.data(using: .isoLatin1)).write(to: url)
    #expect(await Depot.refusal(of: store)?.detail == "line 2: the text is not valid UTF-8")
  }

  @Test func aGarbledFileOpensOrIsRefusedAsABadFile() async throws {
    let whole = try await Array(stockedText().utf8)
    let scraps = [
      "<?", "?>", "<?a?>", "<!--", "-->", "<![CDATA[", "]]>", "<a:b ", "&#", "\"", "<", "\0",
    ]
    for seed in SeededGenerator.seeds(100) {
      var (random, bytes) = (SeededGenerator(seed: seed), whole)
      for _ in 0..<Int.random(in: 1...3, using: &random) {
        let (byte, scrap) = (
          UInt8.random(in: 0...255, using: &random), scraps.randomElement(using: &random)
        )
        // The rows are at the end.
        let place =
          bytes.count - Int.random(in: 0...(seed % 4 == 0 ? bytes.count : 900), using: &random)
        bytes.insert(
          contentsOf: seed % 5 == 0 ? [byte] : Array(try #require(scrap).utf8), at: place)
      }
      try Data(bytes).write(to: url)
      switch try await storeFailure({ try await Depot.open(store.readOnly()) }) {
      case nil, .damaged, .truncated, .notAStore, .incompatibleModel, .newerFormat: break
      case let reason?: Issue.record("seed \(seed): \(reason)")
      }
    }
  }

  @Test func everyTruncationIsRefused() async throws {
    let model = try ObjectModel(Depot.Sign.self)
    try await PersistentContainer.open(model: model, store: store).closing {
      try await $0.transaction { $0.insert(Depot.Sign(text: "é & <")) }
    }
    let whole = try Data(contentsOf: url)
    // The last byte is a line end, after the content.
    for size in 0..<whole.count - 1 {
      try whole.prefix(size).write(to: url)
      let reason = try await storeFailure {
        try await PersistentContainer.open(model: model, store: store)
      }
      #expect(reason == .truncated, "\(size) bytes")
    }
  }
}
