import Foundation
import KeepsakeTesting

/// Runs the workloads, and prints each as a ratio to its reference.
@main
enum Benchmarks {
  static let usage = """
    usage: benchmarks [SUITE] [--json] [--rounds N] [--rows N] [--only TEXT] [--store KIND] [--in KIND]

    suites:
      peers        the standard workloads, against hand-written SQLite (the default)
      app          a mail app's screens and saves, against hand-written SQLite
      shop         a shop's screens, against hand-written SQLite
      variants     other forms of those workloads, which have no targets
      files        opening and saving the XML and binary stores
      features     each feature at N rows, against ten times its cost at a tenth of N
      tools        the same for importing, and keepsake-tool's commands (build that first)
      growth       small jobs among N rows, against the same among few
      scaling      jobs that could be quadratic, at four times a size against four runs
      memory       the peak memory of large jobs

      --store KIND for features, tools, growth and scaling: sqlite, inMemory, sqliteInMemory, xml or binary
      --in KIND    the context for the fetches and bulk saves of peers: background, main or child
      --json       print the results as JSON
      --cold       leave out the round that warms up
      --rounds N   take the median of N rounds (7; for app and shop, 3)
      --rows N     the size of the large workloads (100000; for features and tools, a multiple of 200),
                   or the app's messages (300000) or the shop's order lines (200000), at least 3000
      --only TEXT  run only the workloads whose names contain TEXT
    """

  static func main() async {
    do {
      try await run(Array(CommandLine.arguments.dropFirst()))
    } catch {
      FileHandle.standardError.write(Data("\(error)\n".utf8))
      exit(1)
    }
  }

  @concurrent
  private static func run(_ arguments: [String]) async throws {
    var (isJSON, only, suite) = (false, "", "peers")
    var givenRounds: Int?
    var givenRows: Int?
    var (rest, store, warmsUp, kind) = (arguments[...], "sqlite", true, ContextKind.background)
    defer { Trial.writtenLibraries.withLock { $0 = [:] } }
    func number() throws -> Int {
      guard let number = rest.popFirst().flatMap(Int.init), number > 0 else {
        throw Workload.Mismatch(description: usage)
      }
      return number
    }
    while let argument = rest.popFirst() {
      switch argument {
      case "--json": isJSON = true
      case "--cold": warmsUp = false
      case "--rounds": givenRounds = try number()
      case "--rows": givenRows = try number()
      case "--only": only = rest.popFirst() ?? ""
      case "--store": store = rest.popFirst() ?? ""
      case "--in":
        guard let given = rest.popFirst().flatMap(ContextKind.init) else {
          throw Workload.Mismatch(description: usage)
        }
        kind = given
      case "--memory-of":
        guard let job = rest.popFirst().flatMap(MemoryUse.init), let path = rest.popFirst() else {
          throw Workload.Mismatch(description: usage)
        }
        return print(try await job.measure(storeAt: URL(fileURLWithPath: path)))
      case "--help", "-h": return print(usage)
      default: suite = argument
      }
    }
    guard let testStore = TestStore.all.first(where: { $0.description == store }) else {
      throw Workload.Mismatch(description: usage)
    }
    guard suite != "memory" else {
      let results = try await MemoryUse.measureAll()
      if isJSON { return try write(json: results) }
      print("| Job | Growth, MiB |\n|---|--:|")
      for result in results {
        print("| \(result.name) | \(String(format: "%.1f", result.mebibytes)) |")
      }
      return
    }
    let appSize = ["app": MailSample.fullSize, "shop": ShopSample.fullSize][suite]
    let rows = givenRows ?? appSize ?? 100_000
    let rounds = givenRounds ?? (appSize == nil ? 7 : 3)
    let workloads: [Workload] =
      switch suite {
      case "peers": Workload.rows(rows, in: kind) + Workload.saves + Workload.graphs(in: kind)
      case "app" where rows >= 3_000: MailSample(size: rows).workloads
      case "shop" where rows >= 3_000: ShopSample(size: rows).workloads
      case "variants": Workload.variants(rows) + Workload.calls(rows)
      case "files": Workload.fileStores(rows)
      case "features" where rows.isMultiple(of: 200): Workload.features(rows, store: store)
      case "tools" where rows.isMultiple(of: 200) && isFile(store):
        Workload.tools(rows, store: store)
      case "growth" where rows >= 1_000: Workload.growth(rows, store: store)
      case "scaling": Workload.scaling(store: testStore)
      default: throw Workload.Mismatch(description: usage)
      }
    if !isJSON { print(Workload.Result.tableHead) }
    var results: [Workload.Result] = []
    for workload in workloads where only.isEmpty || workload.name.contains(only) {
      let result = try await workload.run(rounds: rounds, warmsUp: warmsUp)
      results.append(result)
      if !isJSON { print(result.tableRow) }
      fflush(nil)
    }
    if isJSON { try write(json: results) }
  }

  private static func write(json results: some Encodable) throws {
    let encoder = JSONEncoder()
    encoder.outputFormatting = [.prettyPrinted, .sortedKeys]
    print(String(decoding: try encoder.encode(results), as: UTF8.self))
  }
}
