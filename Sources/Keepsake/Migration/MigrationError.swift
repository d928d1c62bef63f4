/// A reason why a migration would lose data or leave the store breaking its model.
public enum MigrationObstacle: Sendable, Equatable, CustomStringConvertible {
  /// An entity or property that holds data has no place in the model.
  case wouldDrop(String)
  /// A property that holds data has a type that its old values may not fit.
  case wouldConvert(String)
  /// These objects have a value, or a number of links, that does not fit the property's new type.
  case doesNotFit(String, objects: [AnyObjectID])
  /// An object breaks a rule of the model.
  case breaksRule(ObjectValidationError.Failure)
  /// The list of stages is wrong; the text says how.
  case invalidStage(String)
  /// The last stage that the store has been through is not in the list, so the store is newer.
  case unknownStage(String)

  /// The obstacle.
  public var description: String {
    switch self {
    case .wouldDrop(let name): "\(name) holds data that has no place in the model"
    case .wouldConvert(let name): "\(name) holds data, and its type has changed"
    case .doesNotFit(let name, let objects):
      "\(name) does not fit its new type in \(objects.prefix(5).map(\.description).joined(separator: ", "))"
        + (objects.count > 5 ? " and others" : "")
    case .breaksRule(let failure): failure.description
    case .invalidStage(let text): text
    case .unknownStage(let name):
      "the store has been through the stage \(name.debugDescription), which this program lacks"
    }
  }
}

/// A migration that was refused. The store is untouched.
public struct MigrationError: KeepsakeError, Equatable {
  /// How the store's model differs from the one given.
  public let differences: [String]
  /// Why the migration was refused. At most 1,000 objects are listed for each cause.
  public let obstacles: [MigrationObstacle]
  let hints: [String]

  /// The stage to add, as Swift code, if the changes are meant.
  public var suggestedStage: String {
    var removals = [String]()
    var conversions = [String]()
    var needsBody = false
    for obstacle in obstacles {
      switch obstacle {
      case .wouldDrop(let name): removals.append(name)
      case .wouldConvert(let name): conversions.append(name)
      case .doesNotFit(let name, _):
        if !conversions.contains(name) { conversions.append(name) }
        needsBody = true
      case .breaksRule, .invalidStage: needsBody = true
      case .unknownStage(let name): return "MigrationStage(\(name.debugDescription))"
      }
    }
    let name =
      removals.first.map { "Remove \($0)" } ?? conversions.first.map { "Convert \($0)" }
      ?? "Mend the objects"
    return "MigrationStage(\(name.debugDescription)"
      + (conversions.isEmpty ? "" : ", converting: \(conversions)")
      + (removals.isEmpty ? "" : ", removing: \(removals)")
      + (needsBody ? ") { migration in /* mend the objects */ }" : ")")
  }

  /// The obstacles, the differences, and the line to add.
  public var description: String {
    let cause = "The store cannot be migrated, and has not been changed.\(obstacles.bulleted)"
    if case .invalidStage = obstacles.first { return cause }
    return """
      \(cause)
      Compared with the store:\(differences.bulleted)\(hints.map { "\n" + $0 }.joined())
      If the store is from a newer version of the program, use that. If you mean these changes, mark any \
      rename with a .renamed rule, and pass this to migrating(through:):
      \(suggestedStage)
      """
  }
}
