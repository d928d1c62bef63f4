import Foundation
import KeepsakeSQLite3

/// A prepared statement. Its parameters are bound in order.
// unsafe: bytes that are bound are copied, by SQLite or into `arena`, which is kept until they have
// been unbound or replaced. Those of a column are copied before the next step.
final class SQLiteStatement {
  let handle: OpaquePointer
  private let path: String
  // unchecked: these are only ever read, set or counted up, with no call in between.
  @exclusivity(unchecked) private var boundCount: Int32 = 0
  @exclusivity(unchecked) private var arenaUse = 0
  @exclusivity(unchecked) private var arena = UnsafeMutableRawBufferPointer(start: nil, count: 0)
  var isLent = false

  init(_ handle: OpaquePointer, path: String) {
    self.handle = handle
    self.path = path
  }

  deinit {
    sqlite3_finalize(handle)
    arena.deallocate()
  }

  /// Sets aside room for bound bytes until `finish()`, which spares SQLite an allocation for each
  /// value. Every parameter must then be bound afresh for each run.
  func expectManyValues() {
    if arena.isEmpty { arena = .allocate(byteCount: 64 << 10, alignment: 1) }
  }

  /// Binds the next parameter. JSON is bound as text, so that the `sqlite3` shell shows it.
  func bind(_ value: StoredValue, isJSON: Bool = false) throws {
    boundCount += 1
    let code =
      switch value {
      case .null, .unstorable: sqlite3_bind_null(handle, boundCount)
      case .integer(let value): sqlite3_bind_int64(handle, boundCount, value)
      case .real(let value): sqlite3_bind_double(handle, boundCount, value)
      case .text(let value): bind(text: value)
      case .decimal(let value): bind(text: value.canonicalText)
      case .blob(let value): value.withUnsafeBytes { bind($0, asText: isJSON) }
      case .uuid(let value): withUnsafeBytes(of: value.uuid) { bind($0, asText: false) }
      }
    try check(code)
  }

  func bind(object: AnyObject) throws {
    try check(SQLiteFunctions.bind(object, to: handle, at: nextIndex()))
  }

  private func bind(text: String) -> Int32 {
    var text = text
    return text.withUTF8 { bind(UnsafeRawBufferPointer($0), asText: true) }
  }

  private func bind(_ bytes: UnsafeRawBufferPointer, asText: Bool) -> Int32 {
    // A nil pointer would bind NULL.
    guard let base = bytes.baseAddress, !bytes.isEmpty else {
      return asText
        ? sqlite3_bind_text(handle, boundCount, "", 0, keepsake_transient())
        : sqlite3_bind_zeroblob(handle, boundCount, 0)
    }
    var start = base
    var destructor = keepsake_transient()
    if bytes.count <= arena.count - arenaUse, let copy = arena.baseAddress?.advanced(by: arenaUse) {
      copy.copyMemory(from: base, byteCount: bytes.count)
      arenaUse += bytes.count
      start = UnsafeRawPointer(copy)
      destructor = nil
    }
    let count = UInt64(bytes.count)
    guard asText else { return sqlite3_bind_blob64(handle, boundCount, start, count, destructor) }
    return sqlite3_bind_text64(
      handle, boundCount, start.assumingMemoryBound(to: CChar.self), count, destructor,
      UInt8(SQLITE_UTF8))
  }

  /// Moves to the next row, and returns whether there is one.
  func step() throws -> Bool {
    let code = sqlite3_step(handle)
    guard code == SQLITE_ROW || code == SQLITE_DONE else { throw error(code) }
    return code == SQLITE_ROW
  }

  /// Runs a statement that gives no rows, and readies it for the next parameters.
  func run() throws {
    _ = try step()
    sqlite3_reset(handle)
    boundCount = 0
    arenaUse = 0
  }

  func finish() {
    sqlite3_reset(handle)
    sqlite3_clear_bindings(handle)
    arena.deallocate()
    arena = UnsafeMutableRawBufferPointer(start: nil, count: 0)
    boundCount = 0
    arenaUse = 0
    isLent = false
  }

  func isNull(at index: Int32) -> Bool { sqlite3_column_type(handle, index) == SQLITE_NULL }

  func integer(at index: Int32) -> Int64 { sqlite3_column_int64(handle, index) }

  @inline(always)
  func value(at index: Int32, type: AttributeType, isOptional: Bool) -> StoredValue {
    StoredValue(sqlite3_column_value(handle, index), type: type, isOptional: isOptional)
  }

  /// Binds some of a row's values, text in NFC, and returns whether all text plainly was so already.
  func bind(_ slots: [SQLRowLayout.Slot], from values: RowImage) throws -> Bool {
    var isPlain = true
    for slot in slots {
      switch values[slot.column] {
      case .integer(let value): try check(sqlite3_bind_int64(handle, nextIndex(), value))
      case .real(let value): try check(sqlite3_bind_double(handle, nextIndex(), value))
      case .text(let text):
        let isNFC = text.isPlainlyNFC
        isPlain = isPlain && isNFC
        _ = nextIndex()
        try check(bind(text: isNFC ? text : text.nfc))
      case let value: try bind(value, isJSON: slot.type == .codable)
      }
    }
    return isPlain
  }

  private func nextIndex() -> Int32 {
    boundCount += 1
    return boundCount
  }

  private func check(_ code: Int32) throws {
    if code != SQLITE_OK { throw error(code) }
  }

  private func error(_ code: Int32) -> any Error {
    SQLiteConnection.error(code, on: sqlite3_db_handle(handle), path: path)
  }
}
