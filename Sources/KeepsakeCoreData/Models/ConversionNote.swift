/// Something in a Core Data model or store that Keepsake keeps differently, or not at all.
public struct ConversionNote: Hashable, Sendable, CustomStringConvertible {
  /// What the note is about, by its names in Core Data, such as `Book.title`.
  public let subject: String
  /// What became of it.
  public let message: String

  /// Creates a note.
  package init(_ subject: String, _ message: String) {
    self.subject = subject
    self.message = message
  }

  /// The subject, then the message.
  public var description: String { "\(subject): \(message)" }
}
