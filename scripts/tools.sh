# shellcheck shell=bash
# Sourced by the other scripts. Each `need_` function installs what is missing, and is quick otherwise.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
TOOLS=${TACIT_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/tacit}
# Debian puts mosquitto here.
PATH=$PATH:/usr/sbin

# Debian packages, by name.
need_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian, so install your system's equivalents of: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# The standard library's source, from which firmware builds `core`. It comes from conda-forge where rustup
# cannot download it.
need_rust_src() {
    [[ -d $(rustc --print sysroot)/lib/rustlib/src/rust/library ]] && return
    local library=$TOOLS/rust-src/lib/rustlib/src/rust/library
    if [[ ! -d $library ]]; then
        rustup component add rust-src >&2 && return
        micromamba create -y -q -p "$TOOLS/rust-src" -c conda-forge --no-deps \
            "rust-src=$(rustc --version | cut -d' ' -f2)" >&2
    fi
    export __CARGO_TESTS_ONLY_SRC_ROOT=$library
}

# The Python peers and linters, as $PYTHON.
need_python() {
    local venv=$TOOLS/venv wanted=$ROOT/scripts/benchmarks/requirements.txt
    export PYTHON=$venv/bin/python PYTHONPATH=$ROOT/scripts/benchmarks
    cmp -s "$wanted" "$venv/requirements.txt" && return
    python3 -c 'import ensurepip' 2>/dev/null || need_packages python3-venv
    python3 -m venv "$venv"
    "$PYTHON" -m pip install -q -r "$wanted" >&2
    cp "$wanted" "$venv/requirements.txt"
}
