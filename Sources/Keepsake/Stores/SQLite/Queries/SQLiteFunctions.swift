import KeepsakeSQLite3

/// The functions and the collation that Keepsake's queries use. None appears in the schema, so
/// other programs can use the database without them.
// unsafe: SQLite lends the arguments for the length of a call, and none is kept beyond it.
enum SQLiteFunctions {
  typealias Arguments = UnsafeMutablePointer<OpaquePointer?>?

  /// What SQLite says when its own sum overflows. A calculation that fails says the same.
  static let arithmeticFailure = "integer overflow"

  static func register(on connection: OpaquePointer) -> Int32 {
    let flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_DIRECTONLY
    let codes = [
      sqlite3_create_function_v2(
        connection, "keepsake_call", 3, flags, nil, { SQLiteFunctions.call($0, $2) }, nil, nil, nil),
      sqlite3_create_function_v2(
        connection, "keepsake_sum", 2, flags, nil, nil, { SQLiteFunctions.addToSum($0, $2) },
        { SQLiteFunctions.finishSum($0) }, nil),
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
  private static func pointerType(of type: AnyClass) -> UnsafePointer<CChar> {
    let name: StaticString = type == SQLSum.self ? "keepsake_sum" : "keepsake_call"
    return UnsafeRawPointer(name.utf8Start).assumingMemoryBound(to: CChar.self)
  }

  static func bind(_ object: AnyObject, to statement: OpaquePointer, at index: Int32) -> Int32 {
    let pointer = Unmanaged.passRetained(object).toOpaque()
    return sqlite3_bind_pointer(statement, index, pointer, pointerType(of: type(of: object))) {
      if let object = $0 { Unmanaged<AnyObject>.fromOpaque(object).release() }
    }
  }

  /// Returns the object that is bound as the first argument, or else fails the call.
  static func object<Object: AnyObject>(
    _ type: Object.Type, _ arguments: Arguments, _ context: OpaquePointer?
  ) -> Object? {
    guard let pointer = sqlite3_value_pointer(arguments?[0], pointerType(of: type)) else {
      sqlite3_result_error(context, "this function is for Keepsake's own queries", -1)
      return nil
    }
    return Unmanaged<Object>.fromOpaque(pointer).takeUnretainedValue()
  }

  private static func call(_ context: OpaquePointer?, _ arguments: Arguments) {
    guard let call = object(SQLCall.self, arguments, context) else { return }
    if let shortcut = call.shortcut, take(shortcut, arguments, context) { return }
    func value(_ argument: SQLCall.Argument, at index: Int) -> StoredValue {
      switch argument {
      case .constant(let value): value
      case .column(let type): StoredValue(arguments?[index], type: type, isOptional: true)
      }
    }
    give(to: context) { try call.result(value(call.first, at: 1), value(call.second, at: 2)) }
  }

  /// Sets the result, or returns false if the shortcut does not lead to it.
  private static func take(
    _ shortcut: SQLCall.Shortcut, _ arguments: Arguments, _ context: OpaquePointer?
  )
    -> Bool
  {
    let first = StoredValue.bytes(of: arguments?[1])
    func calculate(_ function: (ShortDecimal, ShortDecimal) -> ShortDecimal?) -> Bool {
      guard let a = ShortDecimal(first), let b = ShortDecimal(StoredValue.bytes(of: arguments?[2])),
        let result = function(a, b)
      else { return false }
      give(result, to: context)
      return true
    }
    switch shortcut {
    case .add: return calculate { $0.adding($1) }
    case .subtract: return calculate { $0.adding($1.negated) }
    case .multiply: return calculate { $0.multiplied(by: $1) }
    case .requires(let sought, let options):
      let isThere = options.foldIfSimple(first) { text in
        sought.withUnsafeBytes { TextMatch.anywhere.finds($0, in: text) { _ in true } }
      }
      if isThere == false { sqlite3_result_int(context, 0) }
      return isThere == false
    }
  }

  static func give(_ value: ShortDecimal, to context: OpaquePointer?) {
    value.withText {
      sqlite3_result_text(
        context, $0.baseAddress?.assumingMemoryBound(to: CChar.self), Int32($0.count),
        keepsake_transient())
    }
  }

  /// Sets the result of a call. No function gives bytes.
  static func give(to context: OpaquePointer?, _ result: () throws -> StoredValue) {
    switch try? result() {
    case .integer(let value): sqlite3_result_int64(context, value)
    case .real(let value): sqlite3_result_double(context, value)
    case .text(let text): give(text, to: context)
    case .decimal(let value): give(value.canonicalText, to: context)
    case .null, .blob, .uuid, .unstorable: sqlite3_result_null(context)
    // `QueryRunner` then finds the cause, if it matters to the answer.
    case nil: sqlite3_result_error(context, arithmeticFailure, -1)
    }
  }

  private static func give(_ text: String, to context: OpaquePointer?) {
    text.withCString {
      sqlite3_result_text64(
        context, $0, UInt64(text.utf8.count), keepsake_transient(), UInt8(SQLITE_UTF8))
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
