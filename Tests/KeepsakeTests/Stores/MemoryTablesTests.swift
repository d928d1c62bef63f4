import Keepsake
import Testing

@Suite struct MemoryTablesTests {
  /// Runs of rising, falling and scattered keys are added and removed, enough for three levels.
  @Test(arguments: SeededGenerator.seeds(3))
  func tablesAndTheirCopiesAgreeWithADictionary(seed: Int) throws {
    var random = SeededGenerator(seed: seed)
    let model = try ObjectModel(entities: [.item(.number("a"))])
    let table = try #require(model.tables.first { $0.name == "Item" })
    var (tables, expected) = (StoreAPI.MemoryTables(model: model), [Int64: StoreAPI.Row]())
    var copies: [(StoreAPI.MemoryTables, [Int64: StoreAPI.Row])] = []
    for round in 0..<12 {
      let start: Int64 = round == 0 ? 1 : .random(in: 1...2_500, using: &random)
      let length: Int64 = round == 0 ? 2_000 : .random(in: 1...1_500, using: &random)
      var ids: [Int64] = round == 7 ? Array(1...4_000) : Array(start..<(start + length))
      if (round + seed) % 3 == 1 { ids.reverse() }
      if (round + seed) % 3 == 2 { ids.shuffle(using: &random) }
      for id in ids {
        let new = round % 2 == 0 ? StoreAPI.Row(id: id, values: [.integer(Int64(round))]) : nil
        tables.apply(
          [StoreAPI.RowChange(table: table, old: expected[id], new: new)].compactMap { $0 })
        expected[id] = new
      }
      copies.append((tables, expected))
    }
    for (tables, expected) in copies {
      var rows: [StoreAPI.Row] = []
      try tables.fetch(StoreAPI.FetchRequest(table)) {
        rows.append($0)
        return true
      }
      #expect(rows == expected.values.sorted { $0.id < $1.id })
      #expect(try tables.count(StoreAPI.FetchRequest(table)) == expected.count)
      #expect((0...4_000).allSatisfy { tables.row($0, in: table) == expected[$0] })
    }
  }
}
