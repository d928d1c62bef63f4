import Foundation
import Keepsake
import KeepsakeTesting
import Testing

@Suite struct BinaryStoreTests {
  let folder: TemporaryFolder
  let model: ObjectModel
  let whole: Data

  init() async throws {
    (folder, model) = try (TemporaryFolder(), ObjectModel(Depot.Sign.self))
    try await PersistentContainer.open(model: model, store: .binary(folder["store"])).closing {
      try await $0.transaction { $0.insert(Depot.Sign(text: "fragile")) }
    }
    whole = try Data(contentsOf: folder["store"])
  }

  private func failure(opening bytes: Data) async throws -> StoreError.Reason? {
    try bytes.write(to: folder["store"])
    return try await storeFailure {
      try await PersistentContainer.open(model: model, store: .binary(folder["store"])).close()
    }
  }

  /// Returns the file with the size and checksums that the manual describes, worked out afresh.
  static func sealed(_ bytes: Data) -> Data {
    func checksum(_ bytes: Data) -> UInt32 {
      ~bytes.reduce(UInt32.max) { sum, byte in
        (0..<8).reduce(sum ^ UInt32(byte)) { sum, _ in sum >> 1 ^ (sum & 1) * 0xEDB8_8320 }
      }
    }
    func little(_ number: some FixedWidthInteger) -> Data {
      withUnsafeBytes(of: number.littleEndian) { Data($0) }
    }
    let body = bytes.dropFirst(28)
    let header = bytes.prefix(12) + little(UInt64(body.count)) + little(checksum(body))
    return header + little(checksum(header)) + body
  }

  @Test func theHeaderIsAsDocumented() {
    #expect(whole.starts(with: [0x89, 0x4B, 0x45, 0x45, 0x50, 0x0D, 0x0A, 0x1A, 2, 0, 0, 0]))
    #expect(Self.sealed(whole) == whole)
  }

  @Test func everyTruncationIsRefused() async throws {
    for size in 0..<whole.count {
      #expect(try await failure(opening: whole.prefix(size)) == .truncated, "\(size) bytes")
    }
    #expect(try await failure(opening: whole + [0]) == .damaged)
    #expect(try await failure(opening: whole) == nil)
  }

  @Test func everyFlippedBitIsRefused() async throws {
    for bit in 0..<whole.count * 8 {
      var bytes = whole
      bytes[bit / 8] ^= 1 << UInt8(bit % 8)
      #expect(try await failure(opening: bytes) == (bit < 64 ? .notAStore : .damaged), "bit \(bit)")
    }
  }

  @Test func aBodyThatIsCutShortIsRefusedEvenWithRightChecksums() async throws {
    for size in 28..<whole.count {
      #expect(try await failure(opening: Self.sealed(whole.prefix(size))) == .damaged, "\(size)")
    }
  }
}
