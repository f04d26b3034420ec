//! Puts real names in the place of their spoken forms.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use super::grammar::{self, Place};
use super::phrase::{Phrase, words};
use super::sound::Sound;
use super::{Name, Origin, Vocabulary};
use crate::domain::voice::Request;

/// In choosing between matches that overlap, a wrong sound costs as much as this many right ones.
const WRONG_SOUND: i64 = 3;
/// How many of the folders above a file may be said with it.
const MAX_FOLDERS: usize = 5;
/// A shorter name of a file ends too many words.
const MIN_STEM: usize = 4;

struct Match {
    range: Range<usize>,
    spelling: String,
    distance: u32,
    rank: i64,
    is_likely: bool,
}

impl Match {
    fn overlaps(&self, other: &Self) -> bool {
        self.range.start < other.range.end && other.range.start < self.range.end
    }
}

/// `text` with the user's replacements made, and names spelled as they are written.
pub fn spell(text: &str, vocabulary: &Vocabulary, request: &Request) -> String {
    let glossary = request.glossary.iter().map(|it| Name::new(it.trim(), 1, Origin::Glossary));
    let recent = request.recent.iter().map(|it| Name::new(it, 1, Origin::Conversation));
    let own: Vec<_> = glossary.chain(recent).collect();
    let replacements: Vec<_> =
        request.replacements.iter().map(|(heard, wanted)| (Sound::of(heard), wanted)).collect();

    let mut text: String =
        text.split_inclusive(' ').map(|it| unglue(it, vocabulary).unwrap_or(it.into())).collect();
    let words = words(&text);
    let phrases = Phrase::all(&text, &words, vocabulary);
    let mut matches = Vec::new();
    for phrase in &phrases {
        let letters = Sound::of(phrase.written).letters;
        matches.extend(match replacements.iter().find(|(heard, _)| heard.letters == letters) {
            Some((_, wanted)) => Some(Match {
                range: phrase.range.clone(),
                spelling: (*wanted).clone(),
                distance: 0,
                rank: i64::MAX,
                is_likely: true,
            }),
            None => best(phrase, own.iter().chain(vocabulary.names_like(&phrase.sound))),
        });
    }
    if phrases.iter().any(Phrase::is_path) {
        let paths = paths(matches.iter().map(|it| &*it.spelling).collect(), vocabulary);
        let phrases = phrases.iter().filter(|it| it.is_path());
        matches.extend(phrases.filter_map(|phrase| best(phrase, paths.iter())));
    }
    for Match { range, spelling, .. } in choose(&matches) {
        text.replace_range(range.clone(), spelling);
    }
    text
}

fn best<'n>(phrase: &Phrase, names: impl Iterator<Item = &'n Name>) -> Option<Match> {
    let near = names.filter_map(|name| Some((name, name.sound.distance(&phrase.sound)?)));
    let allowed = near.filter(|(name, distance)| phrase.allows(name, *distance));
    let judged = allowed.map(|(name, distance)| (name, distance, phrase.is_likely(name, distance)));
    let (name, distance, is_likely) = judged.max_by_key(|(name, distance, is_likely)| {
        let Name { spelling, origin, uses, .. } = name;
        let is_type =
            spelling.starts_with(char::is_uppercase) && spelling.contains(char::is_lowercase);
        let is_cued = phrase.place == Place::Type && is_type;
        let is_public = !spelling.starts_with('_');
        let is_written = spelling == phrase.written;
        (Reverse(*distance), *is_likely, is_written, is_cued, *origin, is_public, *uses)
    })?;
    Some(Match {
        range: phrase.range.clone(),
        spelling: name.spelling.clone(),
        distance,
        rank: i64::from(name.sound.weight) - WRONG_SOUND * i64::from(distance),
        is_likely,
    })
}

/// The best that do not overlap, the last in the text first.
fn choose(matches: &[Match]) -> Vec<&Match> {
    // Words that were judged to be prose do not become the name by taking in a neighbour.
    let is_closest = |it: &Match| {
        let mut rivals = matches.iter().filter(|rival| rival.spelling == it.spelling);
        !rivals.any(|rival| rival.overlaps(it) && rival.distance < it.distance)
    };
    let mut likely: Vec<_> = matches.iter().filter(|it| it.is_likely && is_closest(it)).collect();
    likely.sort_by_key(|it| Reverse((it.rank, it.range.len())));
    let mut chosen: Vec<&Match> = Vec::new();
    for next in likely {
        if !chosen.iter().any(|it| it.overlaps(next)) {
            chosen.push(next);
        }
    }
    chosen.sort_by_key(|it| Reverse(it.range.start));
    chosen
}

/// Each of `files` with one of its folders before it, with two, and so on.
fn paths(files: HashSet<&str>, vocabulary: &Vocabulary) -> Vec<Name> {
    let is_its = |path: &&String| path.rsplit_once('/').is_some_and(|it| files.contains(it.1));
    let tails = vocabulary.paths.iter().filter(is_its).flat_map(|path| {
        let starts = path.rmatch_indices('/').map(|(at, _)| at + 1).chain([0]);
        starts.skip(1).take(MAX_FOLDERS).map(|start| &path[start..])
    });
    BTreeSet::from_iter(tails).into_iter().map(|it| Name::new(it, 1, Origin::Repository)).collect()
}

/// An engine runs the words next to a file's name into it, as in "fixinmain.rs" and "main.rsfirst".
fn unglue(piece: &str, vocabulary: &Vocabulary) -> Option<String> {
    let word = piece.trim_end_matches(|c: char| !c.is_alphanumeric());
    let lower = word.to_ascii_lowercase();
    let (stem, _) = lower.split_once('.').filter(|(it, _)| it.chars().all(char::is_alphabetic))?;
    let files = vocabulary.names.iter().filter(|name| name.spelling.contains('.'));
    let found = files.filter_map(|file| {
        let start =
            lower.find(&file.spelling.to_ascii_lowercase()).filter(|it| *it < stem.len())?;
        Some(start..start + file.spelling.len())
    });
    let Range { start, end } = found.max_by_key(Range::len)?;
    let is_word = |word: &str| grammar::is_glue(word) || vocabulary.has_word(word);
    let (before, after) = (&lower[..start], &lower[end..]);
    // "input.rs" and "main.json" are other files than `put.rs` and `main.js`.
    let is_longer_stem = !before.is_empty() && (is_word(stem) || stem.len() < start + MIN_STEM);
    let is_longer_ending = !after.is_empty() && after.len() < if is_word(after) { 3 } else { 6 };
    if is_longer_stem || is_longer_ending || !after.chars().all(char::is_alphabetic) {
        return None;
    }
    let before = match grammar::preposition_ending(before).filter(|_| !is_word(before)) {
        Some(last) => format!("{} {last}", &word[..start - last.len()]),
        // "In" sounds so before some letters.
        None if before == "im" => format!("{}n", &word[..1]),
        None if matches!(start, 1 | 2) && !grammar::is_glue(before) => return None,
        None => word[..start].into(),
    };
    let apart = [&before, &word[start..end], &word[end..]].join(" ");
    Some(format!("{}{}", apart.trim(), &piece[word.len()..]))
}
