/// What the latest commits of this stack changed, so that catching up with them costs what changed
/// rather than what is held. It is only a shortcut: when it does not know, everything is read again.
final class CommitLog: Sendable {
  /// One save of a commit.
  struct Save: Sendable {
    let changes: ChangeSet
    /// The rows, if they take little memory.
    let rows: [RowChange]?

    init(_ changes: ChangeSet, rows: [RowChange]) {
      let isSmall =
        rows.count <= 4
        && rows.allSatisfy {
          ($0.old?.values.byteCount ?? 0) + ($0.new?.values.byteCount ?? 0) <= 2_048
        }
      (self.changes, self.rows) = (changes, isSmall ? rows : nil)
    }
  }

  private struct State {
    /// The saves of each commit, the first of which made version `firstVersion + 1`.
    var commits: ArraySlice<[Save]> = []
    var firstVersion = 0
    var size = 0
    /// Whether the data may have changed within the current version, as by another program.
    var isInDoubt = false
  }

  private let state = Locked(State())

  func record(_ saves: [Save], after version: Int) {
    state.withLock { state in
      // Those who read this version may have missed something, so no commit leads on from it.
      guard !state.isInDoubt else {
        state = State(firstVersion: version + 1)
        return
      }
      if state.firstVersion + state.commits.count != version {
        state = State(firstVersion: version)
      }
      state.commits.append(saves)
      state.size += Self.size(of: saves)
      while state.size > 4_096, let oldest = state.commits.popFirst() {
        state.firstVersion += 1
        state.size -= Self.size(of: oldest)
      }
    }
  }

  func forget() {
    state.withLock { $0 = State(firstVersion: -1, isInDoubt: true) }
  }

  func saves(from old: Int, to new: Int) -> [Save]? {
    state.withLock { state in
      guard state.firstVersion <= old, old <= new, new <= state.firstVersion + state.commits.count
      else { return nil }
      return state.commits.dropFirst(old - state.firstVersion).prefix(new - old).flatMap { $0 }
    }
  }

  /// A save costs memory beyond its rows.
  private static func size(of saves: [Save]) -> Int {
    saves.reduce(1) { $0 + $1.changes.size + 16 }
  }
}
