//! The event loop and the executor: runs the reducer's commands and feeds back what came of them.
#![allow(clippy::disallowed_methods, clippy::disallowed_types, clippy::disallowed_macros)]

pub mod model;
