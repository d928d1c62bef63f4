import KeepsakeSQLite3

/// The memory and the locks that the connections to one database share, in place of a `-shm` file.
/// What the memory holds is SQLite's business alone.
// @unchecked: the state is behind a lock, and SQLite orders its own use of the regions.
// unsafe: a region never moves, and is freed only when no connection is left.
final class MemoryLogIndex: @unchecked Sendable {
  private enum Slot {
    case shared(holders: Int)
    case exclusive
  }

  private let regions = Locked<[UnsafeMutableRawPointer]>([])
  private let slots = Locked([Slot](repeating: .shared(holders: 0), count: Int(SQLITE_SHM_NLOCK)))

  deinit {
    for region in regions.withLock({ $0 }) { region.deallocate() }
  }

  /// Returns a region, which starts as zeros, or nil if it does not exist and is not to be created.
  func region(_ number: Int, size: Int, creates: Bool) -> UnsafeMutableRawPointer? {
    regions.withLock { regions in
      while creates, regions.count <= number {
        let region = UnsafeMutableRawPointer.allocate(byteCount: size, alignment: 16)
        region.initializeMemory(as: UInt8.self, repeating: 0, count: size)
        regions.append(region)
      }
      return number < regions.count ? regions[number] : nil
    }
  }

  /// Takes all of some locks, or none.
  ///
  /// - Parameters:
  ///   - range: The locks. SQLite never asks to change the kind of one that it has.
  ///   - isExclusive: Whether nobody may share them.
  ///   - held: A bit for each lock that the caller has.
  /// - Returns: Whether they were free.
  func lock(_ range: Range<Int>, isExclusive: Bool, held: inout UInt32) -> Bool {
    slots.withLock { slots in
      for place in range where held & 1 << place == 0 {
        guard case .shared(let holders) = slots[place], holders == 0 || !isExclusive else {
          return false
        }
      }
      for place in range where held & 1 << place == 0 {
        guard case .shared(let holders) = slots[place] else { continue }
        slots[place] = isExclusive ? .exclusive : .shared(holders: holders + 1)
        held |= 1 << place
      }
      return true
    }
  }

  /// Lets go of those of some locks that the caller has.
  func unlock(_ range: Range<Int>, held: inout UInt32) {
    slots.withLock { slots in
      for place in range where held & 1 << place != 0 {
        switch slots[place] {
        case .shared(let holders): slots[place] = .shared(holders: holders - 1)
        case .exclusive: slots[place] = .shared(holders: 0)
        }
        held &= ~(1 << place)
      }
    }
  }

  /// Orders the caller's reads and writes of the regions before this call against those after it.
  func barrier() {
    // Thread Sanitizer understands a lock, but not a fence.
    slots.withLock { _ in keepsake_memory_barrier() }
  }
}
