# shellcheck shell=bash
# Gives the installed Rust the standard library of other systems, without rustup.
source .ci/tools.sh

# Takes FOLDER VERSION TARGET, and makes the folder a sysroot.
from_rust_source() {
    local sysroot=$1 version=$2 target=$3 prefix
    use_conda rust-src "rust-src=$version" --no-deps
    cargo init --quiet --lib --vcs none "$sysroot/empty"
    RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$prefix/lib/rustlib/src/rust/library \
        RUSTFLAGS=-Zforce-unstable-if-unmarked \
        cargo build --quiet -Zbuild-std=std,test --target "$target" --config profile.dev.debug=false \
        --config profile.dev.debug-assertions=false \
        --manifest-path "$sysroot/empty/Cargo.toml" --target-dir "$sysroot/empty/target"
    mkdir -p "$sysroot/lib/rustlib/$target/lib"
    mv "$sysroot/empty/target/$target"/debug/deps/*.{rlib,rmeta} "$sysroot/lib/rustlib/$target/lib"
    rm -r "$sysroot/empty"
}

# Lets cargo build for each TARGET.
use_std() {
    local target name version
    version=$(rustc --version | cut -d ' ' -f 2)
    for target; do
        case $target in
        *-msvc) use_conda std "rust-std-$target=$version" --no-deps ;;
        *) install_once std from_rust_source "$version" "$target" ;;
        esac
        name=${target^^}
        export "CARGO_TARGET_${name//-/_}_RUSTFLAGS=--sysroot=$prefix"
    done
}
