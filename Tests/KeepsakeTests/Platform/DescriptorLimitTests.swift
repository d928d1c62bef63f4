#if os(Linux) || os(macOS)
  import Foundation
  import Keepsake
  import KeepsakeTesting
  import Testing

  /// The limit holds for a whole process, so this runs in one of its own.
  @Suite struct DescriptorLimitTests {
    @Test(arguments: TestStore.all.map(\.description))
    func fiftyStacksFitTheDescriptorsThatMacOSAllows(name: String) async {
      await ChildProcess.wait {
        await #expect(processExitsWith: .success) { [name = name as String] in
          await ChildProcess.run { try await DescriptorLimitTests.useFiftyStacks(name) }
        }
      }
    }

    private static func useFiftyStacks(_ name: String) async throws {
      let store = try #require(TestStore.all.first { $0.description == name })
      var limit = rlimit(rlim_cur: 256, rlim_max: 256)
      #if os(Linux)
        try #require(setrlimit(Int32(RLIMIT_NOFILE.rawValue), &limit) == 0)
      #else
        try #require(setrlimit(RLIMIT_NOFILE, &limit) == 0)
      #endif
      var stacks: [PersistentContainer] = []
      for _ in 0..<50 {
        let stack = try await Depot.stocked(store.makeDescription())
        #expect(try await stack.crateLabels() == ["a", "b", "c"])
        stacks.append(stack)
      }
      for stack in stacks {
        try await stack.mainContext.performAndSave { _ = $0.insert(Depot.Crate(label: "d")) }
        // The main graph's merge is a read, which must not overlap the next.
        try await stack.waitForDelivery()
        #expect(try await stack.crateLabels() == ["a", "b", "c", "d"])
      }
      for stack in stacks { await stack.close() }
    }
  }
#endif
