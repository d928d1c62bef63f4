import Foundation
import Keepsake
import KeepsakeTesting
import Testing

/// Equal conditions get equal plans, however they are spelt.
@Suite struct EqualPlanTests {
  typealias Message = Inbox.Message

  private func expectOnePlan<T>(
    on store: TestStore, searches: Bool = true, _ queries: Query<T>...,
    sourceLocation: SourceLocation = #_sourceLocation
  ) async throws {
    let container = try await Inbox.open(store.makeDescription())
    var plans: Set<String> = []
    for query in queries { plans.insert(try await container.queryPlan(for: query)) }
    #expect(plans.count == 1, sourceLocation: sourceLocation)
    #expect(!searches || plans.allSatisfy { !$0.contains("SCAN") }, sourceLocation: sourceLocation)
  }

  @Test(arguments: TestStore.all) func aNegatedFlagUsesItsIndex(store: TestStore) async throws {
    try await expectOnePlan(
      on: store, Message.filter { $0.isRead == false && $0.size == 1 },
      Message.filter { !$0.isRead && $0.size == 1 },
      Message.filter { $0.isRead != true && 1 == $0.size },
      Message.filter { !($0.isRead || $0.size != 1) },
      Message.filter { $0.size == 1 }.filter { !(!(!$0.isRead)) })
  }

  @Test(arguments: TestStore.all)
  func aNegatedComparisonUsesItsIndex(store: TestStore) async throws {
    let read = Message.filter { $0.isRead }
    try await expectOnePlan(
      on: store, read.filter { $0.size >= 5 }, read.filter { !($0.size < 5) },
      read.filter { 5 <= $0.size }, read.filter { ($0.size < 5) == false },
      read.filter { (5...).contains($0.size) })
  }

  @Test(arguments: TestStore.all)
  func aNegatedComparisonOfDatesUsesItsIndex(store: TestStore) async throws {
    let date = Inbox.day(2, 1)
    let loose = Message.filter { $0.thread == nil }
    try await expectOnePlan(
      on: store, loose.filter { $0.date >= date }, loose.filter { !($0.date < date) })
  }

  @Test func aNegatedComparisonStillFindsAnUnsavedNaN() async throws {
    struct Reading: Entity {
      var value = 0.0

      static var rules: [Rule<Self>] { [.index(\.value)] }
    }
    let context = try await PersistentContainer.forTesting(Reading.self).newBackgroundContext()
    try await context.insert(
      contentsOf: (0..<30).map { Reading(value: $0 == 9 ? .nan : Double($0)) })
    #expect(try await context.count(Reading.filter { !($0.value > 1) }) == 3)
  }

  @Test(arguments: TestStore.all) func anOrOfEqualsIsAList(store: TestStore) async throws {
    let read = Message.filter { $0.isRead }
    try await expectOnePlan(
      on: store, read.filter { $0.size.isIn([1, 2]) }, read.filter { $0.size == 1 || $0.size == 2 },
      read.filter { !($0.size != 1 && $0.size != 2) }, read.filter { [1, 2].contains($0.size) })
  }

  @Test(arguments: TestStore.all)
  func aCountAboveZeroLooksForOneMember(store: TestStore) async throws {
    let all = Inbox.Thread.all
    try await expectOnePlan(
      on: store, searches: false, all.filter { $0.messages.contains { $0.isRead } },
      all.filter { $0.messages.count { $0.isRead } > 0 },
      all.filter { $0.messages.filter { $0.isRead }.count >= 1 },
      all.filter { $0.messages.count { $0.isRead } != 0 },
      all.filter { !$0.messages.filter { $0.isRead }.isEmpty })
  }
}
