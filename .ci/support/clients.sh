# Shared by the checks that link a client against the debug build and against a release build.
# KEEPSAKE_RELEASE_BUILD names a release build to use in place of making one.
source "$(dirname "${BASH_SOURCE[0]}")/compiler.sh"

debug_build=$build
release_build=${KEEPSAKE_RELEASE_BUILD:-$PWD/.build/release}
sqlite_module=$(echo "$PWD"/Sources/*SQLite*)

# Builds the modules that are named. SwiftPM takes one target at a time.
build_release() {
  [ -z "${KEEPSAKE_RELEASE_BUILD:-}" ] || return 0
  for module in "$@"; do swift build -c release --target "$module"; done
}

# Makes `compile` use the build of configuration $1, and lists in $objects the object files of the
# modules after it.
use_build() {
  if [ "$1" = release ]; then build=$release_build; else build=$debug_build; fi
  shift
  search_paths=(-I "$build/Modules" -I "$sqlite_module" -module-cache-path "$scratch/ModuleCache")
  objects=()
  for module in "$@"; do
    # The folder also holds the objects of sources that have been deleted.
    while read -r object; do objects+=("$object"); done < <(
      jq -r '.[].object // empty | select(endswith(".swift.o"))' "$build/$module.build/output-file-map.json")
  done
}
