//! Puts real names in the place of their spoken forms.

use std::cmp::Reverse;
use std::ops::Range;

use super::grammar::{self, Cue};
use super::sound::Sound;
use super::{Name, Origin, Vocabulary, is_name, pair};
use crate::domain::voice::Request;

const MAX_SPOKEN_WORDS: usize = 9;
/// What people say for the signs in a name.
const SIGNS: [(&str, char); 4] =
    [("dot", '.'), ("underscore", '_'), ("dash", '-'), ("hyphen", '-')];
const ENDINGS: [&str; 5] = ["s", "es", "d", "ed", "ing"];
/// In choosing between matches that overlap, a wrong letter costs as much as this many right ones.
const WRONG_LETTER: isize = 3;

struct Word {
    range: Range<usize>,
    lower: String,
    /// Whether punctuation, or the start of the text, comes before it.
    starts_clause: bool,
    /// Whether that is more than a comma, which an engine also puts where a speaker hesitates.
    starts_sentence: bool,
}

struct Match<'a> {
    words: Range<usize>,
    spelling: &'a str,
    score: isize,
}

/// `text` with the user's replacements made, and names spelled as they are written.
pub fn spell(text: &str, vocabulary: &Vocabulary, request: &Request) -> String {
    let glossary = request.glossary.iter().map(|it| Name::new(it.trim(), 1, Origin::Glossary));
    let recent = request.recent.iter().map(|it| Name::new(it, 1, Origin::Conversation));
    let own: Vec<_> = glossary.chain(recent).collect();
    let replacements: Vec<_> =
        request.replacements.iter().map(|(heard, wanted)| (Sound::of(heard), wanted)).collect();

    let (words, mut matches) = (words(text), Vec::new());
    for start in 0..words.len() {
        let rest = words[start + 1..].iter().take_while(|word| !word.starts_sentence);
        for length in 1..=(1 + rest.count()).min(MAX_SPOKEN_WORDS) {
            let phrase = Phrase::new(text, &words, start..start + length);
            let replaced = replacements.iter().find(|it| it.0.letters == phrase.whole.letters);
            let found = match replaced {
                Some((_, wanted)) => Some((wanted.as_str(), isize::MAX)),
                None => phrase.best(&own, vocabulary),
            };
            let words = start..start + length;
            matches.extend(found.map(|(spelling, score)| Match { words, spelling, score }));
        }
    }

    matches.sort_by_key(|it| Reverse((it.score, it.words.len())));
    let mut chosen: Vec<Match> = Vec::new();
    for next in matches {
        if chosen
            .iter()
            .all(|it| it.words.end <= next.words.start || next.words.end <= it.words.start)
        {
            chosen.push(next);
        }
    }
    chosen.sort_by_key(|it| Reverse(it.words.start));
    chosen.into_iter().fold(text.to_owned(), |mut text, Match { words: span, spelling, .. }| {
        text.replace_range(words[span.start].range.start..words[span.end - 1].range.end, spelling);
        text
    })
}

fn words(text: &str) -> Vec<Word> {
    let (mut words, mut at): (Vec<Word>, _) = (Vec::new(), 0);
    for piece in text.split_inclusive(char::is_whitespace) {
        let bare = piece.trim_start_matches(|c: char| !c.is_alphanumeric());
        let start = at + piece.len() - bare.len();
        let bare = bare.trim_end_matches(|c: char| !c.is_alphanumeric());
        at += piece.len();
        if !bare.is_empty() {
            let gap = words.last().map_or(".", |last| &text[last.range.end..start]);
            // As in "main .rs".
            let gap = gap.strip_suffix(" .").unwrap_or(gap).trim();
            words.push(Word {
                range: start..start + bare.len(),
                lower: bare.to_lowercase(),
                starts_clause: !gap.is_empty(),
                starts_sentence: !gap.is_empty() && gap != ",",
            });
        }
    }
    words
}

/// Some words in a row that may be a name.
struct Phrase<'a> {
    written: &'a str,
    words: Vec<&'a str>,
    whole: Sound,
    /// Without the words that stand for signs.
    sound: Sound,
    /// The signs that were said, or that the engine wrote.
    signs: Vec<char>,
    /// Whether the speaker or the engine has marked all of it as one name.
    is_marked: bool,
    has_comma: bool,
    cue: Cue,
    is_type: bool,
}

