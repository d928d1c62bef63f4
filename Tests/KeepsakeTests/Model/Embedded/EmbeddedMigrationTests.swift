import Foundation
import Keepsake
import KeepsakeTesting
import Testing

@Suite struct EmbeddedMigrationTests {
  enum Packed {
    struct Limits: AttributeValue { var most = 0.1 }

    struct Options: AttributeValue {
      var sound = "bell"
      var label: String?
      var days: [Decimal] = [1, Decimal(1) / 3]
      var since = Date(timeIntervalSinceReferenceDate: 5.25)
      var limits: Limits?
    }

    struct Alarm: Entity {
      var options: Options?
      var spare = Options()
    }
  }

  enum Parted {
    struct Limits: EmbeddedValue, Equatable { var most = 0.0 }

    struct Options: EmbeddedValue, Equatable {
      var sound = ""
      var label: String? = "New"
      var days: [Decimal] = []
      var since = Date(timeIntervalSinceReferenceDate: 0)
      var limits: Limits?
      var snooze = 9
    }

    struct Alarm: Entity, Equatable {
      var options: Options?
      var spare = Options()
    }
  }

  @Test(arguments: TestStore.persistent)
  func aCodableValueIsTakenApart(store: TestStore) async throws {
    let old = try await PersistentContainer.forTesting(Packed.Alarm.self, store: store)
    try await old.transaction {
      $0.insert(Packed.Alarm())
      $0.insert(Packed.Alarm(options: Packed.Options(label: "Work", limits: Packed.Limits())))
    }
    let model = try ObjectModel(Parted.Alarm.self)
    try await SchemaRecord(old.model).checkOpens(with: model)
    let new = try await old.migrated(to: model)
    let plain = Parted.Options(
      sound: "bell", label: nil, days: Packed.Options().days, since: Packed.Options().since)
    var full = plain
    full.label = "Work"
    full.limits = Parted.Limits(most: 0.1)
    let alarms = try await new.mainContext.fetch(Parted.Alarm.all).map(\.wrappedValue)
    #expect(alarms == [Parted.Alarm(spare: plain), Parted.Alarm(options: full, spare: plain)])
    #expect(
      try await new.mainContext.fetch(Parted.Alarm.all.select { $0.options.snooze }) == [nil, 9])
    #expect(try await new.checkIntegrity().isClean)
  }

  @Test(arguments: TestStore.persistent)
  func aKeyThatHasNoPartNeedsAStage(store: TestStore) async throws {
    struct Options: EmbeddedValue { var sound = "" }
    struct Alarm: Entity {
      var options: Options?
      var spare = Packed.Options()
    }
    let old = try await PersistentContainer.forTesting(Packed.Alarm.self, store: store)
    try await old.transaction { _ = $0.insert(Packed.Alarm(options: Packed.Options())) }
    let error = await #expect(throws: MigrationError.self) {
      try await old.migrated(to: ObjectModel(Alarm.self))
    }
    #expect(error?.suggestedStage.contains(#"converting: ["Alarm.options"]"#) == true)
    let stage = MigrationStage("Keep the sound", converting: ["Alarm.options"]) { migration in
      try migration.forEach("Alarm") {
        try $0.set("options.sound", to: $0.oldValue("options", as: Packed.Options.self).sound)
      }
    }
    let new = try await old.migrated(to: ObjectModel(Alarm.self), through: [stage])
    #expect(try await new.mainContext.fetch(Alarm.all).map(\.options?.sound) == ["bell"])
  }

  enum Early {
    struct Size: EmbeddedValue {
      var wide = 0
      var unit: String?
    }

    struct Picture: Entity {
      var size: Size?
      var thumb = Size()
      var author: String?
    }
  }

  enum Late {
    struct Size: EmbeddedValue, Equatable {
      var width = 0
      var unit = "px"
      var depth: Int? = 8
    }

    struct Credit: EmbeddedValue, Equatable {
      var name = ""
      var year = 1900
    }

    struct Picture: Entity, Equatable {
      var frame: Size?
      var thumb: Size?
      var credit: Credit?

      static var rules: [Rule<Self>] {
        [
          .renamed(\.frame, from: "size"), .renamed(\.frame?.width, from: "wide"),
          .renamed(\.thumb?.width, from: "wide"), .renamed(\.credit?.name, from: "author"),
        ]
      }
    }
  }

  @Test(arguments: TestStore.persistent)
  func partsAreAddedRenamedAndMovedIn(store: TestStore) async throws {
    let old = try await PersistentContainer.forTesting(Early.Picture.self, store: store)
    try await old.transaction {
      $0.insert(Early.Picture(thumb: Early.Size(wide: 1, unit: "mm")))
      $0.insert(Early.Picture(size: Early.Size(wide: 2), author: "Anon"))
    }
    let new = try await old.migrated(to: ObjectModel(Late.Picture.self))
    let expected = [
      Late.Picture(thumb: Late.Size(width: 1, unit: "mm")),
      Late.Picture(
        frame: Late.Size(width: 2), thumb: Late.Size(), credit: Late.Credit(name: "Anon")),
    ]
    #expect(try await new.mainContext.fetch(Late.Picture.all).map(\.wrappedValue) == expected)
    #expect(
      try await new.mainContext.fetch(Late.Picture.all.select { $0.frame.unit }) == [nil, "px"])
    #expect(try await new.checkIntegrity().isClean)
  }

  @Test(arguments: TestStore.persistent)
  func aValueThatMayNoLongerBeNilTakesItsWholeDefault(store: TestStore) async throws {
    enum Loose {
      struct Picture: Entity { var size: Late.Size? }
    }
    struct Picture: Entity { var size = Late.Size(width: 3) }
    let old = try await PersistentContainer.forTesting(Loose.Picture.self, store: store)
    try await old.transaction {
      $0.insert(Loose.Picture())
      $0.insert(Loose.Picture(size: Late.Size(depth: nil)))
    }
    let expected = [Picture().size, Late.Size(depth: nil)]
    let error = await #expect(throws: MigrationError.self) {
      try await old.migrated(to: ObjectModel(Picture.self))
    }
    #expect(error?.obstacles == [.wouldConvert("Picture.size")])
    let stages = [MigrationStage("Every picture has a size", converting: ["Picture.size"])]
    let new = try await old.migrated(to: ObjectModel(Picture.self), through: stages)
    #expect(try await new.mainContext.fetch(Picture.all).map(\.size) == expected)
    let newer = try await new.migrated(to: ObjectModel(Loose.Picture.self), through: stages)
    #expect(try await newer.mainContext.fetch(Loose.Picture.all).map(\.size) == expected)
  }

  @Test(arguments: TestStore.persistent)
  func removingAValueRemovesItsParts(store: TestStore) async throws {
    struct Picture: Entity {
      var thumb = Early.Size()
      var author: String?
    }
    let old = try await PersistentContainer.forTesting(Early.Picture.self, store: store)
    try await old.transaction { _ = $0.insert(Early.Picture(size: Early.Size(), author: "Anon")) }
    let model = try ObjectModel(Picture.self)
    await #expect(throws: MigrationError.self) { try await old.migrated(to: model) }
    let new = try await old.migrated(
      to: model, through: [MigrationStage("No size", removing: ["Picture.size"])])
    #expect(try await new.mainContext.fetch(Picture.all).map(\.author) == ["Anon"])
  }
}
