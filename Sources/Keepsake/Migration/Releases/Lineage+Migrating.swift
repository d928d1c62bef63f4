extension Lineage {
  func model(_ schema: StoredSchema) -> Model? {
    guard !models.isEmpty else { return nil }
    let digest = schema.digest
    return models.first { $0.digest == digest }
  }

  /// Returns the lineage of a store that is migrated from one model to another.
  ///
  /// - Parameter isForward: Whether `new` is known to be the later of the two.
  func migrated(from old: StoredSchema, to new: StoredSchema, isForward: Bool) -> Lineage {
    let old = old.adoptingUnknownShapes(from: new)
    let (oldDigest, newDigest) = (old.digest, new.digest)
    guard oldDigest != newDigest else { return self }
    var next = self
    if let place = models.firstIndex(where: { $0.digest == newDigest }) {
      next.models.removeSubrange(place...)
    } else if isForward || new.entities.contains(model: old.entities) {
      next.models.append(Model(digest: oldDigest, keepsMeaning: true))
    }
    let added = Set(defaults.keys).union(new.entities.additions(to: old.entities))
    if old.stages.last == new.stages.last, !new.entities.renames(old.entities),
      let defaults = new.entities.defaults(of: added)
    {
      next.defaults = defaults
    } else {
      next = Lineage(models: next.models.map { Model(digest: $0.digest, keepsMeaning: false) })
    }
    return next
  }
}

extension StoredSchema {
  /// Stands for the model and its last stage. The order of declaration makes no difference.
  fileprivate var digest: UInt32 {
    func text(_ value: some Encodable) -> String {
      StoredValue(encodingAsJSON: value).plainText(as: .codable)
    }
    var lines = [text(stages.last)]
    for entity in entities {
      var facts = ["entity"] + entity.indexes.map { "index \(text($0))" }
      facts += entity.uniqueKeys.map { "key \(text($0))" }
      for var attribute in entity.attributes {
        facts += attribute.constraints.map { attribute.name + text($0) }
        attribute.constraints = []
        facts.append(text(attribute))
      }
      for var side in entity.relationships {
        facts += side.constraints.map { side.name + text($0) }
        side.constraints = []
        facts.append(text(side))
      }
      lines += facts.map { "\(entity.name) \($0)" }
    }
    return CRC32.checksum(Array(Set(lines).sorted().joined(separator: "\n").utf8)[...])
  }

  /// A store of format 1 does not say what was inside its attributes, so that is taken to be unchanged.
  fileprivate func adoptingUnknownShapes(from new: StoredSchema) -> StoredSchema {
    var schema = self
    for entity in entities {
      for attribute in entity.attributes where attribute.shape == nil {
        let shape = new.entities.attribute(SchemaItem(entity.name, attribute.name))?.shape
        schema.entities.edit(entity.name) { $0.editAttribute(attribute.name) { $0.shape = shape } }
      }
    }
    return schema
  }
}

extension [EntityDescription] {
  /// The defaults of attributes and fields, named in full, or nil if one cannot be recorded.
  fileprivate func defaults(of names: Set<String>) -> [String: RecordedDefault]? {
    var result: [String: RecordedDefault] = [:]
    for entity in self {
      for attribute in entity.attributes {
        let name = SchemaItem(entity.name, attribute.name).description
        var makers: [String: () -> StoredValue] = [:]
        makers[name] = {
          attribute.name.enclosingName == nil
            ? attribute.makeDefault() : attribute.makePartDefault()
        }
        for path in attribute.shape?.requiredFields ?? [] {
          guard let make = attribute.shape?.defaults[path] else { continue }
          makers[name + path] = { make()?.stored ?? .null }
        }
        for (name, make) in makers where names.contains(name) {
          guard let recorded = RecordedDefault(observing: make) else { return nil }
          result[name] = recorded
        }
      }
    }
    return result
  }
}
