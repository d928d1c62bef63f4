import Foundation

/// The connections that read a store. Nobody waits for one: if none is idle, another is opened.
// @unchecked: a connection is either in `idle`, under its lock, or lent to one reader.
final class SQLiteReaderPool: @unchecked Sendable {
  /// A connection, and whether it may stay open between reads.
  struct Loan {
    let connection: SQLiteConnection
    fileprivate let isKept: Bool
  }

  private static let mostIdle = 8

  /// Nil once closed.
  private let idle = Locked<[SQLiteConnection]?>([])
  private let usesDescriptors: Bool
  private let open: () throws -> SQLiteConnection

  init(usesDescriptors: Bool, open: @escaping () throws -> SQLiteConnection) {
    self.usesDescriptors = usesDescriptors
    self.open = open
  }

  /// Returns nil if the pool is closed.
  func take() throws -> Loan? {
    var isOpen = false
    let waiting = idle.withLock { idle in
      isOpen = idle != nil
      return idle?.popLast()
    }
    if let waiting { return Loan(connection: waiting, isKept: true) }
    guard isOpen else { return nil }
    let connection = try open()
    try connection.prepareForReading()
    return Loan(connection: connection, isKept: !usesDescriptors || Self.hasDescriptorsToSpare)
  }

  func giveBack(_ loan: Loan) {
    let isIdle = idle.withLock { idle in
      guard loan.isKept, idle?.count ?? .max < Self.mostIdle else { return false }
      idle?.append(loan.connection)
      return true
    }
    if !isIdle { loan.connection.close() }
  }

  func close() {
    for connection in idle.withLock({ $0.take() }) ?? [] { connection.close() }
  }

  /// Whether the process has used less than half of its descriptors. macOS allows only 256, and
  /// slower reads are better than a stack that cannot open.
  private static var hasDescriptorsToSpare: Bool {
    // The system always gives out the lowest number that is free.
    let lowest = Foundation.open("/dev/null", O_RDONLY | O_CLOEXEC)
    guard lowest >= 0 else { return errno != EMFILE }
    Foundation.close(lowest)
    let limit = sysconf(Int32(_SC_OPEN_MAX))
    return limit < 0 || lowest < limit / 2
  }
}
