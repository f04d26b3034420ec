//! Which `git` commands only read. The repository's own configuration is trusted, which is why
//! writes to it are protected.

use std::path::{Path, PathBuf};

use super::Risk;
use super::options::Options;
use super::readers::Reading;
use super::word::Word;
use crate::policy::claim::Use;
use crate::policy::sensitive::listed;

const SHOW_CONTENT: &str = "diff log show blame grep cat-file diff-tree";
const SHOW_NAMES: &str = "status ls-files ls-tree rev-parse rev-list merge-base describe shortlog \
    show-ref check-ignore";
/// Options that write, run a program, or read beyond tracked files.
const UNSAFE_OPTIONS: &str = "--output --ext-diff --textconv --filters --no-index --untracked \
    --no-exclude-standard --open-files-in-pager -O --contents --show-signature --help \
    --ignore-revs-file --exclude-from -X --file --pathspec-from-file --resolve-git-dir";
/// The same, for letters that are harmless in other subcommands.
const UNSAFE_IN: [(&str, &str); 3] = [("grep", "-f"), ("blame", "-S"), ("status", "-v --verbose")];
/// Subcommands that only list, as long as they get none but these words.
const LISTINGS: [(&str, &str); 6] = [
    ("branch", "-a -r -v -vv -av -avv --all --remotes --list --show-current --merged --no-merged"),
    ("tag", "-l --list -n"),
    ("remote", "-v --verbose"),
    ("reflog", "show"),
    ("--version", ""),
    ("version", ""),
];
const HARMLESS_GLOBALS: &str = "--no-pager -P --no-optional-locks";
const VALUED_GLOBALS: &str = "-C -c --git-dir --work-tree --namespace --config-env";

/// The arguments from the subcommand on.
pub fn subcommand(mut args: &[Word]) -> &[Word] {
    while let [option, rest @ ..] = args
        && option.text.starts_with('-')
        && option.text != "--version"
    {
        args = rest.get(usize::from(listed(VALUED_GLOBALS, &option.text))..).unwrap_or_default();
    }
    args
}

pub fn read(args: &[Word]) -> Option<Reading> {
    let (name, rest) = subcommand(args).split_first()?;
    let name = name.literal()?;
    let mut globals = args[..args.len() - rest.len() - 1].iter();
    let mut dir = PathBuf::new();
    while let Some(option) = globals.next() {
        match option.literal()? {
            "-C" => dir.push(globals.next()?.literal()?),
            option if listed(HARMLESS_GLOBALS, option) => {}
            _ => return None,
        }
    }
    let at = |path: &str| Word::plain(&dir.join(path).to_string_lossy());
    let lists = |(subcommand, words): &(&str, &str)| {
        *subcommand == name
            && rest.iter().all(|arg| !arg.text.is_empty() && listed(words, &arg.text))
    };
    if LISTINGS.iter().any(lists)
        || (listed("stash worktree", name) && matches!(rest, [only] if only.text == "list"))
    {
        return Some(Reading { risk: Risk::Safe, files: vec![(at(""), Use::List)] });
    }
    let (whole, each) = match name {
        _ if listed(SHOW_CONTENT, name) => (Use::History, Use::Read),
        _ if listed(SHOW_NAMES, name) => (Use::List, Use::List),
        _ => return None,
    };
    let options = Options::parse(rest, "");
    let mut files = vec![(at(""), whole)];
    for operand in options.operands.iter().filter_map(|operand| operand.literal()) {
        // `HEAD:.env` names a file too.
        let in_revision = operand.rsplit_once(':').map(|(_, path)| path);
        files.extend([operand].into_iter().chain(in_revision).map(|path| (at(path), each)));
    }
    // So does `-L1,9:.env`.
    let ranges = rest.iter().filter(|arg| arg.text.starts_with("-L"));
    files.extend(ranges.filter_map(|arg| Some((at(arg.text.rsplit_once(':')?.1), each))));
    let unsafe_here =
        |(subcommand, list): &(&str, &str)| *subcommand == name && options.may_have(list);
    let risk = if options.may_have(UNSAFE_OPTIONS) || UNSAFE_IN.iter().any(unsafe_here) {
        Risk::Medium
    } else if rest.iter().any(|arg| arg.literal().is_none())
        || (name == "diff" && may_be_two_folders(&options.operands))
    {
        Risk::Low
    } else {
        Risk::Safe
    };
    Some(Reading { risk, files })
}

/// Outside a repository, `git diff a b` prints every file in two folders, secrets included.
fn may_be_two_folders(operands: &[&Word]) -> bool {
    let may_be_folder = |operand: &&Word| {
        !operand.text.starts_with("HEAD") && Path::new(&operand.text).extension().is_none()
    };
    operands.len() == 2 && operands.iter().all(may_be_folder)
}

/// Whether the command can throw away work that is not committed or pushed.
pub fn destroys(args: &[Word]) -> bool {
    let Some((name, rest)) = subcommand(args).split_first() else { return false };
    let options = Options::parse(rest, "");
    let has_operand = |test: fn(&str) -> bool| options.operands.iter().any(|arg| test(&arg.text));
    match name.text.as_str() {
        "clean" | "restore" | "filter-branch" => true,
        "reset" => options.has("--hard"),
        "checkout" => options.has("-f --force") || rest.iter().any(|arg| listed(". --", &arg.text)),
        "branch" => options.has("-D"),
        "stash" => has_operand(|action| listed("drop clear", action)),
        "push" => {
            options.has("-f --force --force-with-lease -d --delete --mirror")
                || has_operand(|refspec| refspec.starts_with(['+', ':']))
        }
        _ => false,
    }
}
