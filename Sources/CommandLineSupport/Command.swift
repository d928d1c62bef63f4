/// One thing that a tool can do, such as `add` or `list`.
package struct Command: Sendable {
  let name: String
  let operands: [String]
  let summary: String
  let options: [Option]
  let run: @Sendable (Arguments) async throws -> Void

  /// Creates a command.
  ///
  /// Each of `operands` is required, and is named as help shows it. A last one that ends in `...`
  /// takes one or more words, and a last one in square brackets may be left out.
  package init(
    _ name: String, operands: [String] = [], summary: String, options: [Option] = [],
    run: @escaping @Sendable (Arguments) async throws -> Void
  ) {
    self.name = name
    self.operands = operands
    self.summary = summary
    self.options = options
    self.run = run
  }

  var synopsis: String {
    ([name] + operands + options.filter(\.isRequired).map(\.synopsis)).joined(separator: " ")
  }
}

/// A `--name VALUE` option, or a `--name` flag.
package struct Option: Sendable {
  let name: String
  let valueName: String?
  let isRequired: Bool
  let summary: String

  /// Creates an option or, if there is no `value` to name in help, a flag.
  package init(_ name: String, value: String? = nil, isRequired: Bool = false, summary: String) {
    self.name = name
    self.valueName = value
    self.isRequired = isRequired
    self.summary = summary
  }

  var synopsis: String { "--\(name)" + (valueName.map { " \($0)" } ?? "") }
}
