import Foundation

/// SplitMix64, so that sample data is the same on every run and every machine.
struct SeededGenerator {
  private var state: UInt64

  /// A generator for one object, which can so be made without those before it.
  init(for kind: String, _ number: Int) {
    state = kind.utf8.reduce(UInt64(number)) { $0 &* 1_099_511_628_211 ^ UInt64($1) }
    state = next()
  }

  mutating func next() -> UInt64 {
    state &+= 0x9E37_79B9_7F4A_7C15
    var bits = (state ^ state >> 30) &* 0xBF58_476D_1CE4_E5B9
    bits = (bits ^ bits >> 27) &* 0x94D0_49BB_1331_11EB
    return bits ^ bits >> 31
  }

  mutating func number(below limit: Int) -> Int { Int(next() % UInt64(limit)) }

  mutating func number(in range: ClosedRange<Int>) -> Int {
    range.lowerBound + number(below: range.count)
  }

  /// A number below the limit, of which small ones are the likeliest.
  mutating func skewedNumber(below limit: Int) -> Int {
    let fraction = Double(next() >> 11) / Double(1 << 53)
    return Int(fraction * fraction * Double(limit))
  }

  mutating func chance(oneIn count: Int) -> Bool { number(below: count) == 0 }

  mutating func element<Element>(of elements: [Element]) -> Element {
    elements[number(below: elements.count)]
  }

  mutating func uuid() -> UUID { UUID(bytesOf: (next().littleEndian, next().littleEndian)) }
}

extension UUID {
  fileprivate init(bytesOf words: (UInt64, UInt64)) {
    self.init(uuid: withUnsafeBytes(of: words) { $0.load(as: uuid_t.self) })
  }
}
