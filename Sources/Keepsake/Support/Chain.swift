/// Lets go of the first of a chain of objects, and frees those that only the chain keeps alive.
///
/// Left to itself, each would free the next from its `deinit`, and a long chain would overflow the stack.
///
/// - Parameter unlink: Takes an object's reference to the next.
func releaseChain<Link: AnyObject>(_ first: inout Link?, unlink: (Link) -> Link?) {
  while isKnownUniquelyReferenced(&first), let link = first { first = unlink(link) }
}
