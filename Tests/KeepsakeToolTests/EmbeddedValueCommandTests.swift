import Foundation
import Keepsake
import KeepsakeTesting
import Testing

struct EmbeddedValueCommandTests {
  struct Size: EmbeddedValue { var width = 0 }
  struct Picture: Entity { var size: Size? }

  @Test func partsAreListedFilteredAndSortedByName() async throws {
    let bench = try await Workbench()
    let store = StoreDescription.sqlite(bench.file("album"))
    let container = try await PersistentContainer.open(
      model: ObjectModel(Picture.self), store: store)
    try await container.transaction { graph in
      for size in [Size(width: 1), nil, Size(width: 2)] { graph.insert(Picture(size: size)) }
    }
    await container.close()
    let run = try await bench.run(
      "query", "album", "Picture", "size.width > 0", "--sort", "size.width:desc", "--json")
    #expect(run.rows?.map { $0["size.width"] as? Int } == [2, 1], "\(run.errors)")
    #expect(
      try await bench.run("query", "album", "Picture", "size == nil", "--count").output == "1\n")
  }
}
