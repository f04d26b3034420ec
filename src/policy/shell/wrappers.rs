//! Programs that run another command. An option that is not listed might change what runs, or
//! where, so it makes the whole unclear.

use super::variables::is_name;
use super::word::Word;
use crate::policy::sensitive::listed;

struct Wrapper {
    name: &'static str,
    switches: &'static str,
    /// Options that take a value.
    valued: &'static str,
    /// Operands before the command.
    operands: usize,
}

const fn wrapper(name: &'static str, switches: &'static str, valued: &'static str) -> Wrapper {
    Wrapper { name, switches, valued, operands: 0 }
}

const WRAPPERS: &[Wrapper] = &[
    wrapper("builtin", "", ""),
    wrapper("command", "-p", ""),
    wrapper("doas", "-n", "-u"),
    wrapper("env", "", "-u --unset"),
    wrapper("exec", "", ""),
    wrapper("ionice", "-t", "-c -n"),
    wrapper("nice", "", "-n --adjustment"),
    wrapper("nohup", "", ""),
    wrapper("setsid", "-f -w", ""),
    wrapper("stdbuf", "", "-i -o -e"),
    wrapper("sudo", "-n -E -H -S -k", "-u -g --user --group"),
    wrapper("time", "-p -v", "-f"),
    Wrapper {
        operands: 1,
        ..wrapper("timeout", "-v --foreground --preserve-status", "-k -s --kill-after --signal")
    },
    wrapper("xargs", "-0 -r -t --null --no-run-if-empty", "-d -I -L -n -P --max-args --max-procs"),
];

#[derive(PartialEq)]
pub enum Inner {
    Runs {
        assigned: Vec<(String, String)>,
        words: Vec<Word>,
    },
    /// No command follows, so it is a program like any other: `env` alone prints secrets.
    Nothing,
    Unclear,
}

pub fn is_wrapper(name: &str) -> bool {
    WRAPPERS.iter().any(|wrapper| wrapper.name == name)
}

pub fn unwrap(name: &str, args: &[Word]) -> Option<Inner> {
    let wrapper = WRAPPERS.iter().find(|wrapper| wrapper.name == name)?;
    Some(wrapper.inner(args).unwrap_or(Inner::Unclear))
}

impl Wrapper {
    fn inner(&self, args: &[Word]) -> Option<Inner> {
        let (mut args, mut placeholder) = (args.iter().peekable(), None);
        while let Some(arg) = args.next_if(|arg| arg.text.starts_with('-')) {
            let arg = arg.literal()?;
            if arg == "--" {
                break;
            }
            if listed(self.switches, arg) {
                continue;
            }
            let (option, value) = match arg.split_once('=') {
                _ if listed(self.valued, arg) => (arg, args.next()?.literal()?),
                Some(long) if arg.starts_with("--") => long,
                _ => arg.split_at_checked(2)?,
            };
            if !listed(self.valued, option) {
                return None;
            }
            placeholder = (option == "-I").then_some(value).or(placeholder);
        }
        for _ in 0..self.operands {
            args.next()?.literal()?;
        }
        let mut assigned = Vec::new();
        while let Some(arg) =
            args.next_if(|arg| listed("env sudo", self.name) && arg.text.contains('='))
        {
            let (name, value) = arg.literal()?.split_once('=').filter(|(name, _)| is_name(name))?;
            assigned.push((name.into(), value.into()));
        }
        let mut words: Vec<Word> = args.map(|arg| filled(arg, placeholder)).collect();
        if words.is_empty() {
            return Some(Inner::Nothing);
        }
        if self.name == "xargs" {
            words.push(Word { text: "…".into(), dynamic: true, glob: None });
        }
        Some(Inner::Runs { assigned, words })
    }
}

/// The commands of `find`'s `-exec` and its kin, and whether each runs in another directory.
pub fn find_actions(args: &[Word]) -> Vec<(bool, Vec<Word>)> {
    let (mut args, mut actions) = (args.iter(), Vec::new());
    while let Some(action) = args.find(|arg| listed("-exec -execdir -ok -okdir", &arg.text)) {
        let mut words: Vec<Word> = Vec::new();
        for arg in args.by_ref() {
            if arg.text == ";" || (arg.text == "+" && words.last().is_some_and(|w| w.text == "{}"))
            {
                break;
            }
            words.push(filled(arg, Some("{}")));
        }
        actions.push((action.text.ends_with("dir"), words));
    }
    actions
}

fn filled(word: &Word, placeholder: Option<&str>) -> Word {
    let dynamic = word.dynamic || placeholder.is_some_and(|mark| word.text.contains(mark));
    Word { dynamic, ..word.clone() }
}
