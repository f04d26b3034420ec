//! Words that were meant for wych itself, and would otherwise go to the model as a prompt.

use clap::CommandFactory;

use super::Cli;
use crate::runtime;

/// A shorter name is one slip away from too many ordinary words.
const MIN_GUESSED_CHARS: usize = 6;

/// What comes of `words`, unless they are a prompt.
pub fn catch(words: &[String]) -> Option<Result<u8, String>> {
    let (first, rest) = words.split_first()?;
    let is_lone_word = rest.is_empty() && first.chars().all(char::is_alphabetic);
    if first != "help" && !is_lone_word {
        return None;
    }
    let mut wych = Cli::command();
    wych.build();
    let show = |text: String| Some(runtime::print(text.trim_end()).map(|()| 0));
    let meant = match first.as_str() {
        "help" => {
            let command =
                rest.iter().try_fold(&mut wych, |it, name| it.find_subcommand_mut(name))?;
            return show(command.render_help().to_string());
        }
        "version" => return show(wych.render_version()),
        "login" | "logout" => format!("auth {first}"),
        word => {
            let mut names = wych.get_subcommands().map(clap::Command::get_name);
            let is_near = |name: &&str| strsim::damerau_levenshtein(name, word) <= 1;
            names.find(|name| name.len() >= MIN_GUESSED_CHARS && is_near(name))?.into()
        }
    };
    Some(Err(format!("Did you mean `wych {meant}`? `wych -p {first}` sends it to the model.")))
}
