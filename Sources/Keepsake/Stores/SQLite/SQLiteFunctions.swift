import KeepsakeSQLite3

/// The functions and the collation that Keepsake's queries use. None appears in the schema, so
/// other programs can use the database without them.
// unsafe: SQLite lends the arguments for the length of a call, and none is kept beyond it.
enum SQLiteFunctions {
  static func register(on connection: OpaquePointer) -> Int32 {
    let flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_DIRECTONLY
    let codes = [
      sqlite3_create_function_v2(
        connection, "keepsake_test", 3, flags, nil, { SQLiteFunctions.test($0, $2) }, nil, nil, nil),
      sqlite3_create_function_v2(
        connection, "keepsake_natural", 1, flags, nil, { SQLiteFunctions.naturalKey($0, $2) }, nil,
        nil, nil),
      sqlite3_create_collation_v2(
        connection, "keepsake_decimal", SQLITE_UTF8, nil,
        { _, countA, a, countB, b in
          Int32(
            SQLiteFunctions.orderDecimals(
              UnsafeRawBufferPointer(start: a, count: Int(countA)),
              UnsafeRawBufferPointer(start: b, count: Int(countB))))
        }, nil),
    ]
    return codes.first { $0 != SQLITE_OK } ?? SQLITE_OK
  }

  /// SQLite keeps this pointer, so it must be to static text.
  private static var pointerType: UnsafePointer<CChar> {
    let name: StaticString = "keepsake_test"
    return UnsafeRawPointer(name.utf8Start).assumingMemoryBound(to: CChar.self)
  }

  static func bind(_ call: SQLTestCall, to statement: OpaquePointer, at index: Int32) -> Int32 {
    sqlite3_bind_pointer(statement, index, Unmanaged.passRetained(call).toOpaque(), pointerType) {
      if let call = $0 { Unmanaged<SQLTestCall>.fromOpaque(call).release() }
    }
  }

  private static func test(
    _ context: OpaquePointer?, _ arguments: UnsafeMutablePointer<OpaquePointer?>?
  ) {
    guard let arguments, let pointer = sqlite3_value_pointer(arguments[0], pointerType) else {
      return sqlite3_result_error(context, "keepsake_test is for Keepsake's own queries", -1)
    }
    let call = Unmanaged<SQLTestCall>.fromOpaque(pointer).takeUnretainedValue()
    func value(_ argument: SQLTestCall.Argument, at index: Int) -> StoredValue {
      switch argument {
      case .constant(let value): value
      case .column(let type): StoredValue(arguments[index], type: type, isOptional: true)
      }
    }
    let passes = call.test.passes(value(call.first, at: 1), value(call.second, at: 2))
    sqlite3_result_int(context, passes ? 1 : 0)
  }

  private static func naturalKey(
    _ context: OpaquePointer?, _ arguments: UnsafeMutablePointer<OpaquePointer?>?
  ) {
    guard case .text(let text) = StoredValue(arguments?[0], type: .string, isOptional: true) else {
      return sqlite3_result_null(context)
    }
    var key = text.naturalSortKey
    key.withUTF8 {
      sqlite3_result_blob64(context, $0.baseAddress, UInt64($0.count), keepsake_transient())
    }
  }

  /// Orders decimals by their canonical text, without parsing them.
  private static func orderDecimals(_ a: UnsafeRawBufferPointer, _ b: UnsafeRawBufferPointer) -> Int
  {
    func wholeLength(_ text: UnsafeRawBufferPointer) -> Int {
      text.firstIndex(of: UInt8(ascii: ".")) ?? text.count
    }
    let isNegative = a.first == UInt8(ascii: "-")
    guard isNegative == (b.first == UInt8(ascii: "-")) else { return isNegative ? -1 : 1 }
    let byLength = order(wholeLength(a), wholeLength(b))
    let byMagnitude = byLength != 0 ? byLength : orderBytes(a, b)
    return isNegative ? -byMagnitude : byMagnitude
  }
}
