//! What fills the model's window, and how room is made in it: by compaction, or by the user.

mod carry;
mod compact;
mod cut;
mod edit;
mod sent;
pub mod size;
mod stall;
mod summarise;

pub use carry::unlabelled;
pub(super) use compact::Compacting;
pub use edit::Edit;
pub use sent::{blocks as sent_blocks, clip, message as sent};
