import Keepsake

/// What to select from an entity's table, and where each value goes for each kind of row.
struct RowPlan {
  struct Field {
    enum Content {
      case attribute(AttributeType, isExternal: Bool)
      /// The target's entity number follows its key in the selection, and must be one of `kinds`.
      case link(FlatRelationship, kinds: Set<Int64>)
    }

    let origin: PropertyOrigin
    let content: Content
    /// The place in the selection.
    let source: Int
    /// The place in the new row.
    let column: Int
  }

  /// Expressions on the table, which the query must call `near`.
  private(set) var selection = ["near.Z_PK", "near.Z_ENT"]
  /// By entity number.
  private(set) var kinds: [Int64: (name: String, fields: [Field])] = [:]

  init(_ entity: FlatEntity, table: StoreAPI.TableSchema, transfer: StoreTransfer) {
    let layout = transfer.layout
    for member in entity.members {
      if let number = layout.numbers[member.name] { kinds[number] = (member.name, []) }
    }
    func add(_ origin: PropertyOrigin, _ name: String, _ content: Field.Content) {
      guard let source = layout.columns[.value(origin.subject)].map({ "near.\($0.sqlName)" }),
        let column = table.columns.firstIndex(where: { $0.name == name })
      else { return }
      let field = Field(origin: origin, content: content, source: selection.count, column: column)
      for number in layout.kinds(of: origin.entity) { kinds[number]?.fields.append(field) }
      selection.append(source)
      if case .link(let side, _) = content {
        selection.append(transfer.kindLookup(source, in: side.destination))
      }
    }
    for attribute in entity.storedAttributes {
      let description = attribute.description
      for origin in attribute.origins {
        let isExternal = origin.element.flag("allowsExternalBinaryDataStorage")
        add(origin, description.name, .attribute(description.type, isExternal: isExternal))
      }
    }
    for side in entity.relationships where !side.description.isToMany {
      add(
        side.origin, side.description.name, .link(side, kinds: layout.kinds(of: side.destination)))
    }
  }
}
