import Foundation
import Keepsake

/// The versions in an `.xcdatamodeld`, or the only one in an `.xcdatamodel`.
struct ModelBundle {
  static let sizeLimit = 16 << 20
  private static let suffix = ".xcdatamodel"

  let url: URL
  /// The model's name, without its extension.
  let name: String
  /// Each version's name and XML file, in natural order of name.
  private let files: [(name: String, url: URL)]

  init(_ url: URL) throws {
    let url = url.standardizedFileURL
    self.url = url
    func refuse(_ cause: String) -> CoreDataError {
      CoreDataError(.unreadableModel(cause), path: url.path)
    }
    func exists(_ url: URL) -> Bool { FileManager.default.fileExists(atPath: url.path) }
    var isFolder: ObjCBool = false
    guard url.isFileURL, FileManager.default.fileExists(atPath: url.path, isDirectory: &isFolder)
    else { throw refuse("it does not exist") }
    guard !["mom", "momd"].contains(url.pathExtension) else {
      throw refuse("it is compiled; give the .xcdatamodeld that it was made from")
    }
    let named = url.lastPathComponent == "contents" ? url.deletingLastPathComponent() : url
    name = named.deletingPathExtension().lastPathComponent
    if !isFolder.boolValue {
      files = [(name, url)]
    } else if exists(url.appending(component: "contents")) || url.path.hasSuffix(Self.suffix) {
      files = [(name, url.appending(component: "contents"))]
    } else {
      files = try FileManager.default.contentsOfDirectory(atPath: url.path)
        .filter { $0.hasSuffix(Self.suffix) && !$0.hasPrefix(".") }
        .map { (Self.version($0), url.appending(components: $0, "contents")) }
        .sorted { $0.name.compare($1.name, options: .numeric) == .orderedAscending }
    }
    guard !files.isEmpty else { throw refuse("there is no .xcdatamodel in it") }
    guard files.count <= 1_000 else { throw refuse("it has more than 1000 versions") }
  }

  var versions: [String] { files.map(\.name) }

  /// The version that Xcode marks as current, or the only one.
  func currentVersion() throws -> String {
    if files.count == 1 { return files[0].name }
    let marker = url.appending(component: ".xccurrentversion")
    if FileManager.default.fileExists(atPath: marker.path) {
      let marked = try? read(marker).shallowPropertyList(as: [String: String].self)
      if let name = marked?["_XCCurrentVersionName"].map(Self.version), versions.contains(name) {
        return name
      }
    }
    throw CoreDataError(.noSuchVersion(available: versions), path: url.path)
  }

  func model(version: String?) throws -> CoreDataModel {
    let wanted = try version.map(Self.version) ?? currentVersion()
    guard let file = files.first(where: { $0.name == wanted }) else {
      throw CoreDataError(.noSuchVersion(available: versions), path: url.path)
    }
    let cause: String
    do {
      let root = try ModelElement.root(of: [UInt8](read(file.url)))
      return try CoreDataModel(name: name, version: file.name, source: SourceModel(root))
    } catch let fault as XMLFault {
      cause = "line \(max(fault.line, 1)): \(fault.cause)"
    } catch let error as ModelError {
      cause = String(error.description.dropLast())
    }
    throw CoreDataError(.unreadableModel(cause), path: file.url.path)
  }

  private static func version(_ name: String) -> String {
    name.hasSuffix(suffix) ? String(name.dropLast(suffix.count)) : name
  }

  private func read(_ file: URL) throws -> Data {
    let old = file.deletingLastPathComponent().appending(component: "elements")
    do {
      return try Data(regularFile: file.resolvingSymlinksInPath(), limit: Self.sizeLimit)
    } catch {
      let cause =
        FileManager.default.fileExists(atPath: old.path)
        ? "it has the binary format of Xcode 3; raise its tools version in Xcode, and save it"
        : "it \(error.problem)"
      throw CoreDataError(.unreadableModel(cause), path: file.path)
    }
  }
}

/// Why a file was not read, as the end of a sentence about it.
struct FileProblem: Error {
  let problem: String
}

extension Data {
  /// Reads a file, unless it is too large, or is a link, a pipe or a device.
  init(regularFile url: URL, limit: Int) throws(FileProblem) {
    var status = stat()
    guard lstat(url.path, &status) == 0 else { throw FileProblem(problem: "is missing") }
    guard status.st_mode & S_IFMT == S_IFREG else { throw FileProblem(problem: "is not a file") }
    guard status.st_size <= limit else {
      throw FileProblem(problem: "is larger than \(limit >> 20) MiB")
    }
    do {
      self = try ForeignDatabase.contents(ofFileAt: url)
    } catch {
      throw FileProblem(problem: "could not be opened")
    }
  }
}
