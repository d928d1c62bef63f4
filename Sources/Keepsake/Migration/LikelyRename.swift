/// A dropped attribute and an added one that are probably the same, for a hint in an error.
///
/// Following a wrong hint would put data in the wrong attribute, so a doubtful case gets none.
struct LikelyRename {
  /// How alike two names are, from least to most.
  private enum Likeness: Comparable {
    /// The names differ, but nothing else in the entity has gone or come.
    case onlyChange
    /// One name has all the words of the other, as `isRead` and `read` do.
    case moreWords
    case respelt
    case sameWords
  }

  let old: String
  let new: String
  private let likeness: Likeness

  /// The pairs of one entity's attributes in which each is a better match than any other.
  static func all(from dropped: [AttributeDescription], to added: [AttributeDescription]) -> [Self]
  {
    let fallback: Likeness? = dropped.count == 1 && added.count == 1 ? .onlyChange : nil
    var pairs: [Self] = []
    for old in dropped {
      for new in added where old.type.fitsInPlace(in: new.type) {
        guard let likeness = likeness(of: old.name, to: new.name) ?? fallback else { continue }
        pairs.append(Self(old: old.name, new: new.name, likeness: likeness))
      }
    }
    return pairs.filter { pair in
      !pairs.contains { rival in
        (rival.old == pair.old) != (rival.new == pair.new) && rival.likeness >= pair.likeness
      }
    }
  }

  private static func likeness(of old: String, to new: String) -> Likeness? {
    let oldWords = words(in: old)
    let newWords = words(in: new)
    let oldLetters = Array(oldWords.joined())
    let newLetters = Array(newWords.joined())
    if oldLetters == newLetters { return .sameWords }
    // Names such as `line1` and `line2` are meant to differ.
    if oldLetters.filter(\.isNumber) == newLetters.filter(\.isNumber),
      editDistance(oldLetters, newLetters) <= min(oldLetters.count, newLetters.count) / 5
    {
      return .respelt
    }
    let isWithin = oldWords.allSatisfy(newWords.contains) || newWords.allSatisfy(oldWords.contains)
    return isWithin ? .moreWords : nil
  }

  /// Splits a name in camel case or snake case into words in lower case.
  private static func words(in name: String) -> [String] {
    var spaced = ""
    var followsLowercase = false
    for letter in name {
      if letter.isUppercase && followsLowercase { spaced.append("_") }
      spaced.append(letter)
      followsLowercase = letter.isLowercase
    }
    return spaced.lowercased().split(separator: "_").map(String.init)
  }

  /// The fewest insertions, deletions and replacements that turn one text into the other.
  private static func editDistance(_ a: [Character], _ b: [Character]) -> Int {
    var previous = Array(0...b.count)
    for (row, letter) in a.enumerated() {
      var current = [row + 1]
      for column in b.indices {
        let replacing = previous[column] + (letter == b[column] ? 0 : 1)
        current.append(min(replacing, previous[column + 1] + 1, current[column] + 1))
      }
      previous = current
    }
    return previous[b.count]
  }
}
