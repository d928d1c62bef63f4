import Foundation
import Keepsake

/// Makes every call in every scene from each actor, and lists those that end up elsewhere.
@main enum ActorReturn {
  static func main() async throws {
    guard !CommandLine.arguments.contains("--list") else {
      return print(Call.all.map(\.symbol).joined(separator: "\n"))
    }
    Caller.nameMainQueue()
    var failures = 0
    for call in Call.all {
      let problems = try await problems(of: call)
      guard !problems.isEmpty else { continue }
      print("  \(call.symbol) \(problems.joined(separator: "; "))")
      failures += 1
    }
    print("  \(failures) of \(Call.all.count) calls fail.")
    exit(failures == 0 ? 0 : 1)
  }

  @concurrent private static func problems(of call: Call) async throws -> [String] {
    let contexts: [ObjectContext.Kind] =
      call.symbol.hasPrefix("ObjectContext.") ? [.background, .main, .child] : [.background]
    var problems: [String] = []
    for caller in Caller.allCases {
      var strays: Set<String> = []
      var hasThrown = false
      for kind in Scene.Kind.allCases {
        for context in contexts {
          let scene = try await Scene(kind, context: context)
          await scene.begin()
          let error = await make(call, in: scene, on: caller.actor)
          try await scene.end()
          hasThrown = hasThrown || error != nil
          if scene.notedPlaces.contains(where: { $0 != caller }) { strays.insert("\(kind)") }
          guard kind == .healthy else { continue }
          if let error { problems.append("throws for no reason: \(error)") }
          if scene.notedPlaces.isEmpty { problems.append("does not note its place") }
        }
      }
      if call.canThrow && !hasThrown { problems.append("throws in no scene") }
      if !strays.isEmpty {
        problems.append("leaves \(caller.rawValue) (\(strays.sorted().joined(separator: ", ")))")
      }
    }
    return problems
  }

  /// Returns what the call threw.
  private static func make(_ call: Call, in scene: Scene, on actor: isolated any Actor) async
    -> (any Error)?
  {
    let task = Task {
      _ = actor
      try await call.body(actor, scene)
    }
    // Both tasks wait for this actor, so the second runs when the first has begun to wait.
    if scene.kind == .cancelled { task.cancel() }
    let director = Task {
      _ = actor
      if scene.kind == .cancelledWhileWaiting { task.cancel() }
      scene.endWait()
    }
    await director.value
    guard case .failure(let error) = await task.result else { return nil }
    return error
  }
}
