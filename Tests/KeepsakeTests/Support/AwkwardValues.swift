import Foundation
import Keepsake

/// Attribute types that make it hard to tell from Swift values whether the stored ones differ.
enum Awkward {
  /// Reads every raw value that it does not know as one case.
  enum Medium: String, AttributeValue {
    case oil
    case other

    init(rawValue: String) {
      self = rawValue == "oil" ? .oil : .other
    }
  }

  /// Rounds down to a multiple of four.
  struct Coarse: RawRepresentable, AttributeValue {
    let rawValue: Int

    init(rawValue: Int) {
      self.rawValue = rawValue / 4 * 4
    }
  }

  /// Drops the keys that a later version has added.
  struct Caption: AttributeValue {
    var text = ""
  }

  /// Puts its letters in lower case as it is read.
  struct Code: AttributeValue {
    var letters = ""

    init(_ letters: String) {
      self.letters = letters
    }

    init(from decoder: any Decoder) throws {
      letters = try decoder.container(keyedBy: CodingKeys.self)
        .decode(String.self, forKey: .letters).lowercased()
    }
  }

  /// Is equal to any other with its ID.
  struct Lender: AttributeValue {
    var id = 1
    var rating = 0

    static func == (lhs: Self, rhs: Self) -> Bool { lhs.id == rhs.id }
  }

  /// Two spellings that Swift calls equal.
  static let composed = "Andr\u{E9}"
  static let decomposed = "Andre\u{301}"
}
