import Foundation

/// A decimal of up to 18 digits, such as an amount of money. Its arithmetic is exact or else nil, and
/// takes a fiftieth of the time of `Decimal`'s.
struct ShortDecimal: Sendable {
  static let mostDigits = 18
  static let powers = Array(sequence(first: 1 as Int64) { $0 &* 10 }.prefix(mostDigits + 1))

  private var significand = Int64.zero

  /// The number of digits after the point.
  private var scale = 0

  init() {}

  /// Reads plain digits, and returns nil if there are too many or they are not that.
  // unsafe: the bytes are only read, and not kept.
  init?(_ text: UnsafeRawBufferPointer) {
    let start = text.first == UInt8(ascii: "-") ? 1 : 0
    guard (1...Self.mostDigits).contains(text.count - start) else { return nil }
    for index in start..<text.count {
      let figure = text[index] &- UInt8(ascii: "0")
      if figure < 10 {
        significand = significand * 10 + Int64(figure)
      } else if text[index] == UInt8(ascii: "."), scale == 0, index > start, index < text.count - 1
      {
        scale = text.count - 1 - index
      } else {
        return nil
      }
    }
    if start == 1 { significand = -significand }
  }

  var negated: ShortDecimal {
    var result = self
    result.significand = -significand
    return result
  }

  var decimal: Decimal {
    significand == 0
      ? 0
      : Decimal(
        sign: significand < 0 ? .minus : .plus, exponent: -scale,
        significand: Decimal(significand.magnitude))
  }

  func adding(_ other: ShortDecimal) -> ShortDecimal? {
    let scale = max(scale, other.scale)
    return ShortDecimal(significand(at: scale) + other.significand(at: scale), scale: scale)
  }

  func multiplied(by other: ShortDecimal) -> ShortDecimal? {
    ShortDecimal(Int128(significand) * Int128(other.significand), scale: scale + other.scale)
  }

  /// Lends the same bytes that `Decimal.canonicalText` has.
  // unsafe: the sign, the point and at most 19 figures fit the buffer, which is filled from its end.
  func withText<Result>(_ body: (UnsafeRawBufferPointer) -> Result) -> Result {
    withUnsafeTemporaryAllocation(byteCount: 24, alignment: 1) { buffer in
      var start = buffer.count
      func prepend(_ byte: UInt8) {
        start -= 1
        buffer[start] = byte
      }
      var rest = significand.magnitude
      var place = -scale
      while rest > 0 || place <= 0 {
        if place == 0 && start < buffer.count { prepend(UInt8(ascii: ".")) }
        let figure = UInt8(rest % 10)
        if figure != 0 || place >= 0 || start < buffer.count { prepend(figure + UInt8(ascii: "0")) }
        rest /= 10
        place += 1
      }
      if significand < 0 { prepend(UInt8(ascii: "-")) }
      return body(UnsafeRawBufferPointer(rebasing: buffer[start...]))
    }
  }

  private init?(_ significand: Int128, scale: Int) {
    guard scale <= Self.mostDigits, significand.magnitude < 1_000_000_000_000_000_000 else {
      return nil
    }
    self.significand = Int64(significand)
    self.scale = scale
  }

  private func significand(at finer: Int) -> Int128 {
    Int128(significand) &* (finer == scale ? 1 : Int128(Self.powers[finer - scale]))
  }
}
