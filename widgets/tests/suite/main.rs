//! The widgets, tested through their public interface.

mod samples;
mod text;
mod theme;
