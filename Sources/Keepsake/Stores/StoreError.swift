/// A failure of a store, rather than of the data being saved.
///
/// ```swift
/// do {
///   try await context.save()
/// } catch let error as StoreError where error.reason == .diskFull {
///   print("Free some space, and save again.")
/// }
/// ```
public struct StoreError: KeepsakeError, Equatable {
  /// The kinds of failure.
  public enum Reason: Sendable, Equatable {
    /// The container has been closed.
    case closed
    /// The stack has been suspended, and must be resumed first.
    case suspended
    /// Another stack or process held the write lock for longer than the timeout.
    case locked
    /// Another stack or process has the store open.
    case inUse
    /// The file is not a Keepsake store.
    case notAStore
    /// The file is a Keepsake store, but its contents are broken.
    case damaged
    /// The file is the start of a Keepsake store, and the rest is missing.
    case truncated
    /// The file is a store of this other kind.
    case wrongKind(StoreKind)
    /// The store was opened for reading only.
    case readOnly
    /// There is already a store where a copy was to be made.
    case alreadyExists
    /// Another stack has migrated the store to another model since this one opened it.
    case migrated
    /// The save changes two stores that are kept on disk, which cannot be done atomically.
    case spansStores
    /// This kind of store cannot do what was asked.
    case unsupported
    /// The file was written in a later version of the format than this library reads.
    case newerFormat(version: Int)
    /// The SQLite library that the program has loaded is too old; the store may well be sound.
    case sqliteTooOld(found: String, required: String)
    /// The store was made for another model; the texts say how the two differ.
    case incompatibleModel(differences: [String])
    /// The file or its folder may not be read, written or created.
    case accessDenied
    /// The file is not there, or was deleted or moved while open.
    case missing
    /// There is no room left on the disk.
    case diskFull
    /// Reading or writing failed, and nothing was changed.
    case inputOutput
    /// The last step of a save failed, so it is either wholly stored or wholly absent.
    case outcomeUnknown
    /// This stack has given out all the IDs that it reserved. Open the store again.
    case outOfIDs
  }

  /// What went wrong.
  public let reason: Reason
  /// The path of the store's file, if it has one.
  public let path: String?
  /// What the layer underneath said, if anything.
  public let detail: String?

  /// Creates an error.
  public init(_ reason: Reason, path: String? = nil, detail: String? = nil) {
    self.reason = reason
    self.path = path
    self.detail = detail
  }

  /// The store and the cause.
  public var description: String {
    let cause =
      switch reason {
      case .closed: "has been closed"
      case .suspended: "is suspended, and must be resumed first"
      case .locked: "is locked by another writer"
      case .inUse: "is in use"
      case .notAStore: "is not a Keepsake store"
      case .damaged: "is damaged"
      case .truncated: "has been cut short"
      case .wrongKind(let kind): "is of another kind, namely \(kind)"
      case .readOnly: "is open for reading only"
      case .alreadyExists: "exists already"
      case .migrated: "has been migrated to another model since it was opened"
      case .spansStores: "cannot be saved atomically together with another; save to each in turn"
      case .unsupported: "cannot do this"
      case .newerFormat(let version): "has format version \(version), which needs a newer Keepsake"
      case .sqliteTooOld(let found, let required):
        "needs SQLite \(required) or later, and this program's \(found) is too old"
      case .incompatibleModel: "was made for another model"
      case .accessDenied: "cannot be accessed"
      case .missing: "does not exist, or was moved"
      case .diskFull: "cannot grow, because the disk is full"
      case .inputOutput: "could not be read or written"
      case .outcomeUnknown: "could not be synced, so the save is either wholly there or absent"
      case .outOfIDs: "has run out of reserved IDs, and must be opened again"
      }
    var text = "\(path.map { "The store at \($0)" } ?? "The store") \(cause)"
    text += detail.map { " (\($0))." } ?? "."
    if case .incompatibleModel(let differences) = reason { text += differences.bulleted }
    return text
  }
}
