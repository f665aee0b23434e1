# shellcheck shell=bash
# Finds or fetches the tools that the checks need, without root. Source toolchain.sh first.

missing_tools=()
linters=$MEDLADDER_CACHE/python-linters-1
transformers_version=5.27.1

# fetch_from_conda NAME PACKAGE: puts its programs on the PATH. Fails without micromamba.
fetch_from_conda() {
    local prefix=$MEDLADDER_CACHE/$1
    if [[ ! -e $prefix/.complete ]]; then
        has micromamba || return
        say "Installing $2 into $prefix."
        rm -rf "$prefix"
        micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$2" >&2 || return
        touch "$prefix/.complete"
    fi
    PATH=$PATH:$prefix/bin
}

use_node() {
    has npm || fetch_from_conda nodejs-26 'nodejs=26' || {
        missing_tools+=("Node.js 26 or newer")
        return
    }
    [[ end2end/node_modules/.package-lock.json -nt end2end/package-lock.json ]] ||
        npm --prefix end2end ci --no-audit --no-fund
}

use_linters() {
    install_once "$linters" pip_install "$linters" ruff==0.17.8 mypy==2.5.0
    has shellcheck || fetch_from_conda shellcheck shellcheck || missing_tools+=("ShellCheck (apt install shellcheck)")
}

use_chromium() {
    [[ -n ${MEDLADDER_CHROMIUM-} ]] || has chromium || has chromium-browser || has google-chrome ||
        (cd end2end && npx playwright install --only-shell chromium) ||
        missing_tools+=("Chromium (apt install chromium, or set MEDLADDER_CHROMIUM)")
}

# Tests that lack one of these report a skip, except in CI, where that is an error.
require_in_ci() { [[ -z ${CI-} ]] || missing_tools+=("$1"); }

use_nginx() {
    PATH=$PATH:/usr/sbin has nginx || require_in_ci "nginx (apt install nginx-light)"
}

# install_transformers DIRECTORY: its Python imports torch from the build's installation.
install_transformers() {
    local site_packages
    python3 -m venv "$1"
    site_packages=$(echo "$1"/lib/python3*/site-packages)
    dirname "$LIBTORCH" >"$site_packages/torch.pth"
    pip_install "$1" "transformers[serving]==$transformers_version" "torch==${torch_version:?}"
}

use_transformers() {
    local directory=$MEDLADDER_CACHE/transformers-$transformers_version
    use_libtorch
    # A libtorch without its Python package would have pip download another.
    [[ -e $LIBTORCH/__init__.py ]] || return 0
    install_once "$directory" install_transformers "$directory"
    export MEDLADDER_TRANSFORMERS=$directory/bin/transformers
}

# Real OpenAI-compatible servers, benchmark files and reference values.
use_fixtures() {
    if [[ -z ${MEDLADDER_LLAMA_SERVER-} ]] && fetch_from_conda llama-server-9222 'llama.cpp=9222=cpu*'; then
        export MEDLADDER_LLAMA_SERVER=$MEDLADDER_CACHE/llama-server-9222/bin/llama-server
    fi
    [[ -n ${MEDLADDER_LLAMA_SERVER-} ]] || require_in_ci "llama.cpp's server (install micromamba, or set MEDLADDER_LLAMA_SERVER)"
    if [[ -z ${MEDLADDER_OLLAMA-} ]] && fetch_from_conda ollama-0.24.0 'ollama=0.24.0=cpu*'; then
        export MEDLADDER_OLLAMA=$MEDLADDER_CACHE/ollama-0.24.0/bin/ollama
    fi
    [[ -n ${MEDLADDER_OLLAMA-} ]] || require_in_ci "Ollama (install micromamba, or set MEDLADDER_OLLAMA)"
    [[ -n ${MEDLADDER_TRANSFORMERS-} ]] || with_setup_lock use_transformers
    [[ -n ${MEDLADDER_TRANSFORMERS-} ]] || require_in_ci "transformers serve (unset LIBTORCH, or set MEDLADDER_TRANSFORMERS)"
    [[ -d ${MEDLADDER_SHARED-}/data ]] || require_in_ci "the benchmark files and reference values (set MEDLADDER_SHARED)"
}

report_missing_tools() {
    ((${#missing_tools[@]} == 0)) || fail "The checks need these, which could not be fetched:$(printf '\n  %s' "${missing_tools[@]}")"
}
