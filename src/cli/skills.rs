//! `wych skills`.

use clap::Subcommand;

use crate::runtime::skills;

#[derive(Debug, Subcommand)]
pub enum SkillsCommand {
    /// Install the skills in a git repository for all your projects, or update them
    Add {
        /// Anything that `git clone` takes
        git_url: String,
        /// Its folder under skills/ in wych's home, in place of the repository's name
        #[arg(long)]
        name: Option<String>,
    },
}

impl SkillsCommand {
    pub fn run(self) -> Result<u8, String> {
        let Self::Add { git_url, name } = self;
        skills::add(&git_url, name.as_deref()).map(|()| 0)
    }
}
