# Shared by the checks that run the tests of the stores again, under other conditions.
# Sourcing this moves to the package root and builds the tests.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

swift build --build-tests
tests=$(echo "$PWD"/.build/debug/*PackageTests.xctest)

# Prints a filter for the suites in these folders, and not in their subfolders. Each suite is in a
# file of its name.
suites_in() {
  echo "\.($(find "$@" -maxdepth 1 -name '*Tests.swift' | sed 's|.*/||; s|\.swift$||' | paste -sd'|'))/"
}

store_suites="$(suites_in Tests/KeepsakeTests/{Stores,Platform,Query,Query/Differential} \
  Tests/KeepsakeCoreDataTests/Importing)|\.(StoreCheck|InferredMigration|RandomMigration)Tests/"

# Runs the tests without SwiftPM, which has SQLite and limits of its own to keep, and prints only
# what went wrong and the total. A filter that matches nothing is a failure.
run_tests() {
  local output status=0
  output=$(NO_COLOR=1 timeout 600 "$tests" --testing-library swift-testing "$@" 2>&1) || status=$?
  if [ $status = 0 ] && grep -E 'Test run with [1-9][0-9]* tests? .*passed' <<<"$output"; then return; fi
  grep -vE '^(◇|✔)' <<<"$output" | tail -n 100
  return 1
}
