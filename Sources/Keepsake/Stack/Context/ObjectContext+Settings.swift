extension ObjectContext {
  /// What a save does about objects that someone else has changed. The default is to throw.
  public nonisolated var mergePolicy: MergePolicy {
    get { core.settings.mergePolicy }
    set { core.changeSettings { $0.mergePolicy = newValue } }
  }

  /// Whether held objects and live queries follow what the store or the parent receives, as they do
  /// by default. A fetch is current either way.
  public nonisolated var automaticallyMergesChangesFromParent: Bool {
    get { core.settings.mergesAutomatically }
    set {
      core.changeSettings { $0.mergesAutomatically = newValue }
      if newValue { core.hub.post(.refreshed(context: core.number)) }
    }
  }

  /// Whether each operation that changes something is a step that can be undone. Off by default.
  public nonisolated var isUndoEnabled: Bool {
    get { core.settings.isUndoEnabled }
    set { core.changeSettings { $0.isUndoEnabled = newValue } }
  }

  /// The most steps that are kept for undoing. The default is 1,000.
  public nonisolated var undoLimit: Int {
    get { core.settings.undoLimit }
    set { core.changeSettings { $0.undoLimit = newValue } }
  }

  /// The name that the store's history and `beforeSave` rules are given for this context's saves.
  public nonisolated var author: String? {
    get { core.settings.author }
    set { core.changeSettings { $0.author = newValue } }
  }
}
