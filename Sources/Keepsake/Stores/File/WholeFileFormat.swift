import Foundation

/// A store that is read whole when opened, and written whole by each commit.
struct WholeFileFormat: FileFormat {
  let codec: any StoreCodec

  var kind: StoreKind { codec.kind }

  /// A store that is only read loads its file again whenever another stack has written it.
  func blocking(with options: StoreOptions) -> StoreAPI.Blocking {
    options.isReadOnly ? .always : .whenWriting
  }

  func open(_ url: URL, _ request: StoreRequest) throws -> any PersistentStore {
    let isReadOnly = request.options.isReadOnly
    if !isReadOnly { try StoreFile(url).createFolder() }
    let backing = FileBacking(file: try StoreFile(url), codec: codec, request: request)
    return MemoryStore(try backing.open(), kind: kind, backing: backing, followsBacking: isReadOnly)
  }

  func schema(at url: URL) throws -> StoredSchema? {
    let file = try StoreFile(url)
    return try file.status() == nil ? nil : header(of: file).schema
  }

  func withExclusiveAccess(to file: StoreFile, _ body: (Int64?) throws -> Void) throws {
    var nextID: Int64?
    do {
      nextID = try header(of: file).nextID
    } catch let error as StoreError where error.isOfABrokenStore {}
    let lock = FileLock(file, permissions: 0o600)
    try lock.take(orThrow: .inUse)
    defer { lock.release() }
    try body(nextID)
  }

  private func header(of file: StoreFile) throws -> (schema: StoredSchema?, nextID: Int64?) {
    var header: (StoredSchema?, Int64?)
    try codec.read(file) { schema, nextID in
      header = (schema, nextID)
      return nil
    }
    return header
  }
}

extension StoreError {
  /// Whether the file is recognisably a store of the expected kind, though it cannot be opened.
  var isOfABrokenStore: Bool {
    switch reason {
    case .damaged, .truncated, .newerFormat: true
    default: false
    }
  }
}
