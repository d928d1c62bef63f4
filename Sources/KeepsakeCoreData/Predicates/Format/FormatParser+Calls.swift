import Foundation
import Keepsake

extension FormatParser {
  /// Reads values with commas between them, after the opening bracket.
  mutating func list(until end: String) throws -> [Syntax] {
    if take(end) { return [] }
    var items: [Syntax] = []
    repeat {
      try descend()
      items.append(try expression())
      depth -= 1
    } while take(",")
    try require(end)
    return items
  }

  /// Reads a function and what is in its parentheses.
  mutating func call() throws -> Syntax {
    let position = position
    let isSubquery = isNext("SUBQUERY")
    let name = try openCall()
    if isSubquery { return try subquery(at: position) }
    return try Self.call(name, with: list(until: ")"), at: position)
  }

  /// Reads up to the opening parenthesis, and returns the function's name.
  private mutating func openCall() throws -> String {
    guard case .word(let name) = next.kind else { throw expected("the name of a function") }
    let known = name.lowercased()
    guard
      Aggregation.names[known] != nil || Arithmetic.names[known] != nil
        || ["subquery", "cast", "now", "modulus"].contains(known)
    else {
      throw PredicateTranslationError(.unsupported("the function \(name)"), at: position)
    }
    advance()
    if take(":"), known == "modulus", take("BY") { try require(":") }
    try require("(")
    return name
  }

  private static func call(_ name: String, with values: [Syntax], at position: Int) throws -> Syntax
  {
    let known = name.lowercased()
    let count = ["cast": 2, "modulus": 2, "now": 0][known] ?? 1
    guard values.count == count else {
      throw PredicateTranslationError(
        .syntax("\(name) takes \(count) in its parentheses"), at: position)
    }
    if let aggregation = Aggregation.names[known] {
      return Syntax(.aggregate(of: values[0], aggregation), at: position)
    }
    if let function = Arithmetic.names[known] {
      return Syntax(.function(function, name: known, values[0]), at: position)
    }
    if known == "modulus" {
      return Syntax(.arithmetic(values[0], .remainder, values[1]), at: position)
    }
    if known == "now" {
      return Syntax(.value(try Term(argument: Date(), at: position)), at: position)
    }
    guard case .value(.constant(let type)) = values[1].kind,
      let kind = [StoredValue.text("NSDate"): ValueKind.date, .text("NSNumber"): .number][
        type.value]
    else {
      throw PredicateTranslationError(
        .unsupported("CAST to a type other than NSDate or NSNumber"), at: position)
    }
    return Syntax(.cast(values[0], to: kind), at: position)
  }

  private mutating func subquery(at position: Int) throws -> Syntax {
    try descend()
    let collection = try expression()
    let name = try subqueryVariable()
    boundVariables.append(name)
    let test = try disjunction()
    try checkIsCondition(test)
    boundVariables.removeLast()
    try require(")")
    depth -= 1
    return Syntax(.subquery(collection, variable: name, test), at: position)
  }

  private mutating func subqueryVariable() throws -> String {
    try require(",")
    guard case .variable(let name) = next.kind else { throw expected("a variable, such as $x") }
    advance()
    try require(",")
    return name
  }
}
