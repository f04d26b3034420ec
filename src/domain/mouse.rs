//! What the left mouse button does. The wheel has a message of its own.

use serde::{Deserialize, Serialize};

/// Cells count from 0 at the top left, and a drag may leave the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mouse {
    pub gesture: Gesture,
    pub column: u16,
    pub row: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Gesture {
    Press,
    Drag,
    Release,
}
