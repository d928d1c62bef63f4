extension ObjectModel {
  /// Returns the Swift value of a Codable attribute, or nil for an attribute of another kind.
  package func decode(_ stored: StoredValue, attribute: String, of entity: String) -> Any? {
    let column = tables.first { $0.name == entity }?.columns.first { $0.name == attribute }
    func decode<Coding: ValueCoding>(_ coding: Coding.Type) -> Any? {
      Coding.decode(stored).map { $0 }
    }
    return column?.coding.flatMap { decode($0) }
  }
}
