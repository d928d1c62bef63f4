#if os(Linux) || os(macOS)
  import Foundation
  import Keepsake
  import KeepsakeTesting
  import Testing

  @Suite struct KilledUpgradeTests {
    /// Upgrades one copy of the sample after another until it is killed.
    private static func upgrade(_ kind: FileKind, in folder: URL, seed: Int) async throws {
      var random = SeededGenerator(seed: seed)
      for number in 0... {
        let url = folder.appendingPathComponent("\(number)")
        try FormatUpgrade.writeSample(kind, to: url)
        let start = ContinuousClock.now
        try await FormatUpgrade.run(on: kind.store(at: url)).close()
        // The code is slow the first time, so the second tells how long one takes.
        guard number == 1 else { continue }
        let delay = (start.duration(to: .now) / .seconds(1)) * .random(in: 0...1, using: &random)
        Thread.detachNewThread {
          Thread.sleep(forTimeInterval: delay)
          kill(getpid(), SIGKILL)
        }
      }
    }

    @Test(arguments: FileKind.allCases)
    func anUpgradeIsWhollyThereOrNotAtAll(kind: FileKind) async throws {
      let seeds = SeededGenerator.seeds(1)
      var interrupted = 0
      for seed in seeds {
        let folder = try TemporaryFolder()
        await ChildProcess.wait { [url = folder.url] in
          await #expect(processExitsWith: .signal(SIGKILL)) {
            [kind = kind as FileKind, url = url as URL, seed = seed as Int] in
            await ChildProcess.run {
              try await KilledUpgradeTests.upgrade(kind, in: url, seed: seed)
            }
          }
        }
        let last = try #require(try folder.names.compactMap { Int($0) }.max())
        if try await !FormatUpgrade.audit(kind, at: folder["\(last)"], "seed \(seed)") {
          interrupted += 1
        }
      }
      try Endurance.report(
        "\(kind): \(seeds.count) kills, \(interrupted) before the upgrade's commit")
    }
  }
#endif
