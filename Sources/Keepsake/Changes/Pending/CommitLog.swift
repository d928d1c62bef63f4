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
      self.changes = changes
      self.rows = isSmall ? rows : nil
    }
  }

  private struct State {
    /// The saves of each commit, the first of which made version `firstVersion + 1`.
    var commits: ArraySlice<[Save]> = []
    var firstVersion = 0
    var size = 0
    var era = 0
  }

  private let state = Locked(State())

  /// The number of times that the data may have changed with no new version.
  var era: Int { state.withLock { $0.era } }

  func record(_ saves: [Save], after version: Int) {
    state.withLock { state in
      if state.firstVersion + state.commits.count != version {
        state = State(firstVersion: version, era: state.era)
      }
      state.commits.append(saves)
      state.size += Self.size(of: saves)
      while state.size > 4_096, let oldest = state.commits.popFirst() {
        state.firstVersion += 1
        state.size -= Self.size(of: oldest)
      }
    }
  }

  /// Notes that something other than this stack may have changed the data.
  func beginEra() {
    state.withLock { $0.era += 1 }
  }

  /// The saves that lead from one state to another, if they are known and are all that differs.
  func saves(from old: StateID.Stored, to new: StateID.Stored) -> [Save]? {
    guard old.era == new.era, old.uncommittedSaves == 0, new.uncommittedSaves == 0 else {
      return nil
    }
    return state.withLock { state in
      let first = old.version - state.firstVersion
      let end = new.version - state.firstVersion
      guard 0 <= first, first <= end, end <= state.commits.count else { return nil }
      return state.commits.dropFirst(first).prefix(end - first).flatMap { $0 }
    }
  }

  /// A save costs memory beyond its rows.
  private static func size(of saves: [Save]) -> Int {
    saves.reduce(1) { $0 + $1.changes.size + 16 }
  }
}
