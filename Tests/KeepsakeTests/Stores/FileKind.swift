import Foundation
import Keepsake
import KeepsakeTesting

/// A kind of store that lives in a file. Unlike a `TestStore`, it can be sent to another process.
enum FileKind: String, CaseIterable, Codable {
  case sqlite, xml, binary

  /// The kinds that are written whole.
  static let whole: [FileKind] = [.xml, .binary]

  func store(at url: URL) -> StoreDescription {
    switch self {
    case .sqlite: .sqlite(url)
    case .xml: .xml(url)
    case .binary: .binary(url)
    }
  }

  func store(in folder: TemporaryFolder, named name: String = "store") -> StoreDescription {
    store(at: folder[name])
  }
}

extension TemporaryFolder {
  subscript(name: String) -> URL { url.appendingPathComponent(name) }

  var names: [String] {
    get throws { try FileManager.default.contentsOfDirectory(atPath: url.path).sorted() }
  }

  /// Every file's bytes by its name. No database in the folder may be open.
  ///
  /// A `-shm` file, which Apple's SQLite leaves behind, counts by its name alone. It holds no data,
  /// and whoever opens the database first rewrites it.
  var contents: [String: Data] {
    get throws {
      try names.reduce(into: [:]) { contents, name in
        contents[name] = name.hasSuffix("-shm") ? Data() : try Data(contentsOf: self[name])
      }
    }
  }
}

extension URL {
  var permissions: Int? {
    get throws { try FileManager.default.attributesOfItem(atPath: path)[.posixPermissions] as? Int }
  }

  /// Rewrites the file with one text in place of another, which must be there.
  func replaceText(_ old: String, with new: String) throws {
    let text = try String(contentsOf: self, encoding: .utf8)
    guard text.contains(old) else { throw CocoaError(.formatting) }
    try Data(text.replacingOccurrences(of: old, with: new).utf8).write(to: self)
  }
}
