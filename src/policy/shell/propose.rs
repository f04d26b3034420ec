//! The rule to offer under "always": a program and its subcommand, never its values.

use super::word::Word;
use super::{danger, variables, wrappers};
use crate::policy::sensitive::listed;

const MAX_PATTERN_BYTES: usize = 80;
/// A longer run of letters and digits is more likely a token than a name.
const MAX_NAME_RUN: usize = 19;

/// Their arguments are code, or a command, so no short rule is narrow.
const RUN_ANYTHING: &str = "eval trap alias find awk gawk mawk sed ssh su watch flock chroot \
    strace script parallel busybox nsenter unshare taskset tmux screen osascript declare typeset \
    local let printf test [ read mapfile readarray export set unset wait hash enable";
/// They run what the next word names.
const INTERPRETERS: &str = "bash sh dash zsh ksh ash fish pwsh source . python pypy node deno bun \
    ruby perl php lua Rscript java tsx ts-node npx bunx uvx -m run exec x dlx";
/// The next word says what they do.
const HAVE_SUBCOMMANDS: &str = "git cargo rustup go npm pnpm yarn pip pipx uv poetry conda bundle \
    gem make just task mvn gradle gradlew dotnet swift mix composer docker podman compose kubectl \
    helm terraform gh pr issue repo aws gcloud az brew apt apt-get dnf systemctl";
/// A risky call to one of these names only files or branches, so it can be a rule as it stands.
const EXACT: &str = "rm git chmod";

pub fn pattern(words: &[Word]) -> Option<String> {
    let name = words.first()?.text.rsplit('/').next()?;
    if runs_anything(name) {
        return None;
    }
    let pattern = if danger::is_high(name, &words[1..]) {
        let plain: Option<Vec<&str>> = words.iter().map(plain).collect();
        plain.filter(|_| listed(EXACT, name))?.join(" ")
    } else {
        prefix(words)?
    };
    (pattern.len() <= MAX_PATTERN_BYTES).then_some(pattern)
}

fn prefix(words: &[Word]) -> Option<String> {
    let (mut taken, mut rest) = (vec![plain(words.first()?)?], words[1..].iter());
    loop {
        // `/usr/bin/python3.12` is `python`.
        let last = taken.last()?.rsplit('/').next()?;
        let stem = last.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        let interprets = listed(INTERPRETERS, last) || listed(INTERPRETERS, stem);
        let is_argument_of_interpreter =
            taken.len() > 1 && listed(INTERPRETERS, taken[taken.len() - 2]);
        if is_argument_of_interpreter && last != "test" && runs_anything(last) {
            return None;
        }
        if !interprets && !listed(HAVE_SUBCOMMANDS, stem) {
            return Some(format!("{} *", taken.join(" ")));
        }
        let Some(next) = rest.next() else { return (!interprets).then(|| taken.join(" ")) };
        let next = plain(next)?;
        taken.push(next);
        if next.starts_with(['-', '+']) && next != "-m" {
            // `make -j4` or `node --version` is fine as it stands, and only so.
            let whole = rest.len() == 0 && (!interprets || next == "--version");
            return whole.then(|| taken.join(" "));
        }
    }
}

/// Puts `NAME=*` before a pattern for each variable that is set.
pub fn with_env(env: &[String], pattern: String) -> Option<String> {
    env.iter().rev().try_fold(pattern, |pattern, setting| {
        let name = setting.split('=').next()?;
        let longer = format!("{name}=* {pattern}");
        (!variables::loads_code(name) && longer.len() <= MAX_PATTERN_BYTES).then_some(longer)
    })
}

/// The word, if it looks like a name rather than a value.
fn plain(word: &Word) -> Option<&str> {
    word.literal().filter(|text| {
        !text.is_empty()
            && !text.contains("://")
            && text.chars().all(|c| c.is_alphanumeric() || "-_./:+~".contains(c))
            && text.split(|c: char| !c.is_alphanumeric()).all(|run| run.len() <= MAX_NAME_RUN)
    })
}

fn runs_anything(name: &str) -> bool {
    listed(RUN_ANYTHING, name) || wrappers::is_wrapper(name)
}
