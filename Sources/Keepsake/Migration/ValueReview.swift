/// Judges the stored values of one attribute against a Swift type whose inside is not the recorded one.
struct ValueReview {
  let item: SchemaItem
  /// None if the store does not know what was inside.
  let changes: [ShapeChange]

  var name: String { column.name }

  /// The fields that hold something that the type does not read.
  private(set) var droppedFields: Set<String> = []
  /// Whether a value can be read, but only in part.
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
  /// The fields that the type has lost, until a value shows whether its decoder still reads them.
  private var doubtful: Set<String>

  /// Returns nil if the attribute has no Swift type in `model`, or every value is known to fit that.
  ///
  /// - Parameter replacesNil: Whether a field that may no longer be nil is to take its default.
  init?(_ item: SchemaItem, was old: ValueShape?, in model: ObjectModel, replacesNil: Bool) {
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
      optional: paths(.gainedField(isOptional: true)).intersection(new.defaults.keys)
    )
    doubtful = paths(.lostField)
  }

  /// Chooses the rows that need looking at, in a table that has the attribute.
  func filter(in table: TableSchema, column number: Int) -> Condition {
    let known = Set((coding.cases ?? []).map(\.normalized))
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
      value = new.filling(fillable.required, in: json).stored
      isReadable = coding.canRead(value)
    }
    guard isReadable else {
      if misfits.isEmpty { cause = column.misfit(value) }
      if misfits.count < MigrationSession.mostObjectsListed { misfits.append(object) }
      return stored
    }
    guard column.type == .codable else { return value }
    noteLosses(in: value)
    if fills, !fillable.optional.isEmpty, let json = JSON(stored: value),
      let seen = JSON(stored: coding.rewritten(value))
    {
      let filled = new.filling(fillable.optional, in: seen)
      if filled != seen {
        value = new.keepingUnknownParts(of: json, seenAs: seen, in: filled).stored
      }
    }
    return value
  }

  private mutating func noteLosses(in value: StoredValue) {
    let retyped = changes.filter { if case .retyped = $0.kind { !isNarrowed } else { false } }
    guard !doubtful.isEmpty || !retyped.isEmpty, let old, let json = JSON(stored: value) else {
      return
    }
    for (path, part) in old.values(at: Set(retyped.map(\.path)), in: json) {
      if new.parts[path]?.kind?.holdsWhole(part) == false { isNarrowed = true }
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
    case .gainedField: !change.isAddition(to: new)
    case .becameRequired:
      !fillable.required.contains(change.path) || new.defaults[change.path] == nil
    case .lostCase(let name) where column.type != .codable:
      StoredValue(plainText: name, as: column.type).map(coding.canRead) != true
    case .retyped(let old, let kind):
      !change.leavesValuesAlone(in: new) && old.type.flatMap { kind.type.map($0.widens) } != true
    case .lostCase, .becameEnum: true
    case .lostField, .gainedCase, .becameOptional, .unclear: false
    }
  }

  /// What to tell the programmer about the values that cannot be read.
  var hint: String? {
    guard let first = misfits.first, let cause else { return nil }
    let lacksDefault = cause.hasPrefix("lacks")
    return "In \(first), \(item) \(cause)."
      + (lacksDefault
        ? " If that field has a default, make its struct a DefaultedValue, and add no stage." : "")
  }
}

extension ValueShape.Kind {
  /// Whether a part that this kind can read keeps all that it had.
  fileprivate func holdsWhole(_ part: JSON) -> Bool {
    switch (part, type) {
    case (.array(let elements), _): self != .set || elements.count < 2
    case (.decimal(let number), let type?) where type.isNumber:
      StoredValue.decimal(number).converted(from: .decimal, to: type) != nil
    case (.real(let number), let type?) where type.isNumber:
      StoredValue.real(number).converted(from: .double, to: type) != nil
    default: true
    }
  }
}
