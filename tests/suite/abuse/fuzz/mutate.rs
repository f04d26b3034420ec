//! Makes new inputs from good ones.

use std::fs;

use serde_json::{Value, json};

use crate::harness::Rng;

const MAX_BYTES: usize = 16 << 10;
const AWKWARD: [&str; 20] = [
    " ",
    "\n",
    "\r\n",
    "\r",
    "\t",
    "\0",
    "\x1b",
    "\\",
    "\"",
    "'",
    "é",
    "İ",
    "ß",
    "日",
    "e\u{301}",
    "👩‍👩‍👧",
    "\u{feff}",
    "\u{a0}",
    "\u{2028}",
    "\u{9b}",
];
const NUMBERS: [&str; 10] = [
    "0",
    "1",
    "-1",
    "255",
    "65536",
    "4294967296",
    "9223372036854775807",
    "18446744073709551615",
    "99999999999999999999999",
    "1e308",
];

pub struct Corpus {
    pub words: Vec<String>,
    pub samples: Vec<Vec<u8>>,
}

impl Corpus {
    /// Lines of `%%` part the file into its dictionary and its samples. In both, `␣` is a space
    /// and the other pictures of control characters, such as `␛`, are those characters.
    pub fn named(name: &str) -> Self {
        let path =
            format!("{}/tests/suite/abuse/fuzz/corpus/{name}.txt", env!("CARGO_MANIFEST_DIR"));
        let text = fs::read_to_string(path).unwrap();
        let real = |c| match c {
            '␣' => ' ',
            '␀'..='␟' => char::from((u32::from(c) - u32::from('␀')) as u8),
            c => c,
        };
        let real = |text: &str| text.chars().map(real).collect::<String>();
        let mut parts = text.trim_end().split("\n%%\n");
        let words = parts.next().unwrap().split_whitespace().map(real).collect();
        Self { words, samples: parts.map(|it| real(it).into()).collect() }
    }

    pub fn mutant(&self, rng: &mut Rng) -> Vec<u8> {
        let mut input = rng.pick(&self.samples).clone();
        for _ in 0..*rng.pick(&[1, 1, 2, 3, 5, 10]) {
            input = match rng.chance(80).then(|| self.change_json(&input, rng)).flatten() {
                Some(changed) => changed,
                None => self.change_bytes(&input, rng),
            };
            input.truncate(MAX_BYTES);
        }
        input
    }

    fn word(&self, rng: &mut Rng) -> &str {
        match rng.below(10) {
            0..2 => rng.pick::<&str>(&AWKWARD),
            2 => rng.pick::<&str>(&NUMBERS),
            _ => rng.pick::<String>(&self.words),
        }
    }

    fn change_bytes(&self, input: &[u8], rng: &mut Rng) -> Vec<u8> {
        let at = rng.below(input.len() + 1);
        let (head, tail) = input.split_at(at);
        let (span, rest) = tail.split_at(rng.below(tail.len().min(24) + 1));
        let times = *rng.pick(&[2, 3, 10, 40, 130, 3000]);
        match rng.below(16) {
            0 => head.into(),
            1..3 => [head, rest].concat(),
            3 => [head, &[rng.next() as u8], tail.get(1..).unwrap_or_default()].concat(),
            4 => [head, &span.repeat(times), rest].concat(),
            5 => [head, self.word(rng).repeat(times).as_bytes(), tail].concat(),
            // Nesting that is closed again.
            6 => {
                let [open, close] = [(); 2].map(|()| self.word(rng).repeat(times.min(1000)));
                [head, open.as_bytes(), span, close.as_bytes(), rest].concat()
            }
            7..9 => {
                let other = rng.pick(&self.samples);
                [head, &other[rng.below(other.len())..]].concat()
            }
            9..11 => [head, self.word(rng).as_bytes(), rest].concat(),
            _ => [head, self.word(rng).as_bytes(), tail].concat(),
        }
    }

    /// Changes one value in a line of JSON, which so gets past the library to wych's own code.
    fn change_json(&self, input: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
        let mut lines: Vec<_> = str::from_utf8(input).ok()?.lines().map(str::to_owned).collect();
        let at = rng.below(lines.len().max(1));
        let mut json = lines.get(at)?.parse().ok().filter(Value::is_object)?;
        match rng.below(12) {
            0 => _ = lines.remove(at),
            1 => lines.insert(rng.below(lines.len()), json.to_string()),
            _ => {
                self.change_value(&mut json, rng);
                lines[at] = json.to_string();
            }
        }
        Some(lines.join("\n").into())
    }

    fn change_value(&self, value: &mut Value, rng: &mut Rng) {
        let is_deeper = rng.chance(85);
        match value {
            Value::Object(map) if is_deeper && !map.is_empty() => {
                let at = rng.below(map.len());
                self.change_value(map.values_mut().nth(at).unwrap(), rng);
            }
            Value::Array(items) if is_deeper && !items.is_empty() => {
                let at = rng.below(items.len());
                self.change_value(&mut items[at], rng);
            }
            Value::Object(map) if rng.chance(70) => {
                let entry = map.entry(self.word(rng)).or_insert(Value::Null);
                self.change_value(entry, rng);
            }
            Value::String(text) if rng.chance(50) => {
                *text = String::from_utf8_lossy(&self.change_bytes(text.as_bytes(), rng)).into();
            }
            Value::Number(_) if is_deeper => *value = rng.pick(&NUMBERS).parse().unwrap(),
            _ => {
                let (word, old) = (self.word(rng), value.take());
                let number: Value = rng.pick(&NUMBERS).parse().unwrap();
                let others =
                    json!([word, word, "", number, null, true, [], {}, [old, old], { word: old }]);
                *value = rng.pick(others.as_array().unwrap()).clone();
            }
        }
    }
}
