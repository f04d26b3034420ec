//! What the system says of a file without reading it.

/// A file's times move in ticks, so a second change within one tick leaves them as they were.
pub const TICK_MS: i64 = 25;
/// On a file system that keeps only seconds.
pub const COARSE_TICK_MS: i64 = 2000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    Link,
    /// A pipe, socket or device. Windows keeps none among its files.
    #[cfg_attr(windows, expect(dead_code))]
    Other,
}

#[derive(Clone, Copy)]
pub struct Look {
    pub kind: Kind,
    pub mode: u32,
    pub size: u64,
    pub device: u64,
    pub has_other_links: bool,
    /// In milliseconds. Unlike the time of modification, programs do not set it.
    pub changed: i64,
    /// Differs once the file has changed.
    pub stamp: u64,
    pub tick: i64,
}

impl Look {
    /// The stamp, or 0 if the file could change after `now` and keep it.
    pub fn settled_stamp(&self, now: i64) -> u64 {
        if self.changed + self.tick < now { self.stamp } else { 0 }
    }
}
