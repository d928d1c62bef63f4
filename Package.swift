// swift-tools-version: 6.3
import PackageDescription

/// The library, the executable and the tests of the example in `Examples/<name>`.
func example(_ name: String, executable: String) -> [Target] {
  let folder = "Examples/\(name)"
  let shared: [Target.Dependency] = ["Keepsake", "CommandLineSupport", "ExampleSupport"]
  let library = Target.Dependency.target(name: "\(name)Kit")
  return [
    .target(name: "\(name)Kit", dependencies: shared, path: "\(folder)/Library"),
    .executableTarget(name: executable, dependencies: shared + [library], path: "\(folder)/Tool"),
    .testTarget(
      name: "\(name)Tests", dependencies: shared + [library, "KeepsakeTesting", "ExampleTesting"],
      path: "\(folder)/Tests"),
  ]
}

let package = Package(
  name: "Keepsake",
  platforms: [.macOS(.v15), .iOS(.v18), .tvOS(.v18), .watchOS(.v11), .visionOS(.v2)],
  products: [
    .library(name: "Keepsake", targets: ["Keepsake"]),
    .library(name: "KeepsakeTesting", targets: ["KeepsakeTesting"]),
    .library(name: "KeepsakeCoreData", targets: ["KeepsakeCoreData"]),
    .executable(name: "keepsake-tool", targets: ["keepsake-tool"]),
  ],
  targets: [
    .systemLibrary(name: "KeepsakeSQLite3", providers: [.apt(["libsqlite3-dev"])]),
    .target(name: "Keepsake", dependencies: ["KeepsakeSQLite3"]),
    .target(name: "KeepsakeTesting", dependencies: ["Keepsake"]),
    .testTarget(
      name: "KeepsakeTests",
      dependencies: ["Keepsake", "KeepsakeCoreData", "KeepsakeTesting", "KeepsakeSQLite3"]),
    .target(name: "CommandLineSupport"),
    .testTarget(name: "CommandLineSupportTests", dependencies: ["CommandLineSupport"]),
    .target(name: "KeepsakeCoreData", dependencies: ["Keepsake"]),
    .testTarget(
      name: "KeepsakeCoreDataTests",
      dependencies: ["Keepsake", "KeepsakeCoreData", "KeepsakeTesting", "KeepsakeSQLite3"]),
    .executableTarget(
      name: "keepsake-tool", dependencies: ["Keepsake", "KeepsakeCoreData", "CommandLineSupport"]),
    .testTarget(
      name: "KeepsakeToolTests",
      dependencies: [
        "keepsake-tool", "Keepsake", "KeepsakeCoreData", "KeepsakeTesting", "CommandLineSupport",
        "KeepsakeSQLite3", "ExampleTesting",
      ]),

    .target(
      name: "ExampleSupport", dependencies: ["Keepsake", "CommandLineSupport"],
      path: "Examples/Support/Library"),
    .target(
      name: "ExampleTesting", dependencies: ["KeepsakeTesting"], path: "Examples/Support/Testing"),
    .testTarget(
      name: "ExampleSupportTests", dependencies: ["CommandLineSupport", "ExampleSupport"],
      path: "Examples/Support/Tests"),
    .executableTarget(name: "quick-start", dependencies: ["Keepsake"], path: "Examples/QuickStart"),
    .executableTarget(
      name: "benchmarks",
      dependencies: ["Keepsake", "KeepsakeCoreData", "KeepsakeTesting", "KeepsakeSQLite3"],
      path: "Examples/Benchmarks"),
  ],
  swiftLanguageModes: [.v6]
)

package.targets += example("MusicStore", executable: "music-store")
package.targets += example("Colors", executable: "colors")
package.targets += example("Todo", executable: "todo")
package.targets += example("Campground", executable: "campground")
package.targets += example("PandemicReport", executable: "pandemic-report")
