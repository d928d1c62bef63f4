/// What a closure gives back in place of an object, which cannot leave its context.
///
/// It exists so that `perform { $0.insert(value) }` compiles. Any use of it is a compile error that
/// points to ``Managed/snapshot``.
@dynamicMemberLookup
public struct ConfinedObject: Sendable {
  init(_ object: AnyObject) {}

  /// No property can be read or set here.
  @available(
    *, unavailable,
    message: "An object cannot leave its context. Return its .snapshot or .objectID."
  )
  public subscript(dynamicMember name: String) -> Any {
    get { self }
    nonmutating set {}
  }
}
