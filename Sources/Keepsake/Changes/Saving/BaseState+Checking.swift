extension BaseState {
  /// Checks every stored row of a table as a save would, and returns the first 1,000 failures.
  ///
  /// - Parameter binding: A Swift type that each row must also be readable as.
  func failures(
    in table: TableSchema, of model: ObjectModel, readingAs binding: (any AnyEntityBinding)?,
    progress: (Double) -> Void = { _ in }
  ) throws -> [ObjectValidationError.Failure] {
    struct Enough: Error {}
    var failures: [ObjectValidationError.Failure] = []
    let editor = RowEditor(model: model, ids: nil, open: { self })
    do {
      try source.forEachBatch(of: FetchRequest(table), progress: progress) { rows in
        var readable: [RowChange] = []
        for row in rows {
          if let column = binding?.unreadableColumn(of: row)
            ?? table.columns.indices.first(where: {
              row.values[$0].isNull
                ? !table.columns[$0].isOptional : !row.values[$0].fits(table.columns[$0].type)
            })
          {
            failures.append(
              .init(
                object: table.objectID(row.id), properties: [table.columns[column].name],
                reason: .unreadable))
          } else if let change = RowChange(table: table, old: nil, new: row) {
            readable.append(change)
          }
          for column in table.linkColumns {
            guard try editor.partner(of: row, column, in: table)?.leads(to: row) == false else {
              continue
            }
            failures.append(
              .init(
                object: table.objectID(row.id), properties: [table.columns[column].name],
                reason: .inverseMismatch))
          }
        }
        do {
          try Validator.validate(readable, ChangeSet(readable, model: model), in: editor)
        } catch let error as ObjectValidationError {
          failures += error.failures
        }
        if failures.count >= 1_000 { throw Enough() }
      }
    } catch is Enough {}
    return Array(failures.prefix(1_000))
  }
}
