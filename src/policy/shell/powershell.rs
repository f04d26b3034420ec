//! Takes PowerShell apart as far as plain words, pipes and `;` go. Anything more is a [`Doubt`],
//! and no command counts as read-only.

use std::mem::take;
use std::path::Path;

use super::{Command, Doubt, Risk, Script, Unknown};
use crate::policy::claim::Access;
use crate::policy::rule::POWERSHELL;
use crate::policy::sensitive::listed;

/// Their arguments are code.
const EVALUATING: &str = "invoke-expression iex invoke-command icm start-process saps start \
    start-job sajb pwsh powershell set-alias sal new-alias nal add-type .";
/// Cmdlets that change files, after the program that does the same.
const CHANGING: [(&str, &str); 5] = [
    ("rm", "remove-item ri del erase rd"),
    ("mv", "move-item mi move rename-item rni ren"),
    ("cp", "copy-item cpi copy"),
    ("tee", "set-content add-content ac out-file new-item ni clear-content clc tee-object"),
    ("mkfs", "format-volume clear-disk initialize-disk"),
];

type Statement = Vec<String>;

/// Adds to `script` all that `text` is seen to run and touch.
pub fn analyse(text: &str, dir: &Path, home: &Path, script: &mut Script) {
    let (statements, mut is_plain) = split(text);
    is_plain &= !statements.iter().any(|words| listed(EVALUATING, &words[0].to_lowercase()));
    let as_bash = |statements: Vec<Statement>| {
        let line = |words: Statement| words.iter().map(|word| quoted(word, home)).collect();
        let (lines, mut seen): (Vec<String>, _) =
            (statements.into_iter().map(line).collect(), Script::default());
        super::analyse(&lines.join("\n"), dir, home, &mut seen);
        seen
    };
    let (meant, written) =
        (as_bash(statements.iter().map(translated).collect()), as_bash(statements));
    let is_risky = meant.commands.iter().any(|command| command.risk == Risk::High);
    script.commands.extend(written.commands.into_iter().map(|command| Command {
        shell: POWERSHELL,
        risk: if matches!(command.risk, Risk::Safe | Risk::Low) {
            Risk::Medium
        } else {
            command.risk
        },
        proposal: command.proposal.clone().filter(|_| !is_risky),
        ..command
    }));
    // These need no rule of their own, and are there for deny rules and the Critical class.
    script.commands.extend(meant.commands.into_iter().map(|command| Command {
        risk: if matches!(command.risk, Risk::Critical(_)) { command.risk } else { Risk::Safe },
        is_wrapper: true,
        ..command
    }));
    script.files.extend(meant.files.into_iter().map(|access| Access { command: None, ..access }));
    script.doubts.extend(written.doubts);
    if !is_plain {
        let what = "uses PowerShell that is not checked";
        let unknowns = [Unknown::Command, Unknown::Path];
        script.doubts.extend(unknowns.map(|unknown| Doubt { unknown, what: what.into() }));
    }
}

/// The statements, and whether they are all that there is to the text.
fn split(text: &str) -> (Vec<Statement>, bool) {
    let (mut statements, mut words, mut word) = (Vec::new(), Vec::new(), String::new());
    let (mut quote, mut is_plain) = (None, !text.contains("--%"));
    for c in text.chars().chain(['\n']) {
        // PowerShell also takes typographic quotes and dashes for the real ones.
        is_plain &= !('\u{2013}'..='\u{201e}').contains(&c)
            && (quote == Some('\'') || !"$`".contains(c))
            && (quote.is_some() || !"(){}[]&<>@#".contains(c));
        match (quote, c) {
            (Some(open), _) if c == open => quote = None,
            (None, '\'' | '"') => quote = Some(c),
            (None, _) if c.is_whitespace() || ";|&(){},".contains(c) => {
                words.extend(Some(take(&mut word)).filter(|word| !word.is_empty()));
                if ";|&(){}\r\n".contains(c) && !words.is_empty() {
                    statements.push(take(&mut words));
                }
            }
            _ => word.push(c),
        }
    }
    (statements, is_plain && quote.is_none())
}

fn translated(words: &Statement) -> Statement {
    let name = words[0].to_lowercase();
    let program = CHANGING.iter().find(|(own, cmdlets)| *own == name || listed(cmdlets, &name));
    let argument = |word: &String| match (word.to_lowercase(), program) {
        (flag, Some(_)) if flag.len() > 1 && "-recurse".starts_with(&flag) => Some("-r".into()),
        (flag, Some(_)) if flag.starts_with('-') && flag.len() > "-rf".len() => None,
        _ => Some(word.replace('\\', "/")),
    };
    let name = program.map_or(words[0].as_str(), |(program, _)| program).to_owned();
    [name].into_iter().chain(words[1..].iter().filter_map(argument)).collect()
}

/// As one word for bash, in which only `*` and the home folder still mean something.
fn quoted(word: &str, home: &Path) -> String {
    let rest = ["~", "$HOME", "$home", "$env:HOME"].iter().find_map(|it| word.strip_prefix(it));
    let word = rest.map_or(word.into(), |rest| format!("{}{rest}", home.display()));
    format!("'{}' ", word.replace('\'', r"'\''").replace('*', "'*'"))
}
