//! What is made from the command line's own description: completions and the manual page.

use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;
use crate::runtime;

pub fn completions(shell: Shell) -> Result<u8, String> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "wych", &mut script);
    print(&script)
}

pub fn page() -> Result<u8, String> {
    let mut page = Vec::new();
    clap_mangen::Man::new(Cli::command()).render(&mut page).map_err(|error| error.to_string())?;
    print(&page)
}

fn print(text: &[u8]) -> Result<u8, String> {
    runtime::print(String::from_utf8_lossy(text).trim_end()).map(|()| 0)
}
