import Keepsake

/// An entity that ``ContextTreeModel`` can stand for: three numbers, and a unique key or 0.
protocol TreeCell: Entity {
  /// The fields as the entity's types show them.
  var fields: ContextTreeModel.Value { get set }

  /// The field whose attribute, `c`, is written by name, as its type cannot say every value.
  static var rawField: Int? { get }

  /// What the entity's types make of stored fields.
  static func reading(_ stored: ContextTreeModel.Value) -> ContextTreeModel.Value
}

extension Office.Cell: TreeCell {
  var fields: ContextTreeModel.Value {
    get { [a, b, c, key ?? 0] }
    set {
      a = newValue[0]
      b = newValue[1]
      c = newValue[2]
      key = newValue[3] == 0 ? nil : newValue[3]
    }
  }

  static var rawField: Int? { nil }

  static func reading(_ stored: ContextTreeModel.Value) -> ContextTreeModel.Value { stored }
}

/// A cell whose `b` is always equal to itself, and whose `c` loses the low bits of what is stored.
struct AwkwardCell: TreeCell {
  var a = 0
  var b = Awkward.Lender()
  var c = Awkward.Coarse(rawValue: 0)
  var key: Int?

  static var rules: [Rule<Self>] { [.unique(\.key)] }

  var fields: ContextTreeModel.Value {
    get { [a, b.rating, c.rawValue, key ?? 0] }
    set {
      a = newValue[0]
      b = Awkward.Lender(rating: newValue[1])
      c = Awkward.Coarse(rawValue: newValue[2])
      key = newValue[3] == 0 ? nil : newValue[3]
    }
  }

  static var rawField: Int? { 2 }

  static func reading(_ stored: ContextTreeModel.Value) -> ContextTreeModel.Value {
    var shown = stored
    shown[2] = Awkward.Coarse(rawValue: stored[2]).rawValue
    return shown
  }
}
