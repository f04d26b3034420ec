//! Dice that depend on the seed alone.

use xxhash_rust::xxh3::xxh3_64_with_seed;

pub struct Rng {
    seed: u64,
    rolls: u64,
}

impl Rng {
    pub fn new(seed: u64) -> Self {
        Self { seed, rolls: 0 }
    }

    pub fn next(&mut self) -> u64 {
        self.rolls += 1;
        xxh3_64_with_seed(&self.rolls.to_le_bytes(), self.seed)
    }

    pub fn below(&mut self, bound: usize) -> usize {
        (self.next() % bound as u64) as usize
    }

    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.below(items.len())]
    }
}
