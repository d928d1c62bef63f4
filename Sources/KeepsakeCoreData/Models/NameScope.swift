import Foundation

/// Gives out names that differ from each other by more than letter case.
struct NameScope {
  private var taken: Set<String> = []
  /// Names that are kept for whatever has them already, even if it asks later.
  private let originals: Set<String>

  init(originals: some Sequence<String> = []) {
    self.originals = Set(originals.map { $0.lowercased() })
  }

  /// Takes the first of `choices` that is free, or else the last with a number.
  mutating func claim(
    _ choices: String..., original: String? = nil, where isAllowed: (String) -> Bool = { _ in true }
  ) -> String {
    var rest = choices[...]
    var number = 1
    while true {
      if rest.isEmpty { number += 1 }
      let name = rest.popFirst() ?? "\(choices.last ?? "")\(number)"
      let folded = name.lowercased()
      if name == original || !originals.contains(folded), isAllowed(name),
        taken.insert(folded).inserted
      {
        return name
      }
    }
  }
}

extension String {
  /// Names that Keepsake or `Managed` uses, that Swift allows no member even in backticks, or that
  /// would hide a module.
  private static let unusableMembers: Set<String> = [
    "objectID", "snapshot", "wrappedValue", "hashValue", "self", "Self", "init", "Type", "Protocol",
    "Swift", "Foundation", "Keepsake",
  ]

  /// The text as a Swift identifier that starts with a letter, with `prefix` if it needs one.
  func identifier(prefix: String) -> String {
    func isLetter(_ scalar: Unicode.Scalar) -> Bool {
      [.uppercaseLetter, .lowercaseLetter, .otherLetter].contains(scalar.properties.generalCategory)
    }
    let scalars = precomposedStringWithCanonicalMapping.unicodeScalars
      .map { isLetter($0) || ("0"..."9").contains($0) ? $0 : "_" }.drop { $0 == "_" }
    return (scalars.first.map(isLetter) == true ? "" : prefix) + String(UnicodeScalarView(scalars))
  }

  /// The nearest name that a property can have both in a store and in a struct.
  var propertyName: String {
    let name = identifier(prefix: "value")
    return Self.unusableMembers.contains(name) ? name + "Value" : name
  }

  var uppercasingFirst: String { prefix(1).uppercased() + dropFirst() }

  /// `URLItem` becomes `urlItem`.
  var lowerCamelCased: String {
    let capitals = prefix(while: \.isUppercase).count
    let startsWord = capitals > 1 && dropFirst(capitals).first?.isLowercase == true
    let count = startsWord ? capitals - 1 : capitals
    return prefix(count).lowercased() + dropFirst(count)
  }
}
