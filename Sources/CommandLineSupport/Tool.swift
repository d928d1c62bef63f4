import Foundation

/// A program that is run as `name COMMAND [ARGUMENTS]`.
package struct Tool: Sendable {
  /// What a command line asks for.
  package enum Request {
    /// To print this help.
    case help(String)
    /// To run a command.
    case run(Command, Arguments)
  }

  private let name: String
  private let summary: String
  private let options: [Option]
  private let commands: [Command]

  /// Creates a tool. Its `options` apply to every command, and may come before the command's name.
  package init(_ name: String, summary: String, options: [Option] = [], commands: [Command]) {
    self.name = name
    self.summary = summary
    self.options = options
    self.commands = commands
  }

  /// Runs the process's command line, and exits: with 0, with 2 for a ``UsageError``, or with 1.
  package func main() async -> Never {
    // A reader that stops early, as `head` does, must not kill the tool with a store still open.
    signal(SIGPIPE, SIG_IGN)
    do {
      switch try parse(Array(CommandLine.arguments.dropFirst())) {
      case .help(let text): try Console.print(text)
      case .run(let command, let arguments): try await command.run(arguments)
      }
      exit(0)
    } catch is Console.OutputClosed {
      exit(128 + SIGPIPE)
    } catch let error as UsageError {
      Console.printError("\(name): \(error)\nSee \(name) --help.")
      exit(2)
    } catch {
      // Foundation's errors describe themselves to people only in their localized form.
      let message = (error as? CocoaError)?.localizedDescription ?? String(describing: error)
      Console.printError("\(name): \(message)")
      exit(1)
    }
  }

  /// Works out what the words after the tool's name ask for, or throws a ``UsageError``.
  package func parse(_ words: [String]) throws -> Request {
    let wantsHelp = words.prefix { $0 != "--" }.contains { $0 == "--help" || $0 == "-h" }
    if wantsHelp || words.first == "help" {
      return .help(words.lazy.compactMap(command(named:)).first.map(help(for:)) ?? help)
    }
    var arguments = Arguments()
    var rest = words[...]
    while arguments.operands.isEmpty, !rest.isEmpty {
      try arguments.take(from: &rest, options: options)
    }
    let choices = "Choose from: \(commands.map(\.name).joined(separator: ", "))."
    guard !arguments.operands.isEmpty else { throw UsageError("A command is missing. \(choices)") }
    let word = arguments.operands.removeFirst()
    guard let command = command(named: word) else {
      throw UsageError("There is no command \(word.quoted). \(choices)")
    }
    while !rest.isEmpty { try arguments.take(from: &rest, options: command.options + options) }
    try arguments.check(against: command)
    return .run(command, arguments)
  }

  private func command(named word: String) -> Command? {
    commands.first { $0.name == word.lowercased() }
  }

  private var help: String {
    """
    \(summary)

    Usage: \(name) COMMAND [OPTIONS]

    Commands:
    \(list(commands.map { [$0.synopsis, $0.summary] }))

    \(help(for: options))

    \(name) COMMAND --help shows a command's own options.
    """
  }

  private func help(for command: Command) -> String {
    """
    \(command.summary)

    Usage: \(name) \(command.synopsis) [OPTIONS]

    \(help(for: command.options + options))
    """
  }

  private func help(for options: [Option]) -> String {
    "Options:\n"
      + list(options.map { [$0.synopsis, $0.summary] } + [["--help", "Show this help."]])
  }

  private func list(_ rows: [[String]]) -> String {
    Table.lines(rows).map { "  " + $0 }.joined(separator: "\n")
  }
}
