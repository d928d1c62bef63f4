import Foundation
import Keepsake
import KeepsakeTesting
import Testing

@Suite struct LogRecoveryTests {
  /// A copy of the files of an open store is what a crash would leave.
  @Test func theSavesInALogAreRecoveredWhole() async throws {
    let container = try await Office.open(.sqlite)
    let url = try #require(container.coordinator.storeDescription.url)
    for a in 0..<30 { _ = try await container.saveCell(Office.Cell(a: a)) }
    let copy = url.deletingLastPathComponent().appendingPathComponent("copy")
    for suffix in ["", "-wal"] {
      try FileManager.default.copyItem(atPath: url.path + suffix, toPath: copy.path + suffix)
    }
    let recovered = try await PersistentContainer.open(model: container.model, store: .sqlite(copy))
    #expect(try await recovered.mainContext.fetch(Office.Cell.all).map(\.a) == Array(0..<30))
    withExtendedLifetime(container) {}
  }
}
