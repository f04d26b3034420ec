//! One command, from its words: what it is, what it touches, and what it runs in turn.

use super::dirs::Dirs;
use super::parse::TOO_LARGE;
use super::readers::{self, Reading};
use super::walk::{MAX_EXPORTS, Walker};
use super::word::Word;
use super::wrappers::{self, Inner};
use super::{Command, Risk, Unknown, danger, git, propose, variables};
use crate::domain::platform;
use crate::policy::claim::Use;
use crate::policy::rule::BASH;
use crate::policy::sensitive::listed;

const SHELLS: &str = "bash sh dash zsh ksh ash";
const UNKNOWN_PROGRAM: &str = "runs code that is only known when it runs";

impl Walker<'_> {
    /// Runs `words` with variables set for them alone.
    pub fn invoke_with(&mut self, assigned: &[(String, String)], words: &[Word]) {
        let first = self.script.commands.len();
        self.nested(|walker| walker.invoke(words));
        if assigned.len() > MAX_EXPORTS {
            return self.doubt(Unknown::Effect, TOO_LARGE);
        }
        for (name, value) in assigned {
            if variables::steers_shell(name) {
                self.assign(name, value);
            } else if !variables::is_harmless_to_set(name) {
                let commands = self.script.commands[first..].iter_mut();
                commands.for_each(|command| command.env.push(variables::setting(name, value)));
            }
        }
    }

    pub fn refuse(&mut self, text: &str, harm: &'static str) {
        self.record(&[Word::plain(text)], Risk::Critical(harm));
    }

    fn invoke(&mut self, words: &[Word]) {
        let Some((program, args)) = words.split_first() else { return };
        let Some(path) = program.literal() else {
            return self.doubt(Unknown::Command, UNKNOWN_PROGRAM);
        };
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let name = &*platform::program(path);
        let index = self.record(words, Risk::Medium);
        if name == path && self.builtin(index, name, args) {
            return;
        }
        if listed(SHELLS, name) {
            self.shell(index, name, args);
        } else if let Some(inner) = wrappers::unwrap(name, args) {
            self.wrapper(index, name, inner);
        } else {
            self.program_call(index, name, args);
        }
        // `./ls` may be anything.
        let command = &mut self.script.commands[index];
        if name != path && !listed("/bin /usr/bin", folder) && command.risk == Risk::Safe {
            command.risk = Risk::Medium;
        }
    }

    fn record(&mut self, words: &[Word], risk: Risk) -> usize {
        let name = &*platform::program(&words[0].text);
        let spell = |show: fn(&Word) -> &str| {
            [name].into_iter().chain(words[1..].iter().map(show)).collect::<Vec<_>>().join(" ")
        };
        let open = words.iter().any(|word| word.literal().is_none());
        self.script.commands.push(Command {
            shell: BASH,
            text: join(words),
            aliases: (name != words[0].text)
                .then(|| spell(|word| &word.text))
                .into_iter()
                .collect(),
            outline: open.then(|| spell(|word| word.literal().unwrap_or("*"))),
            env: Vec::new(),
            risk,
            is_wrapper: false,
            proposal: propose::pattern(words),
        });
        self.script.commands.len() - 1
    }

    /// Marks a command as needing no rule of its own.
    fn pass(&mut self, index: usize) {
        let command = &mut self.script.commands[index];
        (command.risk, command.is_wrapper) = (Risk::Safe, true);
    }

    /// Passes a wrapper, unless no inner command is left to answer for variables such as
    /// `LD_PRELOAD`, which act on the wrapper too.
    fn pass_for_inner(&mut self, index: usize) {
        if self.script.commands[index + 1..].iter().any(|inner| !inner.is_wrapper) {
            self.pass(index);
        }
    }

    /// Returns whether this is a builtin that acts on the shell, in a form that is understood.
    fn builtin(&mut self, index: usize, name: &str, args: &[Word]) -> bool {
        let literals: Option<Vec<&str>> = args.iter().map(Word::literal).collect();
        // An expansion may split into further assignments, so one must be covered by a rule.
        let sets = |word: &Word| {
            let name = word.text.split('=').next().unwrap_or_default();
            variables::is_name(name) && !(word.dynamic && variables::is_harmless_to_set(name))
        };
        let is_option = |arg: &&str| {
            *arg == "pipefail" || arg.strip_prefix(['-', '+']).is_some_and(is_strictness)
        };
        match (name, literals.as_deref()) {
            ("cd" | "pushd" | "popd", _) => self.change_dir(name, args),
            ("eval", Some(code)) => self.source(&code.join(" ")),
            ("trap", Some([code, _, ..])) if !code.starts_with('-') => {
                self.doubt(Unknown::Effect, "sets a trap");
                self.subshell(|walker| walker.source(code));
            }
            ("eval" | "trap" | "alias", _) => self.doubt(Unknown::Command, UNKNOWN_PROGRAM),
            ("set", Some(options @ [.., last]))
                if options.iter().all(is_option) && !last.ends_with('o') => {}
            ("export", _) if !args.is_empty() && args.iter().all(sets) => {
                for (name, value) in args.iter().filter_map(|arg| arg.text.split_once('=')) {
                    self.assign(name, value);
                }
            }
            ("read", Some(names)) if names.iter().all(|n| *n == "-r" || variables::is_name(n)) => {
                names.iter().filter(|name| **name != "-r").for_each(|name| self.assign(name, "*"));
            }
            ("command", Some(["-v" | "-V", ..])) => {}
            _ => return false,
        }
        self.pass(index);
        true
    }

    fn change_dir(&mut self, name: &str, args: &[Word]) {
        let home = Word::plain(&self.home.to_string_lossy());
        let target = match args {
            [] if name == "cd" => Some(&home),
            [target] if name != "popd" && !target.text.starts_with(['-', '+']) => Some(target),
            [dashes, target] if name == "cd" && dashes.text == "--" && target.text != "-" => {
                Some(target)
            }
            _ => None,
        };
        self.dirs = target.map_or(Dirs::UNKNOWN, |target| self.dirs.enter(target));
        if !self.touch(&Word::plain(""), Use::List, None) {
            self.doubt(Unknown::Path, "moves to a folder that is only known when it runs");
        }
    }

    fn shell(&mut self, index: usize, name: &str, args: &[Word]) {
        let (mut rest, mut inline, mut plain) = (args.iter().peekable(), false, true);
        while let Some(option) = rest.next_if(|arg| arg.text.starts_with(['-', '+'])) {
            let letters = option.literal().map_or("-", |text| &text[1..]);
            if !letters.starts_with('-') {
                inline |= letters.contains('c');
                for _ in letters.matches(['o', 'O']) {
                    plain &= rest.next().is_some_and(|setting| setting.text == "pipefail");
                }
            }
            plain &= is_strictness(&letters.replace(['c', 'l'], "e"));
        }
        match rest.next().and_then(Word::literal) {
            Some(code) if inline => {
                self.subshell(|walker| walker.source(code));
                // Other shells read the same text differently.
                if name == "bash" && plain {
                    self.pass_for_inner(index);
                }
            }
            Some(_) if plain => self.program_call(index, name, args),
            _ => self.doubt(Unknown::Command, UNKNOWN_PROGRAM),
        }
    }

    fn wrapper(&mut self, index: usize, name: &str, inner: Inner) {
        let Inner::Runs { assigned, words } = inner else {
            if inner == Inner::Unclear {
                self.doubt(Unknown::Command, UNKNOWN_PROGRAM);
            }
            return;
        };
        let first_file = self.script.files.len();
        if listed("command builtin", name) {
            self.invoke_with(&assigned, &words);
            return self.pass(index);
        }
        self.subshell(|walker| walker.invoke_with(&assigned, &words));
        if !listed("sudo doas", name) {
            return self.pass_for_inner(index);
        }
        // The rule for `sudo x` answers for `x` too. Deny rules still see it.
        self.script.commands[index].risk = Risk::High;
        for inner in index + 1..self.script.commands.len() {
            if !matches!(self.script.commands[inner].risk, Risk::Critical(_)) {
                self.pass(inner);
            }
        }
        for access in &mut self.script.files[first_file..] {
            access.command = access.command.and(Some(index));
        }
    }

    fn program_call(&mut self, index: usize, name: &str, args: &[Word]) {
        let reading = match name {
            "git" => {
                self.script.commands[index]
                    .aliases
                    .push(format!("git {}", join(git::subcommand(args))));
                git::read(args)
            }
            _ => readers::read(name, args),
        };
        let Reading { mut risk, mut files } = reading.unwrap_or_else(|| Reading {
            risk: Risk::Medium,
            files: args.iter().filter_map(mention).collect(),
        });
        files.extend(danger::altered(name, args).into_iter().map(|word| (word, Use::Alter)));
        for (word, usage) in files {
            if word.literal().is_some_and(|path| path == "-" || danger::is_stream(path)) {
                continue;
            }
            let told = self.touch(&word, usage, Some(index));
            if !told && !matches!(usage, Use::List | Use::Mention) {
                self.doubt(Unknown::Operand, "uses a file that is only known when it runs");
            }
            // A glob may match a symlink that leads anywhere.
            if risk == Risk::Safe && (!told || (word.glob.is_some() && usage != Use::List)) {
                risk = Risk::Low;
            }
        }
        self.script.commands[index].risk =
            danger::risk(name, args, &self.dirs, self.home).unwrap_or(risk);
        if name == "find" {
            for (elsewhere, words) in wrappers::find_actions(args) {
                self.subshell(|walker| {
                    if elsewhere {
                        walker.dirs = Dirs::UNKNOWN;
                    }
                    walker.invoke_with(&[], &words);
                });
            }
        }
    }
}

/// Whether these `set` letters only make a shell stricter or louder.
fn is_strictness(letters: &str) -> bool {
    !letters.is_empty() && letters.chars().all(|c| "euxo".contains(c))
}

/// The part of an argument that looks like a path, as in `--env-file=.env` or `@key.pem`.
fn mention(arg: &Word) -> Option<(Word, Use)> {
    let path = arg.literal()?.rsplit(['=', '@']).next()?;
    let plausible = path.contains(['/', '.']) && !path.contains(char::is_whitespace);
    (plausible && !path.contains("://")).then(|| (Word::plain(path), Use::Mention))
}

fn join(words: &[Word]) -> String {
    words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
}
