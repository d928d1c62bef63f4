import Foundation

/// A lock among stacks and processes, held on a file beside the store. The system lets go of it
/// when its holder dies. It uses a descriptor only while it is held.
final class FileLock {
  /// What a lock's users tell one another. Each is a byte of the file, at this offset.
  private enum Mark: Int {
    /// Someone is waiting for the lock.
    case wanted
    /// The holder is removing or replacing the store.
    case replacing
  }

  private let file: StoreFile
  private let permissions: mode_t
  /// Nil unless the lock is held, or is being taken.
  private var descriptor: Int32?
  /// That of the file which was opened last.
  private var identity: StoreFile.Identity?
  private var isWaiting = false
  private var isReplacing = false

  init(_ file: StoreFile, permissions: mode_t) {
    self.file = file
    self.permissions = permissions
  }

  deinit {
    release()
  }

  var isHeld: Bool { descriptor != nil }

  /// Takes the lock, or throws at once with `reason` if another has it.
  func take(orThrow reason: StoreError.Reason = .locked) throws {
    do {
      guard try tryToTake() else { throw file.error(reason) }
    } catch {
      release()
      throw error
    }
  }

  /// Takes the lock, unless it is another's turn. Waiters only poll, so a busy holder would starve
  /// them; they leave a mark in the file, and one that was not itself waiting then stands back once.
  ///
  /// - Parameter mayStandBack: False for a caller whose next try will be through another instance.
  func takeInTurn(mayStandBack: Bool = true) throws {
    do {
      let marks = Self.marks(in: try openFile())
      let standsBack = marks.contains(.wanted) && !isWaiting && mayStandBack
      isWaiting = true
      guard !standsBack, try tryToTake() else {
        if !marks.contains(.wanted) { set(.wanted, to: true) }
        throw file.error(.locked)
      }
      isWaiting = false
      for mark in marks { set(mark, to: false) }
    } catch {
      release()
      throw error
    }
  }

  func release() {
    if isReplacing { set(.replacing, to: false) }
    isReplacing = false
    guard let descriptor = descriptor.take() else { return }
    // A child process may have a copy of the descriptor, and closing alone would leave it locked.
    flock(descriptor, LOCK_UN)
    close(descriptor)
  }

  /// Warns off stacks that only read, and so take no lock, until this one is released.
  func announceReplacing() {
    isReplacing = true
    set(.replacing, to: true)
  }

  /// Whether someone is removing or replacing a store at this moment.
  static func isHeldForReplacing(_ file: StoreFile) -> Bool {
    let descriptor = open(file.lockPath, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC)
    guard descriptor >= 0 else { return false }
    defer { close(descriptor) }
    guard marks(in: descriptor).contains(.replacing) else { return false }
    // A crash may have left the mark.
    defer { flock(descriptor, LOCK_UN) }
    return flock(descriptor, LOCK_SH | LOCK_NB) != 0
  }

  /// Makes durable what SQLite has synced beside the lock, which must be held.
  ///
  /// Apple's SQLite only keeps writes in order, even with `PRAGMA fullfsync`. A full sync of any file
  /// empties the cache of the whole drive.
  func flushDrive() throws {
    #if canImport(Darwin)
      guard let descriptor, StoreFile.sync(descriptor) else {
        throw file.error(.outcomeUnknown, file.systemError().detail)
      }
    #endif
  }

  private func tryToTake() throws -> Bool {
    for _ in 0..<3 {
      guard flock(try openFile(), LOCK_EX | LOCK_NB) == 0 else {
        guard errno == EWOULDBLOCK else { throw file.systemError() }
        return false
      }
      if try file.status(suffix: "-lock")?.identity == identity { return true }
      // A lock on a file that has been removed keeps nobody out.
      release()
    }
    return false
  }

  private func openFile() throws -> Int32 {
    if let descriptor { return descriptor }
    let opened = open(file.lockPath, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, permissions)
    guard opened >= 0 else { throw file.systemError() }
    descriptor = opened
    let found = try file.status(of: opened).identity
    guard found != identity else { return opened }
    // Whoever may write the store must be able to lock it. Only the file's owner can see to that.
    let store = try file.status()
    store?.passOwner(to: opened)
    fchmod(opened, 0o600 | (store?.permissions ?? permissions))
    identity = found
    return opened
  }

  private static func marks(in descriptor: Int32) -> [Mark] {
    var bytes: [UInt8] = [0, 0]
    _ = pread(descriptor, &bytes, 2, 0)
    return [.wanted, .replacing].filter { bytes[$0.rawValue] == 1 }
  }

  private func set(_ mark: Mark, to isSet: Bool) {
    // The lock itself is what keeps writers apart, so a failure to write a mark is let pass.
    let byte: [UInt8] = [isSet ? 1 : 0]
    if let descriptor { _ = pwrite(descriptor, byte, 1, off_t(mark.rawValue)) }
  }
}
