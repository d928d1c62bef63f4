import Foundation
import Keepsake

/// Integers, floating-point numbers and decimals as one kind of thing.
extension StoredValue {
  /// `Decimal(string:)` is only asked for what is well within its range.
  private static let decimalRange = 1e-80...1e80

  /// Reads a numeral, exactly wherever an integer or a decimal can hold it.
  init?(number text: String) {
    let radix = ["0x": 16, "0o": 8, "0b": 2][text.prefix(2).lowercased()]
    if let integer = radix.map({ Int64(text.dropFirst(2), radix: $0) }) ?? Int64(text) {
      self = .integer(integer)
      return
    }
    guard text.allSatisfy("0123456789.eE+-".contains), let real = Double(text) else { return nil }
    if Self.decimalRange.contains(abs(real)), text.utf8.count <= 100,
      let decimal = Decimal(string: text, locale: nil), !decimal.isNaN
    {
      self = .decimal(decimal)
    } else {
      self = real == 0 ? .integer(0) : .real(real)
    }
  }

  /// The widest type that keeps a number in this form.
  var numberType: AttributeType {
    if case .real = self { .double } else if case .decimal = self { .decimal } else { .int64 }
  }

  private func converted(to type: AttributeType) -> StoredValue? {
    try? StoreAPI.Calculation(.convert, [.constant(self)], as: type).result(self)
  }

  var double: Double? { if case .real(let value) = converted(to: .double) { value } else { nil } }

  /// For a floating-point number, the decimal that it prints as.
  var decimal: Decimal? {
    if case .real(let real) = self, real != 0, !Self.decimalRange.contains(abs(real)) { return nil }
    return if case .decimal(let value) = converted(to: .decimal) { value } else { nil }
  }

  /// The greatest integer that is no greater, if 64 bits hold it.
  var floor: (integer: Int64, isExact: Bool)? {
    guard case .integer(let whole) = converted(to: .int64),
      let order = Self.integer(whole).converted(to: numberType).map(compare)
    else { return nil }
    return order >= 0 ? (whole, order == 0) : whole == .min ? nil : (whole - 1, false)
  }

  /// Orders two values of one kind, as ``compare(_:)`` does, or returns nil if they have no order.
  func ordering(_ other: StoredValue) -> Int? {
    guard !isNull, ValueKind(of: self) == ValueKind(of: other) else { return nil }
    guard numberType != other.numberType else { return compare(other) }
    if let a = decimal, let b = other.decimal { return Self.decimal(a).compare(.decimal(b)) }
    return other.converted(to: .double).flatMap { converted(to: .double)?.compare($0) }
  }
}
