import Foundation

/// The file behind a store in memory. A writer holds its lock for as long as it is open, and
/// not suspended.
// @unchecked: `lock` is set and changed only when nothing else uses the store.
final class FileBacking: StoreBacking, @unchecked Sendable {
  private let file: StoreFile
  private let codec: any StoreCodec
  private let request: StoreRequest
  private var lock: FileLock?
  /// The file as it was last read or written.
  private let known = Locked<StoreFile.Status?>(nil)

  init(file: StoreFile, codec: any StoreCodec, request: StoreRequest) {
    self.file = file
    self.codec = codec
    self.request = request
  }

  func open() throws -> StoreContents {
    guard !request.options.isReadOnly else { return try load() }
    // Someone else's file is recognised before anything is put beside it.
    let loaded = try file.status() == nil ? nil : load()
    let lock = FileLock(file, permissions: mode_t(request.options.permissions))
    try lock.take(orThrow: .inUse)
    self.lock = lock
    guard try file.status() == nil else { return try reloadIfChanged() ?? loaded ?? load() }
    known.withLock { $0 = nil }
    let contents = StoreContents(model: request.model, schema: request.schema)
    try write(contents)
    return contents
  }

  private func load() throws -> StoreContents {
    let (contents, status) = try read()
    known.withLock { $0 = status }
    return contents
  }

  private func read() throws -> (StoreContents, StoreFile.Status) {
    var builder: ContentsBuilder?
    let status = try codec.read(file) { schema, nextID in
      try request.checkMatches(schema, path: file.path)
      builder = ContentsBuilder(request, stored: schema, nextID: nextID)
      return builder
    }
    guard let builder else { throw file.error(.damaged, "its model is missing") }
    return (builder.finish(), status)
  }

  func reloadIfChanged() throws -> StoreContents? {
    try file.status()?.hasSameContents(as: known.withLock { $0 }) == true ? nil : load()
  }

  func write(_ contents: StoreContents) throws {
    guard lock?.isHeld == true else { throw file.error(.suspended) }
    let current = try unchangedStatus()
    let last = known.withLock { $0 }
    if last != nil {
      // Replacing the file needs no right to write to it, so that is asked here.
      guard access(file.path, W_OK) == 0 else { throw file.systemError() }
    }
    var scope = StoreRequest(model: contents.model, options: request.options)
    scope.schema = contents.schema
    let status = try file.writeNew(
      codec.encode(contents, tables: scope.tables),
      like: current, permissions: mode_t(request.options.permissions))
    if last != nil {
      try file.replace(withFileAt: file.path + "-new")
    } else if try !file.create(fromFileAt: file.path + "-new") {
      // A copy has got there first, so whoever is opening the store should start again.
      throw file.error(.locked)
    }
    known.withLock { $0 = status }
    try file.syncFolder()
  }

  /// Returns the file's status, and throws unless it is as this stack last read or wrote it.
  @discardableResult
  private func unchangedStatus() throws -> StoreFile.Status? {
    let current = try file.status()
    guard let last = known.withLock({ $0 }) else { return current }
    guard current != nil else { throw file.error(.missing) }
    guard last.hasSameContents(as: current) else {
      throw file.error(.inUse, "another program has changed the file; open it again")
    }
    return current
  }

  func suspend() { lock?.release() }

  /// A stack that has written meanwhile may have given out this one's IDs, so that is refused.
  func resume() throws {
    guard let lock, !lock.isHeld else { return }
    // No lock file is made for a store that has gone.
    try unchangedStatus()
    try lock.take(orThrow: .inUse)
    do {
      try unchangedStatus()
    } catch {
      lock.release()
      throw error
    }
  }

  func structuralProblems() throws -> [String] {
    do {
      _ = try read()
      return []
    } catch let error as StoreError where error.isOfABrokenStore || error.reason == .notAStore {
      return [error.description]
    }
  }

  func close() {
    lock = nil
  }
}
