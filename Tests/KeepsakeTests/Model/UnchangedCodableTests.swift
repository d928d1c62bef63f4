import Keepsake
import KeepsakeTesting
import Synchronization
import Testing

/// A Codable attribute that an edit has left alone is not encoded again. No change may be missed.
@Suite struct UnchangedCodableTests {
  private final class Cell: AttributeValue {
    let number: Mutex<Int>

    init() { number = Mutex(0) }
    init(from decoder: any Decoder) throws { number = Mutex(try Int(from: decoder)) }
    func encode(to encoder: any Encoder) throws { try number.withLock { $0 }.encode(to: encoder) }
    static func == (lhs: Cell, rhs: Cell) -> Bool {
      lhs.number.withLock { $0 } == rhs.number.withLock { $0 }
    }
  }

  private struct Frame: AttributeValue { var cell = Cell() }
  private struct Address: AttributeValue {
    var lines = ["first"]
    var floor: Int?
  }

  private struct Sheet: Entity {
    var title = ""
    var tags = ["a"]
    var address = Address()
    var cells: [Cell] = []
    var frame = Frame()
  }

  @Test(arguments: TestStore.all, [true, false])
  func everyKindOfChangeIsSaved(store: TestStore, isBatch: Bool) async throws {
    let container = try await PersistentContainer.forTesting(Sheet.self, store: store)
    let context = container.newBackgroundContext()
    let id = try await context.performAndSave { $0.insert(Sheet(cells: [Cell()])).objectID }
    let edits: [@Sendable (inout Sheet) -> Void] = [
      { $0.title = "title" }, { $0.tags[0] = "b" }, { $0.address.lines[0] = "second" },
      { $0.address.floor = 2 },
      { $0.cells[0].number.withLock { $0 = 3 } }, { $0.frame.cell.number.withLock { $0 = 4 } },
    ]
    for edit in edits {
      if isBatch {
        try await context.perform { try $0.update(Sheet.all, edit) }
      } else {
        try await context.update(id, edit)
      }
      #expect(try await context.save().changes.changedProperties(of: id).count == 1)
    }
    let sheet = try await container.mainContext.existingObject(with: id)
    #expect(sheet.title == "title" && sheet.tags == ["b"])
    #expect(sheet.address == Address(lines: ["second"], floor: 2))
    #expect([sheet.cells[0], sheet.frame.cell].map { $0.number.withLock { $0 } } == [3, 4])
  }
}
