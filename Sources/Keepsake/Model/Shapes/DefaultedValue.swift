/// A Codable struct whose defaults Keepsake can learn, wherever in an attribute it is.
///
/// When a struct gains a field, a migration gives stored values that field's default. It finds that in
/// the attribute's own default. A struct that is nil there, or is in a collection, needs this protocol
/// instead. If all its properties have defaults, it conforms with no more code.
///
/// ```swift
/// struct Step: DefaultedValue {
///   var name = ""
///   var repeats = 1  // New in this release.
/// }
///
/// struct Workout: Entity {
///   var steps: [Step] = []
/// }
/// ```
public protocol DefaultedValue: AttributeValue {
  /// Creates a value with every field at its default.
  init()
}
