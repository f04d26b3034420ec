//! Has the linker put the functions of a usual run side by side.
//!
//! The kernel maps an executable in runs of many pages, so scattered code costs several times its
//! size in memory. `.ci/order-functions` writes the list. A name that is gone is passed over.
#![allow(clippy::disallowed_methods, clippy::disallowed_macros)]

use std::env;

const SCRIPT: &str = "src/link/order.ld";

fn main() {
    println!("cargo::rerun-if-changed={SCRIPT}");
    let var = |name| env::var(name).unwrap_or_default();
    // A linker of the user's choice, such as mold, may not read scripts.
    let is_usual_linker =
        var("RUSTC_LINKER").is_empty() && !var("CARGO_ENCODED_RUSTFLAGS").contains("link");
    if var("PROFILE") == "release" && var("TARGET") == "x86_64-unknown-linux-gnu" && is_usual_linker
    {
        println!("cargo::rustc-link-arg-bins=-T{}/{SCRIPT}", var("CARGO_MANIFEST_DIR"));
    }
}
