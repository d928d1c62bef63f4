import Foundation
import KeepsakeSQLite3

/// Makes SQLite files from inputs.
///
/// Most changes to a database's bytes stop inside SQLite, which reports no coverage. So after a first
/// byte that picks a sample, an input is either a whole file, or lines that each set one cell:
/// a table, a column, a row and a value, between tabs. A value's first letter gives its type.
struct SampleDatabases {
  let files: [Data]

  /// Each file, and each of its rows.
  func seeds() throws -> [Data] {
    var seeds: [Data] = []
    for (number, file) in files.enumerated() {
      seeds.append([UInt8(number)] + file)
      let copy = try CoreDataFiles()
      try file.write(to: copy.store)
      for case .text(let table) in try copy.select(
        "SELECT name FROM sqlite_master WHERE type = 'table'"
      ).joined() {
        let columns = try copy.select("SELECT name FROM pragma_table_info('\(table)')").joined()
        for row in (try? copy.select("SELECT rowid, * FROM \"\(table)\" LIMIT 2")) ?? [] {
          guard case .integer(let id) = row[0] else { continue }
          var seed = Data([UInt8(number)])
          for case (.text(let column), let value) in zip(columns, row.dropFirst()) {
            seed += "\(table)\t\(column)\t\(id)\t".utf8
            switch value {
            case .integer(let value): seed += "i\(value)".utf8
            case .real(let value): seed += "r\(value)".utf8
            case .text(let value): seed += "t\(value)".utf8
            case .blob(let value): seed += "b".utf8 + value.map { $0 == 10 ? 32 : $0 }
            default: seed += "n".utf8
            }
            seed.append(10)
          }
          seeds.append(seed)
        }
      }
    }
    return seeds
  }

  /// Writes the database that an input stands for, and returns the number of its sample.
  @discardableResult
  func write(_ input: Data, to url: URL) throws -> Int {
    let (number, rest) = (Int(input.first ?? 0) % files.count, input.dropFirst())
    let isWhole = rest.starts(with: "SQLite format 3".utf8)
    try (isWhole ? rest : files[number]).write(to: url)
    guard !isWhole else { return number }
    var database: OpaquePointer?
    sqlite3_open(url.path, &database)
    defer { sqlite3_close(database) }
    for line in rest.split(separator: 10).prefix(100) {
      Self.apply(line.split(separator: 9, maxSplits: 3), to: database)
    }
    return number
  }

  /// An edit that SQLite refuses is passed over.
  private static func apply(_ fields: [Data], to database: OpaquePointer?) {
    guard fields.count == 4 else { return }
    let names = fields.map { String(decoding: $0.filter { $0 != 34 }, as: UTF8.self) }
    let (type, bytes) = (fields[3].first.map(Unicode.Scalar.init), Array(fields[3].dropFirst()))
    let action =
      type == "d" ? "DELETE FROM \"\(names[0])\"" : "UPDATE \"\(names[0])\" SET \"\(names[1])\" = ?"
    var statement: OpaquePointer?
    let sql = "\(action) WHERE rowid = \(Int(names[2]) ?? 1)"
    guard sqlite3_prepare_v2(database, sql, -1, &statement, nil) == SQLITE_OK else { return }
    defer { sqlite3_finalize(statement) }
    let (text, count) = (String(decoding: bytes, as: UTF8.self), Int32(bytes.count))
    switch type {
    case "i": sqlite3_bind_int64(statement, 1, Int64(text) ?? 0)
    case "r": sqlite3_bind_double(statement, 1, Double(text) ?? 0)
    case "t":
      sqlite3_bind_text(
        statement, 1, bytes.map(CChar.init(truncatingIfNeeded:)), count, keepsake_transient())
    case "b": sqlite3_bind_blob(statement, 1, bytes, count, keepsake_transient())
    default: break
    }
    sqlite3_step(statement)
  }
}
