/// The state beneath a context's pending changes: one state of the store, and over it the layers of
/// changes that the context's ancestors have not saved yet.
final class BaseState {
  let reader: any StoreReader

  /// The store's rows: `reader`, or something that stands in front of it.
  let store: any RowSource

  /// The rows with every layer laid over them.
  let source: any RowSource

  private let layers: [PendingChanges]
  private let log: CommitLog?
  private let era: Int
  private let uncommittedSaves: Int

  /// A read recurses through the layers, so further ones are joined into the last.
  private static let mostLayers = 16

  /// - Parameter era: That of the log, from before the reader began.
  init(_ reader: any StoreReader, log: CommitLog? = nil, era: Int = 0, uncommittedSaves: Int = 0) {
    self.reader = reader
    self.log = log
    self.era = era
    self.uncommittedSaves = uncommittedSaves
    store = reader
    source = reader
    layers = []
  }

  private init(_ other: BaseState, store: any RowSource, layers: [PendingChanges]) {
    reader = other.reader
    log = other.log
    era = other.era
    uncommittedSaves = other.uncommittedSaves
    self.store = store
    self.layers = layers
    source = layers.reduce(store) { Overlay(changes: $1, lower: $0) }
  }

  /// The same state, with the store read through something that gives the same rows.
  func reading(through store: any RowSource) -> BaseState {
    BaseState(self, store: store, layers: layers)
  }

  func id() throws -> StateID {
    let stored = StateID.Stored(
      version: try reader.version(), era: era, uncommittedSaves: uncommittedSaves)
    return StateID(stored: stored, revisions: layers.map(\.revision))
  }

  func record() throws -> StateRecord { StateRecord(id: try id(), layers: layers.map(\.slots)) }

  /// Brings `layer` up to date with this state, and returns the state that has it on top.
  func adding(_ layer: inout PendingChanges) throws -> BaseState {
    guard !layer.isEmpty, try layer.receipt?.isPart(of: self) != true else { return self }
    try layer.rebase(on: self)
    var layers = layers
    if layers.count < Self.mostLayers {
      layers.append(layer)
    } else {
      layers[Self.mostLayers - 1].join(layer)
    }
    return BaseState(self, store: store, layers: layers)
  }

  /// The saves that the store has received since one of its states, if they are all known.
  func saves(since old: StateID.Stored) throws -> [CommitLog.Save]? {
    let now = try id().stored
    return old == now ? [] : log?.saves(from: old, to: now)
  }

  /// The IDs of the rows of a table that the layers show otherwise than they did, some perhaps twice.
  func idsEdited(since old: StateRecord, in table: TableSchema) -> [Int64] {
    (0..<max(layers.count, old.layers.count)).flatMap { place -> [Int64] in
      let then = old.layers.dropFirst(place).first?.dropFirst(table.number).first ?? nil
      let now = layers.dropFirst(place).first?[table.number]
      guard then != nil || now != nil else { return [] }
      return (now?.trees ?? ChangeTrees(table)).ids(differingIn: then?.trees ?? ChangeTrees(table))
    }
  }
}

extension PendingChanges {
  /// Takes in the next layer, under a revision that stands for both.
  fileprivate mutating func join(_ layer: PendingChanges) {
    absorb(layer)
    var digest = Hasher()
    digest.combine(revision)
    digest.combine(layer.revision)
    revision = digest.finalize()
  }
}
