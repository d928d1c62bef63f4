/// One way in which the inside of an attribute's type has changed.
struct ShapeChange {
  enum Kind: Equatable {
    case gainedField(isOptional: Bool)
    case lostField
    case gainedCase(String)
    case lostCase(String)
    /// The raw value that a case had now stands for another, though that case is still there.
    case renumberedCase(String, was: String)
    case retyped(from: ValueShape.Kind, to: ValueShape.Kind)
    case becameOptional
    case becameRequired
    /// It could hold any raw value, and now only an enum's.
    case becameEnum
    /// More is known of it on one side than on the other, so only its values can tell.
    case unclear
  }

  let path: String
  let kind: Kind

  /// Whether every stored value reads as before, with nothing to fill in.
  func leavesValuesAlone(in new: ValueShape) -> Bool {
    switch kind {
    case .gainedField(let isOptional): isOptional && new.defaults[path] == nil
    case .gainedCase, .becameOptional: true
    case .retyped(let old, let new):
      (old, new) == (.set, .array) || old.type.flatMap { new.type.map($0.fitsInPlace) } == true
    case .lostField, .lostCase, .renumberedCase, .becameRequired, .becameEnum, .unclear: false
    }
  }

  /// Whether it only adds something, with which values of the old shape can be completed.
  func isAddition(to new: ValueShape) -> Bool {
    switch kind {
    case .gainedField(let isOptional): isOptional || new.defaults[path] != nil
    case .gainedCase: true
    default: false
    }
  }

  var isGain: Bool {
    switch kind {
    case .gainedField, .gainedCase: true
    default: false
    }
  }

  /// The rest of a sentence that starts with the attribute's name, if there is anything to say.
  var description: String? {
    let place = path.isEmpty ? "" : " in \(path.shownPath)"
    return switch kind {
    case .gainedField: "gained the field \(path.shownPath)"
    case .lostField: "lost the field \(path.shownPath)"
    case .gainedCase(let name): "gained the case \(name)\(place)"
    case .lostCase(let name): "lost the case \(name)\(place)"
    case .renumberedCase(let name, _): "renumbered the case \(name)\(place)"
    case .retyped(let old, let new): "changed from \(old.rawValue) to \(new.rawValue)\(place)"
    case .becameOptional: "became optional\(place)"
    case .becameRequired: "became non-optional\(place)"
    case .becameEnum: "became an enum\(place)"
    case .unclear: nil
    }
  }
}

extension ValueShape {
  /// How another shape differs, in order of path. What is within a changed part goes unsaid.
  func changes(to new: ValueShape) -> [ShapeChange] {
    guard self != new else { return [] }
    return Set(parts.keys).union(new.parts.keys).sorted().flatMap { path -> [ShapeChange] in
      if let parent = path.parentPath {
        let (before, after) = (parts[parent]?.kind, new.parts[parent]?.kind)
        let areLists = [before, after].allSatisfy { $0 == .array || $0 == .set }
        guard areLists || (before != nil && before == after)
        else { return [] }
      }
      switch (parts[path], new.parts[path]) {
      case (let before?, let after?):
        return before.changes(to: after).map { ShapeChange(path: path, kind: $0) }
      case (let before, let after) where (before ?? after)?.kind == .enumCase:
        let kind: ShapeChange.Kind =
          before == nil ? .gainedCase(path.fieldKey) : .lostCase(path.fieldKey)
        return [ShapeChange(path: path.parentPath ?? "", kind: kind)]
      case _ where !path.isFieldPath: return [ShapeChange(path: path, kind: .unclear)]
      case (nil, let after):
        return [ShapeChange(path: path, kind: .gainedField(isOptional: after?.isOptional == true))]
      case (_, nil): return [ShapeChange(path: path, kind: .lostField)]
      }
    }
  }
}

extension AttributeDescription {
  /// Nothing, unless both know what is inside one kind of value.
  func shapeChanges(to new: AttributeDescription) -> [ShapeChange] {
    guard type == new.type, let shape, let newShape = new.shape else { return [] }
    return shape.changes(to: newShape)
  }
}

extension ValueShape.Part {
  fileprivate func changes(to new: Self) -> [ShapeChange.Kind] {
    guard self != new else { return [] }
    guard let before = kind, let after = new.kind, sameAs == new.sameAs else { return [.unclear] }
    var changes: [ShapeChange.Kind] = before == after ? [] : [.retyped(from: before, to: after)]
    if isOptional != new.isOptional {
      changes.append(isOptional ? .becameRequired : .becameOptional)
    }
    guard let newCases = new.cases else { return changes }
    guard let cases else { return changes + [.becameEnum] }
    let numbers = Dictionary(zip(new.names ?? [], newCases)) { first, _ in first }
    for (name, number) in zip(names ?? [], cases) where newCases.contains(number) {
      if let now = numbers[name], now != number {
        changes.append(.renumberedCase(name, was: number))
      }
    }
    return changes + Set(cases).subtracting(newCases).sorted().map { .lostCase($0) }
      + Set(newCases).subtracting(cases).sorted().map { .gainedCase($0) }
  }
}

extension String {
  /// A path within a value, as it stands in a sentence.
  var shownPath: String { hasPrefix(".") ? String(dropFirst()) : self }
}
