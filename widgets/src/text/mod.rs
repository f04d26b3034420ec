//! Terminal-safe text. Whatever is put into a [`Styled`] line is made printable on the way in, and
//! a [`Row`] can only be made from such a line, so no row holds a control character.

mod measure;
mod row;
mod safe;
mod spot;
mod styled;
mod wrap;

pub(crate) use measure::{grapheme_width, graphemes};
pub use measure::{truncate, truncate_start, width};
pub use row::{Link, Row, copy_rows, paint_rows};
pub use safe::{Controls, printable, visible};
pub use spot::{Spot, locate_rows, row_holding};
pub use styled::{Styled, TAB_WIDTH};
pub(crate) use wrap::row_end;
pub use wrap::{Breaks, Wrap};
