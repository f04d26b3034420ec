//! Splits arguments into options and operands, as `getopt_long` does. Lists of options are
//! space-separated.

use super::word::Word;
use crate::policy::sensitive::listed;

#[derive(Default)]
pub struct Options<'a> {
    given: Vec<(String, Option<&'a str>)>,
    /// Words that look like options but were read as values or operands. They would be options
    /// if an earlier one, unknown here, took a value.
    lookalikes: Vec<&'a str>,
    valued: &'a str,
    pub operands: Vec<&'a Word>,
}

impl<'a> Options<'a> {
    /// `valued` lists the options that take a value.
    pub fn parse(args: &'a [Word], valued: &'a str) -> Self {
        let mut options = Self { valued, ..Self::default() };
        let (mut args, mut ended) = (args.iter(), false);
        while let Some(arg) = args.next() {
            let text = arg.text.as_str();
            if ended || !text.starts_with('-') || text == "-" {
                options.lookalikes.push(text);
                options.operands.push(arg);
            } else if text == "--" {
                ended = true;
            } else if options.read(text) {
                let value = args.next().map(|value| value.text.as_str());
                options.lookalikes.extend(value);
                options.given.last_mut().into_iter().for_each(|last| last.1 = value);
            }
        }
        options
    }

    /// Reads one word of options, and returns whether the next word is the last one's value.
    fn read(&mut self, text: &'a str) -> bool {
        if text.starts_with("--") {
            let (name, value) = text.split_once('=').map_or((text, None), |(n, v)| (n, Some(v)));
            self.given.push((name.into(), value));
            return value.is_none() && listed(self.valued, name);
        }
        for (at, letter) in text.char_indices().skip(1) {
            let (name, rest) = (format!("-{letter}"), &text[at + letter.len_utf8()..]);
            let valued = listed(self.valued, &name);
            self.given.push((name, valued.then_some(rest)));
            if valued {
                return rest.is_empty();
            }
        }
        false
    }

    pub fn has(&self, list: &str) -> bool {
        self.values(list).next().is_some()
    }

    /// Whether one of them is given under any reading of the arguments.
    pub fn may_have(&self, list: &str) -> bool {
        let alone = |text: &&str| {
            let mut alone = Options { valued: self.valued, ..Options::default() };
            text.starts_with('-') && *text != "--" && {
                alone.read(text);
                alone.has(list)
            }
        };
        self.has(list) || self.lookalikes.iter().any(alone)
    }

    /// Whether an option is shortened so that the next word may or may not be its value.
    pub fn is_ambiguous(&self) -> bool {
        self.given.iter().any(|(name, value)| value.is_none() && self.shortens(name, self.valued))
    }

    pub fn values(&self, list: &str) -> impl Iterator<Item = &'a str> {
        let named = move |name: &str| listed(list, name) || self.shortens(name, list);
        self.given.iter().filter(move |(name, _)| named(name)).map(|(_, v)| v.unwrap_or_default())
    }

    fn shortens(&self, name: &str, list: &str) -> bool {
        name.starts_with("--")
            && !listed(self.valued, name)
            && list.split(' ').any(|full| full.starts_with(name))
    }
}
