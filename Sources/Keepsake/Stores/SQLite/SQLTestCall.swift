/// A test that SQL calls back into, and where each of its two values comes from.
final class SQLTestCall: Sendable {
  enum Argument {
    case constant(StoredValue)
    case column(AttributeType)
  }

  let test: ValueTest
  let first: Argument
  let second: Argument

  init(_ test: ValueTest, _ first: Operand, _ second: Operand) {
    func argument(_ operand: Operand) -> Argument {
      if case .constant(let value) = operand {
        .constant(value)
      } else {
        .column(operand.type ?? .int64)
      }
    }
    self.test = test
    self.first = argument(first)
    self.second = argument(second)
  }
}
