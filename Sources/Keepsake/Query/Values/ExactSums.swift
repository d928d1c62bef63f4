import Foundation

/// The sum of floating-point numbers, which is rounded only when it is read.
struct BinarySum: Sendable {
  private var digits = WideDigits()
  private var positiveInfinities = 0
  private var negativeInfinities = 0

  mutating func add(_ value: Double, isNegated: Bool) {
    if value == .infinity {
      positiveInfinities += isNegated ? -1 : 1
    } else if value == -.infinity {
      negativeInfinities += isNegated ? -1 : 1
    } else if value != 0 {
      // The value is `significand` times 2 to the power of `exponent`.
      let significand = Int128(value.significandBitPattern | (value.isNormal ? 1 << 52 : 0))
      let exponent = Int(max(value.exponentBitPattern, 1)) - 1075
      let digit = significand &<< Int128(exponent & 31)
      digits.add((value < 0) != isNegated ? -digit : digit, at: exponent >> 5)
    }
  }

  var value: Double {
    if positiveInfinities > 0 { return negativeInfinities > 0 ? .nan : .infinity }
    if negativeInfinities > 0 { return -.infinity }
    let (isNegative, digits, lowest) = digits.carried(inBase: 1 << 32)
    let dropped = max(digits.count - 4, 0)
    var top = digits[dropped...].reversed().reduce(UInt128.zero) { $0 << 32 | UInt128($1) }
    // What lies below can only break a tie.
    if digits[..<dropped].contains(where: { $0 != 0 }) { top |= 1 }
    return Double(
      sign: isNegative ? .minus : .plus, exponent: (lowest + dropped) * 32, significand: Double(top)
    )
  }
}

/// The sum of decimals, which is rounded only when it is read.
struct DecimalSum: Sendable {
  private static let width = ShortDecimal.mostDigits
  private static var powers: [Int64] { ShortDecimal.powers }

  /// The sum is that of both. Most sums never need the second.
  private var short = ShortDecimal()
  private var digits = WideDigits()

  /// The sum, if it and every part of it are short.
  var shortValue: ShortDecimal? { digits.isEmpty ? short : nil }

  /// Adds a number that is written in plain digits, and returns false if it is not.
  // unsafe: the bytes are only read, and not kept.
  mutating func add(_ text: UnsafeRawBufferPointer, isNegated: Bool) -> Bool {
    guard let value = ShortDecimal(text), let sum = short.adding(isNegated ? value.negated : value)
    else { return Self.add(text, isNegated: isNegated, to: &digits) }
    short = sum
    return true
  }

  private static func add(
    _ text: UnsafeRawBufferPointer, isNegated: Bool, to digits: inout WideDigits
  ) -> Bool {
    let start = text.first == UInt8(ascii: "-") ? 1 : 0
    let point = text.firstIndex(of: UInt8(ascii: ".")) ?? text.count
    let sign: Int64 = (start == 1) != isNegated ? -1 : 1
    guard point > start else { return false }
    // The power of ten that the next figure stands for.
    var power = point - start - 1
    var digit = Int64.zero
    for index in start..<text.count where index != point {
      let figure = text[index] &- UInt8(ascii: "0")
      guard figure < 10 else { return false }
      digit = digit * 10 + Int64(figure)
      let rest = (power % Self.width + Self.width) % Self.width
      if rest == 0 || index == text.count - 1 {
        digits.add(Int128(sign * digit * Self.powers[rest]), at: (power - rest) / Self.width)
        digit = 0
      }
      power -= 1
    }
    return true
  }

  /// The nearest decimal, or nil if the sum is too large for one.
  var value: Decimal? {
    if let shortValue { return shortValue.decimal }
    var all = digits
    _ = short.withText { Self.add($0, isNegated: false, to: &all) }
    let (isNegative, digits, lowest) = all.carried(inBase: Int128(Self.powers[Self.width]))
    var significand = UInt128.zero
    var exponent = (lowest + digits.count) * Self.width
    figures: for digit in digits.reversed() {
      for power in Self.powers[..<Self.width].reversed() {
        let figure = UInt128(Int64(digit) / power % 10)
        let (shifted, isTooLong) = significand.multipliedReportingOverflow(by: 10)
        guard !isTooLong, UInt128.max - shifted >= figure else {
          if figure >= 5 && significand < .max { significand += 1 }
          break figures
        }
        significand = shifted + figure
        exponent -= 1
      }
    }
    if significand == 0 { return 0 }
    while significand.isMultiple(of: 10) && exponent < Int8.max {
      significand /= 10
      exponent += 1
    }
    guard
      let whole = UInt64(exactly: significand).map(Decimal.init)
        ?? Decimal(string: String(significand), locale: nil), Int8(exactly: exponent) != nil
    else { return nil }
    let sum = Decimal(sign: isNegative ? .minus : .plus, exponent: exponent, significand: whole)
    return sum.isNaN ? nil : sum
  }
}

/// A number of any length, as digits of a large base whose carries are put off.
private struct WideDigits: Sendable {
  /// The least significant first.
  private var digits: [Int128] = []

  /// The power of the base that the first digit stands for.
  private var lowest = 0

  var isEmpty: Bool { digits.isEmpty }

  mutating func add(_ digit: Int128, at place: Int) {
    if digits.isEmpty { lowest = place }
    if place < lowest {
      digits.insert(contentsOf: repeatElement(0, count: lowest - place), at: 0)
      lowest = place
    }
    while digits.count <= place - lowest { digits.append(0) }
    digits[place - lowest] += digit
  }

  /// The sign, and the magnitude in digits that are less than the base, with no zero at the top.
  func carried(inBase base: Int128) -> (isNegative: Bool, digits: [Int128], lowest: Int) {
    func magnitude(sign: Int128) -> [Int128]? {
      var result: [Int128] = []
      var carry = Int128.zero
      while result.count < digits.count || carry > 0 {
        let sum = carry + (result.count < digits.count ? sign * digits[result.count] : 0)
        let (quotient, remainder) = sum.quotientAndRemainder(dividingBy: base)
        result.append(remainder < 0 ? remainder + base : remainder)
        carry = remainder < 0 ? quotient - 1 : quotient
      }
      while result.last == 0 { result.removeLast() }
      return carry < 0 ? nil : result
    }
    if let positive = magnitude(sign: 1) { return (false, positive, lowest) }
    return (true, magnitude(sign: -1) ?? [], lowest)
  }
}
