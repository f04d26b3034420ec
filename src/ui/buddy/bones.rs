//! A companion's looks and stats. They follow from the user's name and are never stored, so
//! editing a file cannot improve them.

use super::species::{SPECIES, Species};

pub const STATS: [&str; 5] = ["DEBUGGING", "PATIENCE", "CHAOS", "WISDOM", "SNARK"];
const EYES: [char; 6] = ['·', 'o', '°', '@', '^', '*'];
/// Each is a name, and the row that is drawn above the head. A common companion has none.
const HATS: [(&str, &str); 7] = [
    ("crown", "\\vvv/"),
    ("top hat", "_[#]_"),
    ("propeller", " -+- "),
    ("halo", " <=> "),
    ("wizard's hat", "_/*\\_"),
    ("beanie", "(=o=)"),
    ("sprout", " \\|/ "),
];
const SHINY_ONE_IN: u32 = 100;

#[derive(Debug, PartialEq)]
pub struct Rarity {
    pub name: &'static str,
    pub stars: usize,
    pub percent: u32,
    /// No stat is lower.
    pub floor: u32,
}

pub const RARITIES: [Rarity; 5] = [
    Rarity { name: "common", stars: 1, percent: 60, floor: 5 },
    Rarity { name: "uncommon", stars: 2, percent: 25, floor: 15 },
    Rarity { name: "rare", stars: 3, percent: 10, floor: 25 },
    Rarity { name: "epic", stars: 4, percent: 4, floor: 35 },
    Rarity { name: "legendary", stars: 5, percent: 1, floor: 50 },
];

#[derive(Debug, PartialEq)]
pub struct Bones {
    pub rarity: &'static Rarity,
    pub species: &'static Species,
    pub eye: char,
    pub hat: Option<(&'static str, &'static str)>,
    pub is_shiny: bool,
    /// Up to 100, in the order of [`STATS`].
    pub stats: [u32; 5],
    /// The positions of the highest stat and of the lowest.
    pub peak: usize,
    pub dump: usize,
}

impl Bones {
    /// The order of the rolls is fixed for ever: changing it would swap everyone's companion.
    pub fn of(user: &str) -> Self {
        let mut dice = Dice(fnv1a(user));
        let (roll, mut total) = (dice.below(100), 0);
        let rarity = RARITIES.iter().find(|rarity| {
            total += rarity.percent;
            roll < total
        });
        let rarity = rarity.expect("the percentages add up to 100");
        let (species, eye, hat) = (dice.pick(&SPECIES), *dice.pick(&EYES), *dice.pick(&HATS));
        let is_shiny = dice.below(SHINY_ONE_IN) == 0;
        let peak = dice.below(5) as usize;
        let dump = (peak + 1 + dice.below(4) as usize) % STATS.len();
        let stats = std::array::from_fn(|stat| match stat {
            _ if stat == peak => (rarity.floor + 50 + dice.below(30)).min(100),
            _ if stat == dump => rarity.floor + dice.below(10),
            _ => rarity.floor + 10 + dice.below(35),
        });
        Self {
            rarity,
            species,
            eye,
            hat: (rarity.stars > 1).then_some(hat),
            is_shiny,
            stats,
            peak,
            dump,
        }
    }
}

fn fnv1a(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// Mulberry32.
pub(super) struct Dice(pub u32);

impl Dice {
    fn next(&mut self) -> u32 {
        self.0 = self.0.wrapping_add(0x6d2b_79f5);
        let mut mixed = (self.0 ^ (self.0 >> 15)).wrapping_mul(self.0 | 1);
        mixed ^= mixed.wrapping_add((mixed ^ (mixed >> 7)).wrapping_mul(mixed | 61));
        mixed ^ (mixed >> 14)
    }

    fn below(&mut self, limit: u32) -> u32 {
        ((u64::from(self.next()) * u64::from(limit)) >> 32) as u32
    }

    pub fn pick<'a, T>(&mut self, options: &'a [T]) -> &'a T {
        &options[self.below(options.len() as u32) as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_and_the_generator_are_the_published_ones() {
        assert_eq!([fnv1a("a"), fnv1a("foobar")], [0xe40c_292c, 0xbf9c_f968]);
        assert_eq!(Dice(0).next(), 1_144_304_738);
    }

    #[test]
    fn rarities_keep_their_odds_and_their_floors() {
        let all: Vec<_> = (0..20_000).map(|n| Bones::of(&format!("user{n}"))).collect();
        for rarity in &RARITIES {
            let count = all.iter().filter(|bones| bones.rarity == rarity).count() as u32;
            assert!(count.abs_diff(rarity.percent * 200) < 40 + rarity.percent * 4, "{rarity:?}");
        }
        assert!(SPECIES.iter().all(|species| all.iter().any(|bones| bones.species == species)));
        for Bones { stats, peak, dump, rarity, .. } in &all {
            assert!(stats.iter().all(|stat| (stats[*dump]..=stats[*peak]).contains(stat)));
            assert!(stats[*dump] >= rarity.floor && stats[*peak] <= 100);
        }
    }
}
