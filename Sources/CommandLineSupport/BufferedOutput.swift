/// Lines on their way to standard output, written some thousands of bytes at a time.
package struct BufferedOutput {
  private var lines: [String] = []
  private var size = 0

  /// Creates an empty buffer.
  package init() {}

  /// Adds a line, which is not sure to be written until ``flush()``.
  package mutating func print(_ line: String) throws {
    lines.append(line)
    size += line.utf8.count + 1
    if size >= 1 << 15 { try flush() }
  }

  /// Writes the lines that are waiting.
  package mutating func flush() throws {
    if !lines.isEmpty { try Console.print(lines.joined(separator: "\n")) }
    lines = []
    size = 0
  }
}
