import Foundation
import Keepsake
import KeepsakeTesting
import Testing

@Suite struct CodableEntityTests {
  struct Shelf: Entity, Codable, Equatable {
    var title = ""
    var books = ToMany<Book>()

    static var rules: [Rule<Self>] { [.relationship(\.books, inverse: \.shelf)] }
  }

  struct Book: Entity, Codable {
    var shelf: ObjectID<Shelf>?
  }

  private func json(_ value: some Encodable) throws -> String {
    String(decoding: try JSONEncoder().encode(value), as: UTF8.self)
  }

  @Test(arguments: ["", #","books":{}"#, #","books":null"#, #","books":[{"shelf":1}]"#])
  func aToManyDecodesWithOrWithoutItsKey(rest: String) throws {
    let data = Data(#"{"title":"x"\#(rest)}"#.utf8)
    #expect(try JSONDecoder().decode(Shelf.self, from: data) == Shelf(title: "x"))
  }

  @Test func anAttributeStillNeedsItsKey() {
    #expect(throws: DecodingError.self) {
      try JSONDecoder().decode(Shelf.self, from: Data("{}".utf8))
    }
  }

  @Test(arguments: TestStore.all)
  func aToManyWithMembersWritesNoKey(store: TestStore) async throws {
    let container = try await PersistentContainer.forTesting(Shelf.self, Book.self, store: store)
    let id = try await container.transaction { graph in
      let id = graph.insert(Shelf(title: "x")).objectID
      graph.insert(Book(shelf: id))
      return id
    }
    let context = container.newBackgroundContext()
    #expect(try await json(context.fetch(Shelf.all)) == #"[{"title":"x"}]"#)
    #expect(try await json(context.fetch(Book.all)) == #"[{"shelf":\#(id)}]"#)
  }
}
