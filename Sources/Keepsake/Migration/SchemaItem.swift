/// An entity, or one of its properties.
struct SchemaItem: Hashable, CustomStringConvertible {
  let entity: String
  let property: String?

  init(_ entity: String, _ property: String? = nil) {
    self.entity = entity
    self.property = property
  }

  /// Where the property keeps its old values while they are converted.
  var retired: SchemaItem { SchemaItem(entity, property?.retired) }

  var description: String { property.map { "\(entity).\($0)" } ?? entity }
}
