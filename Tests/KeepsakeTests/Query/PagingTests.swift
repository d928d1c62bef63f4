import Foundation
import Keepsake
import KeepsakeTesting
import Testing

@Suite struct PagingTests {
  typealias Message = Inbox.Message

  @Test(arguments: TestStore.all)
  func nilGoesWhereItIsPutInEitherDirection(store: TestStore) async throws {
    try await Inbox.check(on: store) { graph, _ throws in
      let all = Message.all
      #expect(try graph.messageNames(all.sorted(by: \.sender, nils: .first)) == "ceadb")
      #expect(try graph.messageNames(all.sorted(by: \.sender, nils: .last)) == "adbce")
      #expect(
        try graph.messageNames(all.sorted(by: \.sender, .descending, nils: .first)) == "ecbda")
      #expect(try graph.messageNames(all.sorted(by: \.sender, .descending, nils: .last)) == "bdaec")
    }
  }

  @Test(arguments: TestStore.all)
  func aPageStartsAfterItsObjectAmongTiesAndNils(store: TestStore) async throws {
    try await Inbox.check(on: store) { graph, _ throws in
      let sorted = Message.all.sorted(by: \.sender, natural: true, nils: .last)
      let pages = try graph.snapshots(sorted).map { try graph.messageNames(sorted.after($0)) }
      #expect(pages == ["dbce", "bce", "ce", "e", ""])
    }
  }

  @Test(arguments: TestStore.all)
  func aSnapshotKeepsItsPlaceAndAnIDMovesWithItsObject(store: TestStore) async throws {
    try await Inbox.open(store.makeDescription()).newBackgroundContext().perform { graph throws in
      let sorted = Message.all.sorted(by: \.size)
      let last = try graph.snapshots(sorted)[1]
      try graph.existingObject(with: last.objectID).size = 500
      #expect(try graph.messageNames(sorted.after(last)) == "dbca")
      #expect(try graph.messageNames(sorted.after(last.objectID)) == "a")
      try graph.delete(last.objectID)
      #expect(try graph.messageNames(sorted.after(last)) == "dba")
      #expect(throws: ObjectError.self) { try graph.fetch(sorted.after(last.objectID)) }
    }
  }

  @Test(arguments: TestStore.all)
  func batchesStartAfterTheObjectToo(store: TestStore) async throws {
    let context = try await Inbox.open(store.makeDescription()).newBackgroundContext()
    for (query, expected) in [(Message.all, "cde"), (Message.all.sorted(by: \.size), "dba")] {
      let start = try await context.fetch(query)[1]
      let batches = context.batches(of: query.after(start), size: 2)
      #expect(try await batches.reduce("") { $0 + $1.map(\.name).joined() } == expected)
    }
  }
}
