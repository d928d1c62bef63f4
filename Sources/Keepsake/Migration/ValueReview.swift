/// Judges the stored values of one attribute against a Swift type whose inside is not the recorded one.
struct ValueReview {
  let item: SchemaItem
  /// None if the store does not know what was inside.
  let changes: [ShapeChange]

  var name: String { column.name }

  /// The fields that hold something that the type does not read.
  private(set) var droppedFields: Set<String> = []
  /// Whether a value can be read, but only in part or as something else.
  private(set) var isNarrowed = false
  /// The first of the objects whose value cannot be read, and why that is so for the very first.
  private(set) var misfits: [AnyObjectID] = []
  private(set) var cause: String?

  private let column: ColumnSchema
  private let coding: any ValueCoding.Type
  private let old: ValueShape?
  private let new: ValueShape
  /// The fields that take their default where a value cannot be read without it, and those that do
  /// wherever they are read as nil.
  private let fillable: (required: Set<String>, optional: Set<String>)
  /// Those of the former that the decoder has been found to insist on. It may have other ways to the rest.
  private var demanded: Set<String> = []
  /// The fields that the type has lost, until a value shows whether its decoder still reads them.
  private var doubtful: Set<String>

  /// Returns nil if the attribute has no Swift type in `model`, or every value is known to fit that.
  ///
  /// - Parameters:
  ///   - item: The attribute.
  ///   - old: Its recorded shape.
  ///   - model: The model that has the Swift type.
  ///   - replacesNil: Whether a field that may no longer be nil is to take its default.
  ///   - emptied: The full names of fields that seem new, but were nil everywhere.
  init?(
    _ item: SchemaItem, was old: ValueShape?, in model: ObjectModel, replacesNil: Bool,
    emptied: Set<String> = []
  ) {
    guard let table = model.table(named: item.entity), let name = item.property,
      let coding = model.binding(of: table)?.codings[name],
      let column = table.property(named: name)?.column.map({ table.columns[$0] }),
      let new = column.shape
    else { return nil }
    let changes = old?.changes(to: new) ?? []
    guard old == nil || !changes.allSatisfy({ $0.leavesValuesAlone(in: new) }) else { return nil }
    func paths(_ kind: ShapeChange.Kind) -> Set<String> {
      Set(changes.filter { $0.kind == kind }.map(\.path))
    }
    self.item = item
    self.changes = changes
    self.column = column
    self.coding = coding
    self.old = old
    self.new = new
    fillable = (
      required: new.requiredFields.subtracting(replacesNil ? [] : paths(.becameRequired)),
      optional: paths(.gainedField(isOptional: true)).intersection(new.defaults.keys).filter {
        !emptied.contains("\(item)\($0)")
      }
    )
    doubtful = paths(.lostField)
  }

  /// Chooses the rows that need looking at, in a table that has the attribute.
  func filter(in table: TableSchema, column number: Int) -> Condition {
    let known = Set((coding.cases ?? []).map(\.value.normalized))
      .filter { !isRenumbered($0.plainText(as: column.type), at: "") }
    return .all(
      [.not(table.condition(number, equals: .null))]
        + (known.isEmpty ? [] : [.not(.isIn(table.operand(number), known))]))
  }

  /// Returns a value with the defaults of the fields that it lacks, and notes what is wrong with it.
  ///
  /// - Parameter fills: False if the value is going to stay as it is.
  mutating func judge(_ stored: StoredValue, of object: AnyObjectID, fills: Bool) -> StoredValue {
    var value = stored
    var isReadable = coding.canRead(stored)
    if !isReadable, fills, let json = JSON(stored: stored) {
      var missing: String?
      repeat {
        if let missing, fillable.required.contains(missing) { demanded.insert(missing) }
        let filled = new.filling(demanded, in: json)
        value = filled.stored
        isReadable = coding.canRead(value)
        missing = isReadable ? nil : column.missingField(in: value, filled)
      } while missing.map({ fillable.required.contains($0) && !demanded.contains($0) }) == true
    }
    guard isReadable else {
      if misfits.isEmpty { cause = explanation(of: value) }
      if misfits.count < MigrationSession.mostObjectsListed { misfits.append(object) }
      return stored
    }
    guard column.type == .codable else {
      if isRenumbered(value.plainText(as: column.type), at: "") { isNarrowed = true }
      return value
    }
    noteLosses(in: value)
    if fills, !fillable.optional.isEmpty, let json = JSON(stored: value),
      let seen = JSON(stored: coding.rewritten(value))
    {
      let filled = new.filling(fillable.optional, in: seen)
      if filled != seen {
        value = UnknownParts(of: json, seenAs: seen, shape: new).added(to: filled).stored
      }
    }
    return value
  }

