/// One use of a public async symbol.
struct Call: Sendable {
  /// It must note where it is in a `defer` of its own, as any function in between could hop back
  /// to the actor and so hide the fault.
  typealias Body = @Sendable (isolated any Actor, Scene) async throws -> Void

  /// The symbol's path, as in the symbol graph.
  let symbol: String
  /// Whether some scene is expected to make it throw.
  let canThrow: Bool
  let body: Body

  init(_ symbol: String, canThrow: Bool = true, _ body: @escaping Body) {
    self.symbol = symbol
    self.canThrow = canThrow
    self.body = body
  }

  static let all = contextCalls + valueCalls + containerCalls + sequenceCalls + testingCalls
}
