#!/usr/bin/env bash
# Checks and tests. Without a stage, it runs them all, with the browser tests on the release build.
#   ./run test format                        the formatters, and the linters that need no build
#   ./run test clippy [host|wasm]            Clippy
#   ./run test rust [CARGO_TEST_ARGS...]     for example: --test cli reuse
#   ./run test browser [PLAYWRIGHT_ARGS...]  on an unoptimised build, for example: form.spec.ts
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cd "$root"
# shellcheck source=scripts/toolchain.sh
. scripts/toolchain.sh
# shellcheck source=scripts/test-tools.sh
. scripts/test-tools.sh

incremental_directory=$CARGO_TARGET_DIR/incremental

run_step() {
    say "== [$SECONDS s] $*"
    "$@"
}

# Shares the release build's dependencies, and leaves its executables in place.
# It embeds no site, so that a change to the pages does not link the server twice.
cargo_incremental() {
    MEDLADDER_EMBED_SITE='' CARGO_BUILD_BUILD_DIR=$CARGO_TARGET_DIR \
        cargo "$1" --config .cargo/incremental.toml --target-dir "$incremental_directory" --locked "${@:2}"
}

check_format() {
    local shell_files python_files
    mapfile -t shell_files < <(git grep -lE '^(#!/usr/bin/env bash|# shellcheck shell=)')
    mapfile -t python_files < <(git ls-files '*.py')
    run_step cargo fmt --all --check
    run_step "$linters/bin/ruff" format --no-cache --check "${python_files[@]}"
    run_step npm --prefix end2end run check
    run_step shellcheck --external-sources "${shell_files[@]}"
    run_step "$linters/bin/ruff" check --no-cache "${python_files[@]}"
    run_step "$linters/bin/mypy" --strict --ignore-missing-imports --cache-dir "$linters/cache" "${python_files[@]}"
}

run_clippy() {
    # Unlike `--deny warnings`, this still checks the crates that depend on one with a warning.
    local -x CARGO_BUILD_WARNINGS=deny
    [[ ${1-} == wasm ]] ||
        run_step cargo_incremental clippy --release --workspace --all-targets --keep-going
    [[ ${1-} == host ]] ||
        run_step cargo_incremental clippy -p medladder-app --features hydrate --target "$wasm_target" --profile wasm-incremental --keep-going
}

test_rust() {
    # Test executables are not in the engine's directory, and the harness would hide which tests were skipped.
    cargo_incremental build --release --workspace --bin medladder-engine
    MEDLADDER_ENGINE=$incremental_directory/release/medladder-engine RUST_TEST_NOCAPTURE=1 \
        run_step cargo_incremental test --release --workspace "$@"
}

test_browser() {
    run_step npm --prefix end2end test -- "$@"
}

case ${1-all} in
all)
    use_linters
    use_node
    use_chromium
    use_nginx
    use_fixtures
    report_missing_tools
    check_format
    use_toolchain
    run_step build_release
    run_clippy
    test_rust
    test_browser
    ;;
format)
    use_linters
    use_node
    report_missing_tools
    check_format
    ;;
clippy)
    use_toolchain
    run_clippy "${@:2}"
    ;;
rust)
    use_fixtures
    report_missing_tools
    use_toolchain
    test_rust "${@:2}"
    ;;
browser)
    use_node
    use_chromium
    use_nginx
    report_missing_tools
    use_toolchain
    export MEDLADDER_SITE=$incremental_directory/site
    run_step scripts/build-site "$MEDLADDER_SITE" --incremental
    run_step cargo_incremental build --release --workspace --bin medladder --bin medladder-engine
    MEDLADDER_BIN_DIR=$incremental_directory/release test_browser "${@:2}"
    ;;
*) fail "Unknown stage $1: expected format, clippy, rust or browser." ;;
esac
say "== [$SECONDS s] Passed."
