# shellcheck shell=bash
# Finds or fetches what a build needs, and builds. Downloads go into $MEDLADDER_CACHE.
# The sourcing script sets $root to the checkout.

export MEDLADDER_CACHE=${MEDLADDER_CACHE:-${XDG_CACHE_HOME:-${HOME-}/.cache}/medladder}
CARGO_TARGET_DIR=$(realpath --canonicalize-missing "${CARGO_TARGET_DIR:-${root:?}/target}")
export CARGO_TARGET_DIR

wasm_target=wasm32-unknown-unknown
oldest_rust=1.100
# tch 0.24 binds exactly this libtorch.
torch_version=2.11.0

say() { echo "$*" >&2; }

fail() {
    say "$*"
    exit 1
}

has() { command -v "$1" >/dev/null; }

need() { has "$1" || fail "$2"; }

# install_once DIRECTORY COMMAND...: an install that was interrupted starts afresh.
install_once() {
    [[ -e $1/.complete ]] && return
    rm -rf "$1"
    "${@:2}"
    touch "$1/.complete"
}

# pip_install DIRECTORY PACKAGE...
pip_install() {
    python3 -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 10))' 2>/dev/null ||
        fail "MedLadder needs Python 3.10 or newer with venv: install it, for example with 'apt install python3-venv'."
    say "Installing ${*:2} into $1."
    python3 -m venv "$1"
    "$1/bin/pip" install --quiet "${@:2}"
}

rust_is_recent() {
    has cargo && printf '%s\n' "$oldest_rust" "$(rustc --version | cut -d' ' -f2)" | sort --version-sort --check=quiet
}

rust_has_wasm() { [[ -d $("${RUSTC:-rustc}" --print target-libdir --target "$wasm_target") ]]; }

need_wasm() {
    rust_has_wasm || fail "Rust lacks its WebAssembly target: run 'rustup target add $wasm_target', and try again."
}

use_rust() {
    rust_is_recent || fail "MedLadder needs Rust $oldest_rust or newer: install rustup and run 'rustup update'."
    if ! rust_has_wasm && has rustup; then
        rustup target add "$wasm_target" || :
    fi
    need_wasm
}

use_libtorch() {
    local directory=$MEDLADDER_CACHE/torch-$torch_version
    if [[ -z ${LIBTORCH-} ]]; then
        install_once "$directory" pip_install "$directory" "torch==$torch_version"
        LIBTORCH=$(echo "$directory"/lib/python3*/site-packages/torch)
    fi
    export LIBTORCH
    [[ -x $directory/bin/python ]] && export MEDLADDER_PYTHON=${MEDLADDER_PYTHON:-$directory/bin/python}
    [[ -e $LIBTORCH/lib/libtorch.so ]] || fail "There is no libtorch in $LIBTORCH: point LIBTORCH at version $torch_version, or unset it to have one fetched."
}

# with_setup_lock COMMAND...: two first starts at once must not install into the same directory.
with_setup_lock() {
    mkdir -p "$MEDLADDER_CACHE"
    exec 9>"$MEDLADDER_CACHE/setup.lock"
    flock 9
    "$@"
    exec 9>&-
}

use_toolchain() {
    [[ $(uname -s) == Linux ]] || fail "MedLadder builds on Linux: use a Linux machine, container or WSL."
    need c++ "MedLadder needs a C++ compiler: install one, for example with 'apt install build-essential'."
    with_setup_lock use_rust
    with_setup_lock use_libtorch
}

# build_release [CARGO_TARGET_OPTION...]: builds what ships, and sets $MEDLADDER_BIN_DIR.
build_release() {
    export MEDLADDER_BIN_DIR=$CARGO_TARGET_DIR/release
    export MEDLADDER_EMBED_SITE=$MEDLADDER_BIN_DIR/site
    MEDLADDER_COMMIT=$(git -C "$root" describe --always --dirty --exclude '*' 2>/dev/null || true)
    export MEDLADDER_COMMIT
    [[ -x $MEDLADDER_BIN_DIR/medladder ]] || say "Building MedLadder. The first build takes up to half an hour on two cores."
    (
        cd "$root" || exit
        # With --workspace, dependencies get the same features in every build, and compile once.
        # The libraries compile while the site's single-threaded link leaves a core idle.
        scripts/build-site "$MEDLADDER_EMBED_SITE" --with-libraries
        cargo build --locked --release --workspace --bin medladder --bin medladder-engine "$@"
    )
}
