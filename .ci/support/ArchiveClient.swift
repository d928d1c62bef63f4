import Foundation
import Keepsake

enum First {
  struct Recipe: Entity {
    var title = ""
  }
}

/// Gains an attribute, which can be inferred.
enum Second {
  struct Recipe: Entity {
    var title = ""
    var servings = 4
  }
}

/// Replaces an attribute, which takes a stage.
enum Third {
  struct Recipe: Entity {
    var heading = ""
    var servings = 4
  }

  static let stage = MigrationStage("Make headings", removing: ["Recipe.title"]) { migration in
    try migration.forEach("Recipe") { recipe in
      try recipe.set("heading", to: recipe.value("title", as: String.self).uppercased())
    }
  }
}

/// Uses what a store offers beyond reading and writing, in the folder that its argument names.
@main enum ArchiveClient {
  struct WrongAnswer: Error {
    let step: String
  }

  typealias Describe = @Sendable (URL) -> StoreDescription

  static func main() async {
    let folder = URL(filePath: CommandLine.arguments[1])
    let kinds: KeyValuePairs<String, Describe> = [
      "sqlite": StoreDescription.sqlite, "xml": StoreDescription.xml,
      "binary": StoreDescription.binary,
    ]
    var hasFailed = false
    for (kind, describe) in kinds {
      do {
        let store = describe(folder.appending(component: "Store.\(kind)"))
        try await migrate(store)
        try await backUp(store, to: describe(folder.appending(component: "Backup.\(kind)")))
        print("  The \(kind) store migrates, is backed up and is sound.")
      } catch {
        print("  The \(kind) store fails: \(error)")
        hasFailed = true
      }
    }
    exit(hasFailed ? 1 : 0)
  }

  static func migrate(_ store: StoreDescription) async throws {
    try await PersistentContainer.open(model: ObjectModel(First.Recipe.self), store: store)
      .closing { try await $0.transaction { _ = $0.insert(First.Recipe(title: "Soup")) } }

    let second = try ObjectModel(Second.Recipe.self)
    let plan = try await PersistentContainer.migrationPlan(model: second, store: store)
    try require(plan.isNeeded && plan.obstacles.isEmpty, "planning")
    let inferred = try await PersistentContainer.open(model: second, store: store)
      .closing { try await $0.mainContext.fetch(Second.Recipe.all) }
    try require(inferred.map { "\($0.title) \($0.servings)" } == ["Soup 4"], "inferred migration")

    try await open(store).closing { try await check($0, after: "staged migration") }
  }

  static func backUp(_ store: StoreDescription, to backup: StoreDescription) async throws {
    try await open(store).closing { container in
      try await container.backup(to: backup)
      try await container.delete(Third.Recipe.all)
    }
    try await open(backup).closing { try await check($0, after: "backup") }
    try await PersistentContainer.restore(store, from: backup)
    try await open(store).closing { try await check($0, after: "restoring") }
  }

  static func open(_ store: StoreDescription) async throws -> PersistentContainer {
    try await .open(
      model: ObjectModel(Third.Recipe.self), store: store.migrating(through: [Third.stage]))
  }

  static func check(_ container: PersistentContainer, after step: String) async throws {
    let recipes = try await container.mainContext.fetch(Third.Recipe.all)
    try require(recipes.map { "\($0.heading) \($0.servings)" } == ["SOUP 4"], step)
    try require(await container.checkIntegrity().isClean, "integrity after \(step)")
  }

  static func require(_ holds: Bool, _ step: String) throws {
    if !holds { throw WrongAnswer(step: step) }
  }
}
