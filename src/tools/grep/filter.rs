//! The `glob` argument: patterns that pick files, and with a leading `!`, leave them out.

use std::path::Path;

use globset::GlobSet;

use crate::tools::search::{anchor, compile};

pub struct Filter {
    only: GlobSet,
    except: GlobSet,
}

impl Filter {
    /// Patterns are separated by spaces, or by commas outside braces.
    pub fn parse(globs: &str) -> Result<Self, String> {
        let (mut only, mut except) = (Vec::new(), Vec::new());
        let mut depth = 0;
        let separates = |c: char| {
            depth += i32::from(c == '{') - i32::from(c == '}');
            depth == 0 && (c == ',' || c.is_whitespace())
        };
        for glob in globs.split(separates).filter(|glob| !glob.is_empty()) {
            match glob.strip_prefix('!') {
                None => only.push(anchor(glob)),
                Some(glob) => {
                    // Leaving out a folder leaves out what is in it.
                    let glob = anchor(glob.trim_end_matches('/'));
                    except.extend([format!("{glob}/**"), glob]);
                }
            }
        }
        Ok(Self { only: compile("glob", &only)?, except: compile("glob", &except)? })
    }

    /// A model may have written its pattern from any of `bases`, or in full.
    pub fn admits(&self, path: &Path, bases: [&Path; 2]) -> bool {
        let relative = || bases.into_iter().filter_map(|base| path.strip_prefix(base).ok());
        let picked =
            self.only.is_empty() || relative().chain([path]).any(|p| self.only.is_match(p));
        picked && (self.except.is_empty() || !relative().any(|path| self.except.is_match(path)))
    }
}
