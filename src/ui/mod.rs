//! The front ends' own state, each part beside its view. A part hands its parent a typed outcome
//! and never touches the agent.

pub mod approval;
pub mod composer;
pub mod context;
pub mod external;
pub mod footer;
pub mod headless;
pub mod keymap;
pub mod overlay;
mod screen;
pub mod status;
pub mod transcript;

pub use screen::{Look, Screen};
