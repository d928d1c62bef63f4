import KeepsakeSQLite3

/// The copy of SQLite that this process has loaded, which need not be the one that it was built with.
enum SQLiteLibrary {
  /// Throws if it predates `STRICT` tables, and so would take a healthy store for a damaged one.
  static func checkVersion(toOpen path: String?) throws {
    guard sqlite3_libversion_number() < 3_037_000 else { return }
    let found = String(cString: sqlite3_libversion())
    throw StoreError(.sqliteTooOld(found: found, required: "3.37.0"), path: path)
  }
}
