import Foundation

#if canImport(FoundationXML)
  import FoundationXML
#endif

/// What comes before a document's root element.
struct XMLProlog {
  /// The name of the root element, if the bytes get as far as its end.
  private(set) var rootName: String?
  /// Whether there is a DOCTYPE. The name that it declares is then the root's.
  private(set) var hasDoctype = false

  init(_ bytes: [UInt8]) {
    // Markup is ASCII, so without its zero bytes UTF-16 reads like UTF-8, and so does its mark.
    var rest = bytes.prefix(1 << 20).filter { $0 != 0 }.drop { $0 >= 0x80 }
    func skip(past end: String) {
      rest = rest.firstRange(of: end.utf8).map { rest[$0.upperBound...] } ?? []
    }
    func skipSpace() { rest = rest.drop { $0 <= 0x20 } }
    while true {
      skipSpace()
      if rest.starts(with: "<?".utf8) {
        skip(past: "?>")
      } else if rest.starts(with: "<!--".utf8) {
        // The dashes that open a comment cannot also close it.
        rest = rest.dropFirst(4)
        skip(past: "-->")
      } else {
        break
      }
    }
    if rest.starts(with: "<!DOCTYPE".utf8) {
      hasDoctype = true
      skip(past: "DOCTYPE")
      skipSpace()
    } else if let first = rest.popFirst(), first != UInt8(ascii: "<") {
      return
    }
    let name = rest.prefix { $0 > 0x20 && !"/>[".utf8.contains($0) }
    if name.count < rest.count { rootName = String(decoding: name, as: UTF8.self) }
  }
}

/// Something wrong at a line of an XML document.
package struct XMLFault: Error {
  package let line: Int
  package let cause: String

  package init(line: Int, cause: String) {
    self.line = line
    self.cause = cause
  }
}

/// Receives the parts of a document in order.
package protocol XMLHandler: AnyObject {
  func start(_ name: String, attributes: [String: String], line: Int) throws
  func text(_ text: String)
  func end() throws
  /// Whether text may come now. If not, space is passed over and anything else is a fault.
  var takesText: Bool { get }
}

extension XMLHandler {
  package var takesText: Bool { true }
}

/// Runs `XMLParser` safely: no DOCTYPE, no entity, and no success short of the root's end.
package final class XMLEvents: NSObject, XMLParserDelegate {
  private let handler: any XMLHandler
  private var depth = 0
  private var hasEnded = false
  private var failure: (any Error)?

  private init(_ handler: any XMLHandler) {
    self.handler = handler
  }

  /// Throws what the handler throws, or an ``XMLFault``.
  package static func parse(_ document: [UInt8], with handler: any XMLHandler) throws {
    let bytes = try XMLSource(document).bytes
    // Given data rather than a stream, the parser fails on large files.
    let parser = XMLParser(stream: InputStream(data: Data(bytes)))
    let events = XMLEvents(handler)
    parser.delegate = events
    parser.shouldResolveExternalEntities = false
    let succeeded = parser.parse()
    if let failure = events.failure { throw failure }
    guard succeeded, events.hasEnded else { throw events.fault(parser, parser.parserError) }
  }

  private func fault(_ parser: XMLParser, _ error: (any Error)?) -> XMLFault {
    let message =
      (error as NSError?)?.userInfo["NSXMLParserErrorMessage"] as? String
      ?? error?.localizedDescription
    let cause =
      message.flatMap { $0.split(whereSeparator: \.isNewline).first }.map { ": \($0)" } ?? ""
    return XMLFault(line: parser.lineNumber, cause: "the XML is not well formed" + cause)
  }

  private func handle(_ parser: XMLParser, _ step: () throws -> Void) {
    // The parser tries to carry on after a fault of its own.
    guard failure == nil else { return parser.abortParsing() }
    do {
      try step()
    } catch {
      failure = error
      parser.abortParsing()
    }
  }

  package func parser(
    _ parser: XMLParser, didStartElement name: String, namespaceURI: String?,
    qualifiedName: String?,
    attributes: [String: String]
  ) {
    depth += 1
    handle(parser) {
      guard depth <= 64 else {
        throw XMLFault(line: parser.lineNumber, cause: "elements are nested more than 64 deep")
      }
      try handler.start(name, attributes: attributes, line: parser.lineNumber)
    }
  }

  package func parser(
    _ parser: XMLParser, didEndElement name: String, namespaceURI: String?, qualifiedName: String?
  ) {
    depth -= 1
    hasEnded = depth == 0
    handle(parser, handler.end)
  }

  package func parser(_ parser: XMLParser, foundCharacters text: String) {
    receive(text, from: parser)
  }

  package func parser(_ parser: XMLParser, foundCDATA data: Data) {
    receive(String(decoding: data, as: UTF8.self), from: parser)
  }

  private func receive(_ text: String, from parser: XMLParser) {
    guard !handler.takesText else { return handler.text(text) }
    let stray = text.utf8.drop { $0 <= 0x20 }
    guard !stray.isEmpty else { return }
    // The parser is at the end of the text.
    let line = parser.lineNumber - stray.count { $0 == UInt8(ascii: "\n") }
    handle(parser) { throw XMLFault(line: line, cause: "there is text outside a property") }
  }

  package func parser(_ parser: XMLParser, parseErrorOccurred error: any Error) {
    failure = failure ?? fault(parser, error)
  }
}
