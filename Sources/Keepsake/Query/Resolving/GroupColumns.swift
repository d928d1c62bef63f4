/// Collects the aggregates that a query asks of its groups, and makes each the column of a row.
///
/// A group is then filtered, sorted and read like any other row.
final class GroupColumns {
  private(set) var aggregates: [Aggregate] = []
  private var columns: [ColumnSchema] = []
  private let name: String

  init(of table: TableSchema) {
    name = table.name
  }

  /// A table with a column for each aggregate so far.
  var table: TableSchema {
    TableSchema(TableDraft(name: name, role: .entity, columns: columns), number: 0)
  }

  func column(for aggregate: Aggregate, where filter: Condition) -> Operand {
    var aggregate = aggregate
    if !filter.isAlways {
      let operand = aggregate.operand
      let chosen = Calculation(
        .choose, [.truth(filter), operand, .constant(.null)], as: operand.type ?? .int64)
      aggregate = Aggregate(aggregate.function, of: .calculation(chosen))
    }
    if let known = aggregates.firstIndex(of: aggregate) { return table.operand(known) }
    aggregates.append(aggregate)
    columns.append(
      ColumnSchema(
        name: aggregate.operand.origin?.schema?.name ?? "count", type: aggregate.type,
        isOptional: true))
    return table.operand(columns.count - 1)
  }
}
