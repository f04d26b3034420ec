//! What the wych terminal interface is drawn with. Widgets borrow their input, never see the
//! application's state and do no I/O.

pub mod diff;
pub mod editor;
pub mod highlight;
pub mod list;
pub mod markdown;
pub mod text;
pub mod theme;
