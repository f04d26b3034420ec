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

# Puts llama.cpp, ShellCheck, tmux and Python with its packages on the PATH.
install_tools() {
    local prefix
    prefix=$(cached tools .ci/tools.sh .ci/requirements.txt)
    if [[ ! -e $prefix/complete ]]; then
        if ! command -v micromamba >/dev/null; then
            echo "Install micromamba first: https://mamba.readthedocs.io" >&2
            return 1
        fi
        rm -rf "$prefix"
        micromamba create --yes --quiet --prefix "$prefix" --override-channels \
            --channel conda-forge llama.cpp shellcheck tmux python=3.12 pip
        "$prefix/bin/python" -m pip install --quiet --requirement .ci/requirements.txt
        touch "$prefix/complete"
    fi
    PATH=$prefix/bin:$PATH
}
