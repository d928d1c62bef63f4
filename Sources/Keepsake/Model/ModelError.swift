/// A mistake in a model, with the way to mend it.
public struct ModelError: KeepsakeError, Equatable {
  /// The entity at fault.
  public let entity: String
  /// The property at fault, if the mistake lies in one.
  public let property: String?
  /// What is wrong, as the rest of a sentence that starts with the property or the entity.
  public let problem: String
  /// What to change.
  public let fix: String

  init(_ entity: String, _ property: String?, _ problem: String, fix: String) {
    self.entity = entity
    self.property = property
    self.problem = problem
    self.fix = fix
  }

  /// The place, the problem and the fix.
  public var description: String {
    "\(entity)\(property.map { ".\($0)" } ?? "") \(problem). \(fix)"
  }
}
