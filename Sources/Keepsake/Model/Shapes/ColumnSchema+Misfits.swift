extension ColumnSchema {
  /// Says why the attribute's Swift type cannot read a stored value, as the rest of a sentence that starts
  /// with "it". It names keys and the cases of enums, and no other part of the value.
  func misfit(_ stored: StoredValue) -> String? {
    guard let shape, !stored.isNull else { return nil }
    guard type == .codable else {
      return shape.parts[""]?.cases.map { _ in Self.unknownCase(stored.plainText(as: type), at: "")
      }
    }
    guard let error = coding?.decodingError(stored) else { return nil }
    guard let json = JSON(stored: stored) else { return "is not JSON" }
    func locate(_ context: DecodingError.Context) -> (path: String, value: JSON?) {
      shape.locate(context.codingPath, in: json)
    }
    switch error as? DecodingError {
    case .keyNotFound(let key, let context):
      return "lacks the key \(locate(context).path.fieldPath(key.stringValue).shownPath)"
    case .typeMismatch(_, let context), .valueNotFound(_, let context), .dataCorrupted(let context):
      let (path, value) = locate(context)
      if let name = value.flatMap({ shape.caseName(of: $0, at: path) }) {
        return Self.unknownCase(name, at: path)
      }
      return path.isEmpty ? nil : "has something else for the key \(path.shownPath)"
    default: return nil
    }
  }

  /// The path of the field for want of which the attribute's Swift type cannot read a value.
  func missingField(in stored: StoredValue, _ json: JSON) -> String? {
    switch coding?.decodingError(stored) as? DecodingError {
    case .keyNotFound(let key, let context):
      shape.map { $0.path(of: key.stringValue, in: $0.locate(context.codingPath, in: json).path) }
    case .valueNotFound(_, let context): shape?.locate(context.codingPath, in: json).path
    default: nil
    }
  }

  private static func unknownCase(_ name: String, at path: String) -> String {
    "has the unknown case \(String(name.prefix(60)).debugDescription)"
      + (path.isEmpty ? "" : " in \(path.shownPath)")
  }
}

extension ValueShape {
  /// Follows a decoder's path as far as the shape goes. That leaves out the keys of dictionaries.
  fileprivate func locate(_ keys: [any CodingKey], in json: JSON) -> (path: String, value: JSON?) {
    var path = ""
    var value: JSON? = json
    for key in keys {
      var next = self.path(of: key.stringValue, in: path)
      var inner = value?.members[key.stringValue]
      if case .array(let elements) = value, let place = key.intValue {
        next = self.path(ofElement: place, in: path)
        inner = elements.dropFirst(place).first
      }
      guard parts[next] != nil else { return (path, nil) }
      (path, value) = (next, inner)
    }
    return (path, value)
  }
}
