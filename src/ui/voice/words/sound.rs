//! How alike two spellings sound, in English.

use std::ops::RangeInclusive;

use super::parts;

const DIGITS: [&str; 10] =
    ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
/// Letters and their sounds, of which the first that fits counts. `S`, `C` and `T` start "ship",
/// "chip" and "thin", and `$` is the end of a word.
#[rustfmt::skip]
const SPELLINGS: [(&str, &str); 29] = [
    ("tion", "Sen"), ("sion", "Sen"), ("ture", "Cer"), ("tch", "C"), ("sch", "sk"), ("ch", "C"),
    ("sh", "S"), ("th", "T"), ("ph", "f"), ("igh", "i"), ("gh", ""), ("wh", "w"), ("wr", "r"),
    ("kn", "n"), ("dg", "j"), ("qu", "kw"), ("ce$", "s"), ("ce", "se"), ("ci", "si"), ("cy", "si"),
    ("c", "k"), ("q", "k"), ("x", "ks"), ("y", "i"), ("z", "s"), ("ow", "o"), ("aw", "o"),
    ("au", "o"), ("ew", "u"),
];
/// Consonants that an engine takes for each other.
const ALIKE: [&[u8]; 8] = [b"bp", b"dt", b"gk", b"fvT", b"s", b"SCj", b"mn", b"lr"];
const STOPS: &[u8] = b"bpdtgkT";

/// Distances are in tenths of what it takes to hear one consonant as any other.
const FAR: u32 = 10;
const NEAR: u32 = 4;
const MAX_DISTANCE: u32 = 3 * FAR;

#[derive(Debug)]
pub struct Sound {
    /// In lower case, with digits as words and nothing between the words.
    pub letters: String,
    /// A run of vowels is one, since spelling says little about them.
    phones: Vec<u8>,
    /// How much there is to hear: the distance from silence.
    pub weight: u32,
    /// A byte for each kind of consonant, with a bit for each of that kind. It rules most names
    /// out at a glance.
    tally: u64,
}

impl Sound {
    pub fn of(text: &str) -> Self {
        let (mut letters, mut phones) = (String::new(), Vec::new());
        for part in parts(text) {
            let start = letters.len();
            for c in part.chars() {
                match c.to_digit(10) {
                    Some(digit) => letters.push_str(DIGITS[digit as usize]),
                    None => letters.extend(c.to_lowercase()),
                }
            }
            pronounce(&letters[start..], &mut phones);
        }
        phones.dedup_by(|next, last| next == last || (is_vowel(*next) && is_vowel(*last)));
        let mut tally = [0_u8; ALIKE.len()];
        for kind in phones.iter().filter_map(|phone| kind(*phone)) {
            tally[kind] = (tally[kind] << 1) | 1;
        }
        let tally = u64::from_le_bytes(tally);
        Self { weight: phones.iter().map(|it| loss(*it)).sum(), letters, phones, tally }
    }

    /// The weights of all that this can be a mishearing of.
    pub fn reach(&self) -> RangeInclusive<u32> {
        self.weight.saturating_sub(2 * FAR)..=self.weight + 2 * FAR
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.phones == other.phones
    }

    /// `None` if `heard` cannot be this misheard, and 0 only if it has the same letters.
    pub fn distance(&self, heard: &Self) -> Option<u32> {
        if self.letters == heard.letters {
            return Some(0);
        }
        // A longer name can lose more of its consonants.
        if (self.tally ^ heard.tally).count_ones() > (1 + heard.weight / (4 * FAR)).min(4) {
            return None;
        }
        let most = (self.weight / 3).min(MAX_DISTANCE);
        let mut row = vec![0];
        heard.phones.iter().for_each(|phone| row.push(row[row.len() - 1] + loss(*phone)));
        for &said in &self.phones {
            let mut diagonal = row[0];
            row[0] += loss(said);
            for (at, &got) in heard.phones.iter().enumerate() {
                let changed = diagonal + change(said, got);
                diagonal = row[at + 1];
                row[at + 1] = changed.min(diagonal + loss(said)).min(row[at] + loss(got));
            }
            if row.iter().all(|it| *it > most) {
                return None;
            }
        }
        row.pop().filter(|it| *it <= most).map(|it| it.max(1))
    }
}

fn pronounce(word: &str, phones: &mut Vec<u8>) {
    let (word, start) = (format!("{word}$"), phones.len());
    let mut rest = word.as_bytes();
    while let [first, after @ ..] = rest {
        let has_vowel = |phones: &[u8]| phones[start..].iter().any(|it| is_vowel(*it));
        let mut spellings = SPELLINGS.iter().filter(|it| it.0.as_bytes()[0] == *first);
        match spellings.find(|(letters, _)| rest.starts_with(letters.as_bytes())) {
            Some((letters, sound)) => {
                phones.extend(sound.bytes());
                rest = &rest[letters.len()..];
            }
            None if *first == b'$' || (rest == b"e$" && has_vowel(phones)) => break,
            None if matches!(rest, b"es$" | b"ed$") && has_vowel(phones) => rest = after,
            None => {
                phones.push(*first);
                rest = after;
            }
        }
    }
}

fn is_vowel(phone: u8) -> bool {
    matches!(phone, b'a' | b'e' | b'i' | b'o' | b'u')
}

fn kind(phone: u8) -> Option<usize> {
    ALIKE.iter().position(|kind| kind.contains(&phone))
}

/// What it takes to miss a sound, or to hear one that was not made.
fn loss(phone: u8) -> u32 {
    if is_vowel(phone) || matches!(phone, b'h' | b'w') { NEAR } else { 2 * NEAR }
}

fn change(said: u8, got: u8) -> u32 {
    match (is_vowel(said), is_vowel(got)) {
        _ if said == got => 0,
        (true, true) => NEAR / 2,
        (false, false) if kind(said).is_some_and(|it| ALIKE[it].contains(&got)) => NEAR,
        (false, false) if STOPS.contains(&said) && STOPS.contains(&got) => (NEAR + FAR) / 2,
        _ => FAR,
    }
}
