extension Validator {
  /// Each link that was set must lead to an object.
  mutating func checkLinks(_ changes: ArraySlice<RowChange>, in table: TableSchema) throws {
    for column in table.linkColumns {
      guard let number = table.columns[column].destination else { continue }
      let destination = model.tables[number]
      let columns = ColumnSet([column])
      let missing = try editor.missingTargets(of: column, in: changes)
      if missing.isEmpty { continue }
      let isDenied = destination.references.contains {
        $0.table == table.number && $0.column == column && $0.rule == .deny
      }
      for change in changes where change.touches(columns) {
        guard let row = change.new, let id = row.values[column].integer, missing.contains(id),
          !(isDenied && editor.hasDeleted(destination.key(id)))
        else { continue }
        reportBrokenLink(from: row, column, in: table, to: destination.objectID(id))
      }
    }
  }

  /// No stored link may lead to a deleted object. One can, if it was set back after a delete rule
  /// had cleared it, which leaves no change for `checkLinks` to see.
  mutating func checkReferences(_ changes: ArraySlice<RowChange>, in table: TableSchema) throws {
    guard !table.references.isEmpty else { return }
    let deleted = changes.filter { $0.isDeletion }.map(\.id)
    for reference in table.references where reference.rule != .deny {
      let holder = model.tables[reference.table]
      let column = reference.column
      try source.forEach(in: holder, where: column, isIn: deleted, reading: holder.linkColumns) {
        row in
        guard editor.changes[holder.number]?.sets(column, of: row.id) != true else { return }
        reportBrokenLink(from: row, column, in: holder, to: table.objectID(row.number(column)))
      }
    }
  }

  private mutating func reportBrokenLink(
    from row: Row, _ column: Int, in table: TableSchema, to target: AnyObjectID
  ) {
    guard let (holder, property) = model.holder(of: row, column, in: table) else { return }
    fail(model.tables[holder.table], holder.id, property.map { [$0] } ?? [], .missingTarget(target))
  }

  /// A deleted object must have nothing left in a relationship whose rule is `deny`.
  mutating func checkDenials(_ changes: ArraySlice<RowChange>, in table: TableSchema) throws {
    for relationship in table.relationships where relationship.deleteRule == .deny {
      let deleted = changes.filter { $0.isDeletion }.map(\.id)
      var denied: Set<Int64> = []
      func noteOwners(in table: Int, column: Int) throws {
        try source.forEach(
          in: model.tables[table], where: column, isIn: deleted, reading: ColumnSet([column])
        ) {
          denied.insert($0.number(column))
        }
      }
      if let (holder, column) = relationship.ownerColumn {
        try noteOwners(in: holder, column: column)
      } else if case .toOne(let column) = relationship.storage {
        for id in deleted {
          let target = editor.changes[table.number]?.edits[id]?.latest.values[column].integer
          if try editor.row(target, in: relationship.destination) != nil { denied.insert(id) }
        }
      }
      for id in denied { fail(table, id, [relationship.name], .deleteDenied) }
    }
  }

  /// Counts the members of each new object, and of each whose members have changed.
  mutating func checkCounts(_ entry: ChangeSet.Entry, in table: TableSchema) throws {
    for (number, relationship) in table.relationships.enumerated() {
      for case .count(let bounds) in relationship.constraints {
        guard let (holder, column) = relationship.ownerColumn else { continue }
        let members = model.tables[holder]
        let owners = Set(entry.relinked.filter { $1.contains(number) }.keys).union(entry.inserted)
        for owner in owners where try source.row(owner, in: table) != nil {
          let request = FetchRequest(
            members, where: members.condition(column, equals: .integer(owner)))
          if let bound = bounds.bound(brokenBy: Int.encode(try source.count(request))) {
            fail(
              table, owner, [relationship.name], .invalidCount,
              allowed: ValueConstraint.count(bounds).allowed(for: .int64), bound: bound)
          }
        }
      }
    }
  }
}