  private func isRenumbered(_ raw: String, at path: String) -> Bool {
    changes.contains {
      if case .renumberedCase(_, raw) = $0.kind { $0.path == path } else { false }
    }
  }

  private func explanation(of value: StoredValue) -> String? {
    let missing = JSON(stored: value).flatMap { column.missingField(in: value, $0) }
    let advice =
      switch missing.map({ new.defaults[$0] != nil }) {
      case true?: " The stage needs no body, since nil takes the field's default."
      case false?: " If that field has a default, make its struct a DefaultedValue."
      case nil: ""
      }
    return column.misfit(value).map { "\($0).\(advice)" }
  }

  private mutating func noteLosses(in value: StoredValue) {
    let retyped = changes.filter {
      switch $0.kind {
      case .retyped, .renumberedCase: !isNarrowed
      default: false
      }
    }
    guard !doubtful.isEmpty || !retyped.isEmpty, let old, let json = JSON(stored: value) else {
      return
    }
    for (path, part) in old.values(at: Set(retyped.map(\.path)), in: json) {
      if !new.holdsWhole(part, at: path)
        || isRenumbered(part.stored.plainText(as: .codable), at: path)
      {
        isNarrowed = true
      }
    }
    let held = Set(old.values(at: doubtful, in: json).map(\.path))
    guard !held.isEmpty else { return }
    // A decoder of one's own may fall back on keys that are no longer among the type's.
    let read = coding.shape(reading: json)?.parts ?? [:]
    droppedFields.formUnion(held.filter { read[$0] == nil })
    doubtful.subtract(held)
  }

  /// Whether a change could make a value unreadable or narrow it, whatever the store holds.
  func mayBreakValues(_ change: ShapeChange) -> Bool {
    switch change.kind {
    case .gainedField: !change.isAddition(to: new) && new.parts[change.path]?.kind != nil
    case .becameRequired:
      !fillable.required.contains(change.path) || new.defaults[change.path] == nil
    case .lostCase(let name) where column.type != .codable:
      StoredValue(plainText: name, as: column.type).map(coding.canRead) != true
    case .retyped(let old, let kind):
      !change.leavesValuesAlone(in: new) && old.type.flatMap { kind.type.map($0.widens) } != true
    case .lostCase, .renumberedCase, .becameEnum: true
    case .lostField, .gainedCase, .becameOptional, .unclear: false
    }
  }

  /// What to tell the programmer about the values that cannot be read.
  var hint: String? {
    guard let first = misfits.first, let cause else { return nil }
    return "In \(first), \(item) \(cause)"
  }
}

extension ValueShape {
  /// Whether a part that can be read at a path keeps all that it had.
  fileprivate func holdsWhole(_ part: JSON, at path: String) -> Bool {
    let kind = parts[path]?.kind
    return switch (part, kind?.type) {
    case (.array(let elements), _): kind != .set || elements.count < 2
    case (.object(let members), _):
      members.keys.allSatisfy { parts[self.path(of: $0, in: path)] != nil }
    case (.decimal(let number), let type?) where type.isNumber:
      StoredValue.decimal(number).converted(from: .decimal, to: type) != nil
    case (.real(let number), let type?) where type.isNumber:
      StoredValue.real(number).converted(from: .double, to: type) != nil
    default: true
    }
  }
}
