//! Windows: no sandbox, so a command that is to be confined is not run.

use std::collections::BTreeMap;
use std::ffi::OsString;

use super::Wrapper;
use crate::domain::sandbox::Layout;

const REFUSAL: &str = "wych has no sandbox on Windows. For one, run wych in WSL 2.";

#[derive(Debug, Default)]
pub struct Sandbox(());

impl Sandbox {
    pub fn probe(&self) -> Result<String, String> {
        Err(REFUSAL.into())
    }

    pub fn wrap(&self, _: &Layout, _: BTreeMap<OsString, OsString>) -> Result<Wrapper, String> {
        Err(REFUSAL.into())
    }
}

pub fn run_helper() -> Option<u8> {
    None
}
