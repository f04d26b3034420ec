//! The user's screen, mouse and keyboard. Everything here blocks.

#[cfg(target_os = "linux")]
mod keyboard;
#[cfg(target_os = "linux")]
mod x11;

#[cfg(not(target_os = "linux"))]
pub use self::elsewhere::{perform, screenshot};
#[cfg(target_os = "linux")]
pub use self::x11::{perform, screenshot};

pub type Failure = Box<dyn std::error::Error>;

#[cfg(not(target_os = "linux"))]
mod elsewhere {
    use super::Failure;
    use crate::domain::Image;
    use crate::domain::desktop::Step;

    const UNSUPPORTED: &str = "this needs X11 on Linux";

    pub fn screenshot(_: &str) -> Result<Image, Failure> {
        Err(UNSUPPORTED.into())
    }

    pub fn perform(_: &str, _: &[Step], _: &dyn Fn() -> bool) -> Result<(), Failure> {
        Err(UNSUPPORTED.into())
    }
}
