//! How alike two spellings sound.

const DIGITS: [&str; 10] =
    ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
/// Consonants that an engine takes for each other.
const ALIKE: [&str; 9] = ["bp", "dt", "cgkq", "fv", "sxz", "j", "l", "mn", "r"];
/// With fewer letters, too much sounds alike.
const MIN_LETTERS: usize = 7;
/// From this many consonants on, two of them may be misheard.
const LONG: usize = 9;

#[derive(Debug)]
pub struct Sound {
    /// In lower case, with digits as words and nothing between the words.
    pub letters: String,
    /// One for each run of consonants of a kind.
    consonants: Vec<u8>,
    /// A bit for each of the letters, to rule most names out quickly.
    alphabet: u32,
}

impl Sound {
    pub fn of(text: &str) -> Self {
        let mut letters = String::new();
        for c in text.chars().filter(|c| c.is_alphanumeric()) {
            match c.to_digit(10) {
                Some(digit) => letters.push_str(DIGITS[digit as usize]),
                None => letters.extend(c.to_lowercase()),
            }
        }
        let plain = letters.replace("ph", "f").replace("ce", "se").replace("ci", "si");
        let mut kinds: Vec<_> =
            plain.chars().map(|c| ALIKE.iter().position(|kind| kind.contains(c))).collect();
        kinds.dedup();
        let consonants = kinds.into_iter().flatten().map(|kind| kind as u8).collect();
        let alphabet = letters.chars().fold(0, |bits, c| bits | 1 << (c as u32 % 32));
        Self { letters, consonants, alphabet }
    }

    /// How many letters are wrong, if `heard` can be this misheard.
    pub fn distance(&self, heard: &Self) -> Option<usize> {
        let length = self.letters.len();
        let most = length * 3 / 10;
        if (self.alphabet ^ heard.alphabet).count_ones() as usize > (2 * most).min(6)
            || length.abs_diff(heard.letters.len()) > most
        {
            return None;
        }
        if self.letters == heard.letters {
            return Some(0);
        }
        let slips = if self.consonants.len() >= LONG { 2 } else { 1 };
        if length < MIN_LETTERS || self.consonants.len().abs_diff(heard.consonants.len()) > slips {
            return None;
        }
        let slipped = strsim::generic_levenshtein(&self.consonants, &heard.consonants);
        let wrong =
            (slipped <= slips).then(|| strsim::levenshtein(&self.letters, &heard.letters))?;
        (wrong + slipped <= most + 1 && wrong <= most).then_some(wrong)
    }
}
