import Foundation

/// A file of SQLite's that is kept in memory. Any number of threads may use it.
// unsafe: each copy stays within the bytes, which are lent for its length, and within the caller's buffer.
final class MemoryFile: Sendable {
  private let contents: Locked<Data>

  init(_ bytes: [UInt8] = []) {
    contents = Locked(Data(bytes))
  }

  var size: Int { contents.withLock { $0.count } }

  /// Fills a buffer, with zeros where the file has ended, and returns whether it had not.
  func read(into buffer: UnsafeMutableRawBufferPointer, at offset: Int) -> Bool {
    let count = contents.withLock { contents in
      contents.withUnsafeBytes { bytes in
        let count = max(0, min(buffer.count, bytes.count - offset))
        if let start = bytes.baseAddress, count > 0 {
          buffer.baseAddress?.copyMemory(from: start + offset, byteCount: count)
        }
        return count
      }
    }
    guard count < buffer.count, let start = buffer.baseAddress else { return true }
    memset(start + count, 0, buffer.count - count)
    return false
  }

  func write(_ buffer: UnsafeRawBufferPointer, at offset: Int) {
    guard let source = buffer.baseAddress else { return }
    contents.withLock { contents in
      if contents.count < offset + buffer.count { contents.count = offset + buffer.count }
      contents.withUnsafeMutableBytes {
        $0.baseAddress?.advanced(by: offset).copyMemory(from: source, byteCount: buffer.count)
      }
    }
  }

  /// Shortens the file, and frees the memory that it no longer needs.
  func truncate(to size: Int) {
    contents.withLock { contents in
      if size < contents.count { contents = contents.subdata(in: 0..<size) }
    }
  }
}
