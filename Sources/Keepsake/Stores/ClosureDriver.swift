import Foundation

/// The driver of a store that needs no more than a way to open it.
struct ClosureDriver: StoreAPI.Driver {
  let kind: StoreKind
  var url: URL?
  let blocking: StoreAPI.Blocking
  let isPersistent: Bool
  let opening: @Sendable (StoreRequest) throws -> any PersistentStore
  var destroying: @Sendable () throws -> Void = {}

  func blocking(with options: StoreOptions) -> StoreAPI.Blocking { blocking }
  func open(_ request: StoreRequest) throws -> any PersistentStore { try opening(request) }
  func destroy() throws { try destroying() }
}
