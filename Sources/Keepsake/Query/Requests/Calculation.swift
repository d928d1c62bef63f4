import Foundation

extension StoreAPI {
  /// A function of one or more values. Unless it says otherwise, null in gives null out.
  public struct Calculation: Sendable, Equatable {
    /// What can be worked out.
    public enum Function: Sendable, Equatable {
      /// The sum of two numbers, or a date some seconds later.
      case add

      /// The difference of two numbers or dates, or a date some seconds earlier.
      case subtract

      /// The product of two numbers.
      case multiply

      /// The quotient of two numbers, which for integers drops the fraction.
      case divide

      /// What is left of one integer when it is divided by another.
      case remainder

      /// One floating-point number to the power of another.
      case power

      /// A number without its sign.
      case magnitude

      /// The bits that both integers have.
      case and

      /// The bits that either integer has.
      case or

      /// The bits that just one of two integers has.
      case xor

      /// An integer's bits, moved up as by Swift's `<<`.
      case shiftLeft

      /// An integer's bits, moved down as by Swift's `>>`.
      case shiftRight

      /// A number as another type. An integer type drops the fraction.
      case convert

      /// Null in place of zero.
      case nonZero

      /// The first value or, only if that is null, the second.
      case coalesce

      /// The second value if the first is 1, and otherwise the third. The other is not worked out.
      case choose

      /// One text followed by another.
      case concatenate

      /// Text in lower case.
      case lowercase

      /// Text in upper case.
      case uppercase

      /// The number of UTF-16 code units in a text.
      case length

      /// The number of elements in a JSON array; null for any other JSON.
      case elementCount

      /// The ``Swift/String/naturalSortKey`` of a text.
      case naturalSortKey

      /// The first moment of the day, month or the like that a date lies in.
      case start(CalendarUnit)

      /// The number of the day, month or the like that a date lies in.
      case component(CalendarUnit)
    }

    /// The function.
    public let function: Function

    /// Its arguments.
    public let arguments: [Operand]

    /// The kind of its result.
    public let type: AttributeType

    package init(_ function: Function, _ arguments: [Operand], as type: AttributeType) {
      self.function = function
      self.arguments = arguments
      self.type = type
    }

    var origin: ColumnPath? { arguments.lazy.compactMap(\.origin).first }

    /// Whether some arguments make it throw.
    var canFail: Bool {
      switch function {
      case .add, .subtract, .multiply, .divide, .remainder, .magnitude, .convert:
        type == .decimal || type.integerRange != nil
      case .shiftLeft, .shiftRight, .xor, .or: type == .uint64
      default: false
      }
    }
  }
}
