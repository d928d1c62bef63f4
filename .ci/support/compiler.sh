# Shared by the checks that compile code against the debug build, as a user's code would be.
# Sourcing this moves to the package root and makes $scratch, which is removed on exit.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

build=$PWD/.build/debug
if [ ! -e "$build/Modules/KeepsakeTesting.swiftmodule" ]; then
  echo "There is no debug build. Run 'swift build' first." >&2
  exit 1
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

search_paths=(-I "$build/Modules" -I "$PWD/Sources/KeepsakeSQLite3" -module-cache-path "$build/ModuleCache")

compile() {
  swiftc -swift-version 6 -warnings-as-errors -diagnostic-style llvm "${search_paths[@]}" "$@"
}

# Goes as far as SIL, because type checking alone does not look for data races.
diagnose() {
  compile -emit-sil -o /dev/null "$@"
}

# Writes the public symbols of module $1 into $scratch/symbols. Reading them out of the built module
# saves a second build.
extract_symbols() {
  local target
  target=$(swiftc -print-target-info | awk -F'"' '$2 == "triple" { print $4; exit }')
  mkdir -p "$scratch/symbols"
  swift symbolgraph-extract -module-name "$1" -target "$target" "${search_paths[@]}" \
    -emit-extension-block-symbols -skip-inherited-docs -output-dir "$scratch/symbols"
}
