//! The whole program as one state, one reducer and one view.

mod agents;
mod asides;
mod boot;
mod cold;
mod draft;
mod headless;
mod instructions;
mod library;
mod mcp;
mod msg;
mod personal;
mod plain;
mod remote;
pub mod replay;
mod sessions;
mod shell;
mod state;
mod transcript;
mod tui;
mod update;
mod view;
mod vim;
mod voice;

pub use boot::{Boot, Config, FrontEnd, init};
pub use draft::MAX_PASTE_BYTES;
pub use msg::{Msg, Scrolls, Signal};
pub use state::{Front, State};
pub use update::update;
pub use view::{Drawn, Frame, RenderCache, print, view};
