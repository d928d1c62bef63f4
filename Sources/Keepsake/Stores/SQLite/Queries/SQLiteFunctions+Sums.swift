import KeepsakeSQLite3

/// The aggregate `keepsake_sum`, whose first argument is a ``SQLSum``.
// unsafe: SQLite gives each group zeroed memory, which holds the one reference to its state, and
// finishes every group that it has started, after a failure too.
extension SQLiteFunctions {
  private final class State {
    let sum: SQLSum

    // unchecked: adding runs none of the program's code.
    @exclusivity(unchecked) var total: Total

    init(_ sum: SQLSum) {
      self.sum = sum
      total = Total(sum.aggregate)
    }
  }

  private static func slot(_ context: OpaquePointer?) -> UnsafeMutablePointer<Unmanaged<State>?>? {
    sqlite3_aggregate_context(context, Int32(MemoryLayout<Unmanaged<State>?>.size))?
      .assumingMemoryBound(to: Unmanaged<State>?.self)
  }

  static func addToSum(_ context: OpaquePointer?, _ arguments: Arguments) {
    guard let slot = slot(context) else { return sqlite3_result_error_nomem(context) }
    if slot.pointee == nil {
      guard let sum = object(SQLSum.self, arguments, context) else { return }
      slot.pointee = .passRetained(State(sum))
    }
    guard let state = slot.pointee?.takeUnretainedValue(), let value = arguments?[1],
      sqlite3_value_type(value) != SQLITE_NULL
    else { return }
    if state.sum.type != .decimal {
      state.total.add(StoredValue(value, type: state.sum.type, isOptional: false))
    } else if !state.total.add(decimalText: StoredValue.bytes(of: value)) {
      state.total.add(StoredValue(value, type: .string, isOptional: false))
    }
  }

  static func finishSum(_ context: OpaquePointer?) {
    guard let state = slot(context)?.pointee?.takeRetainedValue() else { return }
    if state.sum.keepsTotal {
      state.sum.finished = state.total
    } else if state.sum.type == .decimal, let short = state.total.shortSum {
      give(short, to: context)
    } else {
      give(to: context) { try state.total.result(of: state.sum.aggregate) }
    }
  }
}
