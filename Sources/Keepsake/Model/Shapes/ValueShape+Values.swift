/// Finds and changes the parts of a stored value.
extension ValueShape {
  /// Passes each part of a value that the shape describes to `body`, with its path, outermost first.
  func visit(_ json: inout JSON, at path: String = "", _ body: (String, inout JSON) -> Void) {
    guard parts[path] != nil else { return }
    body(path, &json)
    switch json {
    case .array(var elements):
      for place in elements.indices {
        visit(&elements[place], at: self.path(ofElement: place, in: path), body)
      }
      json = .array(elements)
    case .object(var members):
      for place in members.indices {
        let inner = self.path(of: members.keys[place], in: path)
        visit(&members.values[place], at: inner, body)
      }
      json = .object(members)
    default: break
    }
  }

  /// What a value holds at some paths, apart from nulls.
  func values(at paths: Set<String>, in json: JSON) -> [(path: String, value: JSON)] {
    var json = json
    var found: [(path: String, value: JSON)] = []
    visit(&json) { if paths.contains($0), $1 != .null { found.append(($0, $1)) } }
    return found
  }

  /// The case that a value names, if the part is an enum that lacks it.
  func caseName(of value: JSON, at path: String) -> String? {
    let home = home(of: path)
    switch value {
    case .text(let text) where parts[home]?.cases?.contains(text) == false: return text
    case .decimal(let number) where parts[home]?.cases?.contains(number.description) == false:
      return number.description
    case .object(let members)
    where parts.contains { $0.value.kind == .enumCase && $0.key.parentPath == home }:
      return members.keys.sorted().first { parts[home.fieldPath($0)] == nil }
    default: return nil
    }
  }

  /// Gives its default, if that is known, to each of some fields that has no value.
  func filling(_ fields: Set<String>, in json: JSON) -> JSON {
    editing(fields, in: json) { path, value in
      if value?.value == nil, let made = defaults[path]?() { value = made }
    }
  }

  func removing(_ fields: Set<String>, from json: JSON) -> JSON {
    editing(fields, in: json) { $1 = nil }
  }

  private func editing(_ fields: Set<String>, in json: JSON, _ edit: (String, inout JSON?) -> Void)
    -> JSON
  {
    let byParent = Dictionary(grouping: fields) { $0.parentPath }
    var json = json
    visit(&json) { path, value in
      guard case .object(var members) = value, let fields = byParent[home(of: path)]
      else { return }
      for field in fields { edit(field, &members[field.fieldKey]) }
      value = .object(members)
    }
    return json
  }
}
