import Foundation
import KeepsakeTesting

/// Runs an example's executable as a user would, a process at a time, on a store of its own.
package final class ToolRunner: Sendable {
  /// How one run ended.
  package struct Outcome: Sendable {
    /// The exit status.
    package let status: Int32
    /// What went to standard output.
    package let output: String
    /// What went to standard error.
    package let errors: String

    /// The lines of the output, with each run of spaces cut to one.
    package var lines: [String] {
      output.split(separator: "\n").map { $0.split(separator: " ").joined(separator: " ") }
    }

    /// Whether the run failed, printing nothing but a message that contains `text`.
    package func failed(saying text: String) -> Bool {
      status != 0 && output.isEmpty && errors.contains(text)
    }
  }

  /// A folder for the store and other files, which goes when the runner does.
  package let folder: TemporaryFolder
  private let executable: URL

  /// Creates a runner for an executable that was built with the tests.
  package init(_ name: String) throws {
    let bundle = Bundle(for: ToolRunner.self).bundleURL
    let products = bundle.pathExtension == "xctest" ? bundle.deletingLastPathComponent() : bundle
    executable = products.appendingPathComponent(name)
    folder = try TemporaryFolder()
  }

  /// The store that each run is given. Neither it nor its folder exists at first.
  package var store: URL { folder.url.appendingPathComponent("Data/Store.sqlite") }

  /// Runs the executable to its end.
  @discardableResult
  package func run(_ arguments: String...) async throws -> Outcome {
    #if os(macOS) || os(Linux)
      // Files, unlike pipes, need no thread to drain them.
      let (output, errors) = (try newFile(), try newFile())
      let process = Process()
      process.executableURL = executable
      process.arguments = ["--store", store.path] + arguments
      process.standardOutput = try FileHandle(forWritingTo: output)
      process.standardError = try FileHandle(forWritingTo: errors)
      let status = try await process.runToEnd()
      return try Outcome(
        status: status, output: String(contentsOf: output, encoding: .utf8),
        errors: String(contentsOf: errors, encoding: .utf8))
    #else
      throw CocoaError(.featureUnsupported)
    #endif
  }

  /// Writes a file in the runner's folder.
  package func newFile(_ contents: Data = Data()) throws -> URL {
    let url = folder.url.appendingPathComponent(UUID().uuidString)
    try contents.write(to: url)
    return url
  }
}
