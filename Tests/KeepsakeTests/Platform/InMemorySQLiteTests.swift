import Foundation
import Keepsake
import KeepsakeTesting
import Testing

@Suite struct InMemorySQLiteTests {
  private struct Blob: Entity {
    var data = Data()
  }

  /// The log grows past several regions of its index, and is then started afresh and cut short.
  @Test func anyNumberOfReadersKeepTheirStatesWhileTheWriterGoesOn() throws {
    let model = try ObjectModel(Blob.self)
    let table = model.tables[0]
    let store = try StoreDescription.sqliteInMemory.openBareStore(for: model)
    defer { store.close() }
    func row(_ id: Int64) -> StoreAPI.Row {
      StoreAPI.Row(id: id, values: [.blob(Data(repeating: UInt8(id), count: 1 << 20))])
    }
    func insert(_ id: Int64) throws {
      let transaction = try store.beginTransaction()
      defer { transaction.finish() }
      try transaction.write([#require(StoreAPI.RowChange(table: table, old: nil, new: row(id)))])
      try transaction.commit(nextID: id + 1)
    }
    var readers: [any StoreAPI.StoreReader] = []
    for id: Int64 in 1...20 {
      try insert(id)
      readers.append(try store.beginReading())
    }
    for (id, reader) in zip(Int64(1)..., readers) {
      #expect(try reader.count(StoreAPI.FetchRequest(table)) == Int(id))
      #expect(try reader.row(id, in: table) == row(id))
      reader.finish()
    }
    for id: Int64 in 21...24 { try insert(id) }
    let reader = try store.beginReading()
    defer { reader.finish() }
    for id: Int64 in 1...24 { #expect(try reader.row(id, in: table) == row(id)) }
  }

  @Test func aSortThatOutgrowsTheCacheUsesTemporaryFilesInMemory() async throws {
    let container = try await Depot.open(.sqliteInMemory)
    let result = try await container.rawQuery(
      """
      WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 800)
      SELECT count(*), sum(length(b)) FROM (SELECT DISTINCT i, randomblob(100000) b FROM n)
      WHERE date('now') > '2020'
      """)
    #expect(result.rows == [[.integer(800), .integer(80_000_000)]])
  }
}
