import Foundation
import Keepsake

/// The pattern of `LIKE`: `*` is any run of characters, `?` is one, and `\` makes the next plain.
struct WildcardPattern: Sendable {
  private enum Element: Equatable {
    case run, one
    case plain(Character)
  }

  private var elements: [Element] = []

  init?(_ pattern: StoredValue) {
    guard case .text(let text) = pattern else { return nil }
    var rest = text[...]
    while let character = rest.popFirst() {
      switch character {
      case "*": elements.append(.run)
      case "?": elements.append(.one)
      case "\\": elements.append(.plain(rest.popFirst() ?? character))
      default: elements.append(.plain(character))
      }
    }
  }

  /// Only the last `*` is ever retried, so no pattern takes exponential time.
  func matches(_ value: StoredValue) -> Bool {
    guard case .text(let text) = value else { return false }
    var rest = text[...]
    var pattern = elements[...]
    var retry: (rest: Substring, pattern: ArraySlice<Element>)?
    while let character = rest.first {
      let element = pattern.popFirst()
      if element == .run {
        retry = (rest, pattern)
      } else if element == .one || element == .plain(character) {
        rest.removeFirst()
      } else if let last = retry {
        rest = last.rest.dropFirst()
        pattern = last.pattern
        retry = (rest, pattern)
      } else {
        return false
      }
    }
    return pattern.allSatisfy { $0 == .run }
  }
}

/// The pattern of `MATCHES`: a regular expression that the whole text must match.
struct RegularPattern: Sendable {
  private let expression: NSRegularExpression
  /// Case is left to the expression, since folding would turn `\D` into `\d`.
  private let folding: TextOptions

  init(_ pattern: String, options: TextOptions) throws(PredicateFault) {
    folding = options.intersection(.diacriticInsensitive)
    let pattern = folding.fold(pattern)
    var flags: NSRegularExpression.Options = [.dotMatchesLineSeparators]
    if options.contains(.caseInsensitive) { flags.insert(.caseInsensitive) }
    do {
      // Alone first, or "a)|(b" would pass for well formed inside the group.
      if !pattern.isEmpty { _ = try NSRegularExpression(pattern: pattern, options: flags) }
      expression = try NSRegularExpression(pattern: "\\A(?:\(pattern))\\z", options: flags)
    } catch {
      throw PredicateFault(reason: .syntax("the pattern of MATCHES is not a regular expression"))
    }
  }

  func matches(_ value: StoredValue) -> Bool {
    guard case .text(let stored) = value else { return false }
    let text = folding.fold(stored)
    return expression.firstMatch(in: text, range: NSRange(text.startIndex..., in: text)) != nil
  }
}