impl<'a> Phrase<'a> {
    fn new(text: &'a str, all: &'a [Word], span: Range<usize>) -> Self {
        let lower = |words: &'a [Word]| words.iter().map(|it| &*it.lower).collect::<Vec<_>>();
        let own = &all[span.clone()];
        let (written, words) =
            (&text[own[0].range.start..own[own.len() - 1].range.end], lower(own));
        let sign = |word: &str| SIGNS.iter().find(|(said, _)| *said == word).map(|(_, it)| *it);
        let inner = words.get(1..words.len() - 1).unwrap_or_default();
        let mut signs: Vec<_> = inner.iter().filter_map(|word| sign(word)).collect();
        let is_said = |(at, word): &(usize, &&str)| {
            *at == 0 || *at == words.len() - 1 || sign(word).is_none()
        };
        let said: String = words.iter().enumerate().filter(is_said).map(|(_, it)| *it).collect();
        signs.extend(written.chars().filter(|c| "._".contains(*c)));

        let clause = all[..=span.start].iter().rposition(|it| it.starts_clause).unwrap_or(0);
        let after = all.get(span.end).filter(|it| !it.starts_clause).map(|it| &*it.lower);
        Self {
            whole: Sound::of(written),
            sound: Sound::of(&said),
            is_marked: !signs.is_empty() || is_name(written) && words.len() == 1,
            has_comma: own[1..].iter().any(|word| word.starts_clause),
            cue: grammar::cue(&lower(&all[clause..span.start]), &words, after),
            is_type: after.is_some_and(grammar::is_type),
            written,
            words,
            signs,
        }
    }

    fn best<'n>(&self, own: &'n [Name], vocabulary: &'n Vocabulary) -> Option<(&'n str, isize)> {
        let may_be_code = self.is_marked || (self.words.len() > 1 && self.cue > Cue::Prose);
        let names = own.iter().chain(vocabulary.names.iter().take_while(|_| may_be_code));
        let in_prose = |two: &[&str]| vocabulary.pairs.get(&pair(two[0], two[1])).copied();
        let prose = self.words.windows(2).map(|two| in_prose(two).unwrap_or(0)).min().unwrap_or(0);
        let found = names.filter_map(|name| Some((name, name.sound.distance(&self.sound)?)));
        let score = |name: &Name, wrong: usize| {
            name.sound.letters.len() as isize - WRONG_LETTER * wrong as isize
        };
        let fitting = found.filter(|(name, wrong)| match name.origin {
            Origin::Glossary => self.fits_glossary(name, *wrong, prose),
            _ => may_be_code && self.fits(name, *wrong, prose),
        });
        let (name, wrong) = fitting.max_by_key(|(name, wrong)| {
            let is_type = name.spelling.starts_with(char::is_uppercase)
                && name.spelling.contains(char::is_lowercase);
            let is_written = name.spelling == self.written;
            (Reverse(*wrong), is_written, self.is_type && is_type, name.origin, name.uses)
        })?;
        Some((&name.spelling, score(name, wrong)))
    }

    /// `prose` is how often the repository has these words as words.
    fn fits(&self, name: &Name, wrong: usize, prose: u32) -> bool {
        let has = |sign| name.spelling.contains(sign);
        if has('.') != self.signs.contains(&'.') || self.written.contains(['/', '\'']) {
            return false;
        }
        if has('.') {
            // `main.ts` is no mishearing of `main.rs`, and `test2.rs` may be yet to write.
            let ending = Sound::of(name.spelling.rsplit('.').next().unwrap_or_default()).letters;
            return wrong == 0 || (self.sound.letters.ends_with(&ending) && !self.is_variant(name));
        }
        if wrong > 0 && (self.is_variant(name) || prose > 0 || self.has_comma) {
            return false;
        }
        let is_likelier = name.origin == Origin::Conversation || name.uses > 2 * prose;
        let is_long = self.words.len() > 2;
        self.is_marked || self.cue == Cue::Named || is_likelier || is_long && prose < name.uses
    }

    fn fits_glossary(&self, name: &Name, wrong: usize, prose: u32) -> bool {
        let is_loose = self.words.len() > 1
            && [self.words[0], self.words[self.words.len() - 1]].into_iter().any(grammar::is_glue);
        let is_same = self.words.len() == name.spelling.split_whitespace().count();
        (wrong == 0 && (is_same || !is_loose))
            || (wrong > 0 && !is_loose && prose == 0 && !self.is_variant(name))
    }

    /// Whether it was heard right, and is another word: a plural, say, or the name and a number.
    fn is_variant(&self, name: &Name) -> bool {
        let (heard, known) = (&self.sound.letters, &name.sound.letters);
        let digits = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "");
        let is_inflected = |long: &str, short: &str| {
            let stem = short.strip_suffix('e').unwrap_or(short);
            [short, stem]
                .iter()
                .any(|it| long.strip_prefix(it).is_some_and(|it| ENDINGS.contains(&it)))
        };
        // The sound of a next word's start can pass for a plural in a long name, but not in a short.
        let first = super::parts(&name.spelling).next().unwrap_or_default().to_lowercase();
        digits(self.written) != digits(&name.spelling)
            || is_inflected(self.words[0], &first)
            || (self.words.len() < 3 && (is_inflected(heard, known) || is_inflected(known, heard)))
    }
}
