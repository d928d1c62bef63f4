import Foundation

/// An error of Keepsake's. Its `description` and `localizedDescription` say the same, and neither
/// holds a stored value, apart from the name of an enum's case that the program does not know.
public protocol KeepsakeError: LocalizedError, CustomStringConvertible {}

extension KeepsakeError {
  /// The error's description.
  public var errorDescription: String? { description }
}

extension String {
  /// The text of an error, after the position of the upserted value that caused it, if one did.
  func prefixed(withUpsertPosition position: Int?) -> String {
    position.map { "At position \($0) of the upsert, \(self)" } ?? self
  }
}

extension Collection where Element: CustomStringConvertible {
  /// The first few elements, one on a line, so that a huge failure stays readable.
  var bulleted: String {
    let shown = prefix(20).map { "\n- \($0)" }.joined()
    return count > 20 ? "\(shown)\n- and \(count - 20) more" : shown
  }
}
