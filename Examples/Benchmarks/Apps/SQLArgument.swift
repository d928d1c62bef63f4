import Foundation
import Keepsake
import KeepsakeSQLite3

/// A value for a parameter of one of the baseline's statements.
protocol SQLArgument: Sendable {
  func bind(to statement: OpaquePointer, at index: Int32)
}

extension Int: SQLArgument {
  func bind(to statement: OpaquePointer, at index: Int32) {
    sqlite3_bind_int64(statement, index, Int64(self))
  }
}

extension Bool: SQLArgument {
  func bind(to statement: OpaquePointer, at index: Int32) {
    sqlite3_bind_int(statement, index, self ? 1 : 0)
  }
}

extension ObjectID: SQLArgument {
  func bind(to statement: OpaquePointer, at index: Int32) {
    sqlite3_bind_int64(statement, index, number)
  }
}

extension Date: SQLArgument {
  func bind(to statement: OpaquePointer, at index: Int32) {
    sqlite3_bind_double(statement, index, timeIntervalSinceReferenceDate)
  }
}

extension Decimal: SQLArgument {
  /// Binds the amount as a whole number of cents.
  func bind(to statement: OpaquePointer, at index: Int32) {
    let cents = (NSDecimalNumber(decimal: self).doubleValue * 100).rounded()
    sqlite3_bind_int64(statement, index, Int64(cents))
  }
}

extension String: SQLArgument {
  func bind(to statement: OpaquePointer, at index: Int32) {
    sqlite3_bind_text(statement, index, self, Int32(utf8.count), keepsake_transient())
  }
}

extension Data: SQLArgument {
  func bind(to statement: OpaquePointer, at index: Int32) {
    _ = withUnsafeBytes {
      sqlite3_bind_blob(statement, index, $0.baseAddress, Int32($0.count), keepsake_transient())
    }
  }
}

extension UUID: SQLArgument {
  func bind(to statement: OpaquePointer, at index: Int32) {
    _ = withUnsafeBytes(of: uuid) {
      sqlite3_bind_blob(statement, index, $0.baseAddress, Int32($0.count), keepsake_transient())
    }
  }
}

extension Optional: SQLArgument where Wrapped: SQLArgument {
  func bind(to statement: OpaquePointer, at index: Int32) {
    guard let self else {
      sqlite3_bind_null(statement, index)
      return
    }
    self.bind(to: statement, at: index)
  }
}
