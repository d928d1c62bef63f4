import Foundation
import Keepsake
import KeepsakeSQLite3

/// The row that one of the baseline's statements has stepped to.
struct SQLRow {
  private static let decoder = JSONDecoder()

  let statement: OpaquePointer

  func int(_ column: Int32) -> Int { Int(sqlite3_column_int64(statement, column)) }

  func bool(_ column: Int32) -> Bool { int(column) != 0 }

  func double(_ column: Int32) -> Double { sqlite3_column_double(statement, column) }

  func date(_ column: Int32) -> Date { Date(timeIntervalSinceReferenceDate: double(column)) }

  func cents(_ column: Int32) -> Decimal { Decimal(cents: int(column)) }

  func id<T>(_ column: Int32, of type: T.Type = T.self) -> ObjectID<T> {
    ObjectID(number: sqlite3_column_int64(statement, column))
  }

  func text(_ column: Int32) -> String { String(decoding: bytes(column), as: UTF8.self) }

  func data(_ column: Int32) -> Data { Data(bytes(column)) }

  func uuid(_ column: Int32) -> UUID { UUID(uuid: bytes(column).loadUnaligned(as: uuid_t.self)) }

  func json<Value: Decodable>(_ column: Int32) throws -> Value {
    try Self.decoder.decode(Value.self, from: data(column))
  }

  /// The case of an enum, which is kept as its raw value.
  func choice<Value: RawRepresentable>(_ rawValue: Value.RawValue, of type: Value.Type = Value.self)
    throws -> Value
  {
    guard let value = Value(rawValue: rawValue) else {
      throw Baseline.Failure(message: "\(rawValue) is not a case of \(type)")
    }
    return value
  }

  /// Reads a column that may be null.
  func optional<Value>(_ column: Int32, _ read: (Int32) -> Value) -> Value? {
    sqlite3_column_type(statement, column) == SQLITE_NULL ? nil : read(column)
  }

  /// The object whose table's columns come first in the row.
  func snapshot<T: Record>(of type: T.Type) throws -> Snapshot<T> {
    Snapshot(objectID: id(0), wrappedValue: try T(self))
  }

  private func bytes(_ column: Int32) -> UnsafeRawBufferPointer {
    let start = sqlite3_column_blob(statement, column)
    return UnsafeRawBufferPointer(start: start, count: Int(sqlite3_column_bytes(statement, column)))
  }
}

extension Decimal {
  init(cents: Int) {
    self.init(sign: .plus, exponent: -2, significand: Decimal(cents))
  }
}
