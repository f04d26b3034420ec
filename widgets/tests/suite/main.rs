//! The widgets, tested through their public interface.

mod diff;
mod editor;
mod highlight;
mod markdown;
mod samples;
mod text;
mod theme;
