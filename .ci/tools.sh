# shellcheck shell=bash
# Installs what the checks need, once, outside the checkout. Sourced from the repository's root.

cache=${WYCH_CI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/wych-ci}
export RUFF_CACHE_DIR=$cache/ruff MYPY_CACHE_DIR=$cache/mypy

# Prints a path in the cache that changes whenever one of the files does.
cached() {
    local name=$1
    shift
    echo "$cache/$name-$(cat "$@" | cksum | cut -d ' ' -f 1)"
}

# Fills a folder in the cache by calling INSTALLER FOLDER ARGUMENT..., once for each list of
# arguments, and sets $prefix to it.
install_once() {
    local name=$1 installer=$2
    shift 2
    prefix=$(cached "$name" <(echo "$*"))
    if [[ ! -e $prefix/complete ]]; then
        rm -rf "$prefix"
        "$installer" "$prefix" "$@"
        touch "$prefix/complete"
    fi
}

from_conda() {
    if ! command -v micromamba >/dev/null; then
        echo "Install micromamba first: https://mamba.readthedocs.io" >&2
        return 1
    fi
    micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$@"
}

from_pip() {
    python3 -m venv "$1"
    "$1/bin/pip" install --quiet --disable-pip-version-check "${@:2}"
}

from_npm() {
    mkdir -p "$1"
    npm install --silent --no-audit --no-fund --prefix "$@"
}

# Each of these takes NAME PACKAGE..., puts the packages' programs on the PATH, and sets $prefix.
use_conda() {
    install_once "$1" from_conda "${@:2}"
    PATH=$prefix/bin:$PATH
}

use_pip() {
    install_once "$1" from_pip "${@:2}"
    PATH=$prefix/bin:$PATH
}

use_npm() {
    install_once "$1" from_npm "${@:2}"
    PATH=$prefix/node_modules/.bin:$PATH
}

# Installs those of the Debian packages that are missing, on the system itself.
use_debian() {
    dpkg --status "$@" >/dev/null 2>&1 && return
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600)
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    "${apt[@]}" update
    "${apt[@]}" install --no-install-recommends "$@" >/dev/null
}

# Puts llama.cpp, ShellCheck, tmux and Python with its packages on the PATH.
install_tools() {
    local packages
    use_conda tools llama.cpp shellcheck tmux python=3.12
    mapfile -t packages <.ci/requirements.txt
    use_pip python "${packages[@]}"
}
