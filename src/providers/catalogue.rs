//! What is known about each model. One that is not listed gets cautious defaults and no price.
//!
//! The table is text that `.ci/make_catalogue.py` writes. Only the line that is asked for is parsed.

use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use super::vendors::{PROVIDERS, provider};
use crate::domain::{Effort, Endpoint, LongPrice, Model, Price, Thinking, ThinkingOff};

const TABLE: &str = include_str!("catalogue.tsv");
const UNKNOWN_WINDOW: u64 = 128_000;

const EARLY_OPUS: &str =
    "200000\t32000\ton_request\tnone,low,medium,high,xhigh,max\tyes\t15,75,1.5,18.75\t-";
const EARLY_SONNET: &str =
    "200000\t64000\ton_request\tnone,low,medium,high,xhigh,max\tyes\t3,15,0.3,3.75\t-";

/// For a model that is not listed: the start of its name, its maker and the cells after the id.
/// Retired models live on behind gateways. Any other is taken to be newer than those listed.
const FAMILIES: [(&str, &str, &str); 7] = [
    ("claude-3", "anthropic", "200000\t4096\tnever\tnone\tyes\t-\t-"),
    ("claude-opus-4-1", "anthropic", EARLY_OPUS),
    ("claude-opus-4-20", "anthropic", EARLY_OPUS),
    ("claude-sonnet-4", "anthropic", EARLY_SONNET),
    ("claude-", "anthropic", "200000\t32000\thidden\tlow,medium,high,xhigh,max\tyes\t-\t-"),
    ("gemini-2.0", "gemini", "1048576\t8192\tnever\tnone\tyes\t-\t-"),
    ("gemini-", "gemini", "1048576\t65536\tadaptive\tlow,medium,high\tyes\t-\t-"),
];

/// A model as the catalogue lists it.
#[derive(Clone, Debug, PartialEq)]
pub struct Listing {
    pub id: &'static str,
    pub window: u64,
    pub max_output: u64,
    pub thinking: Thinking,
    pub efforts: Vec<Effort>,
    pub sees_images: bool,
    pub price: Option<Price>,
    pub long_price: Option<LongPrice>,
}

/// The models that the catalogue has for a provider, by id. A local server has none.
pub fn listed(provider: &str) -> impl Iterator<Item = Listing> {
    TABLE.lines().filter_map(move |line| {
        let (id, cells) = line.strip_prefix(provider)?.strip_prefix('\t')?.split_once('\t')?;
        parse(id, cells)
    })
}

fn parse(id: &'static str, cells: &str) -> Option<Listing> {
    let [window, max_output, thinking, efforts, images, usual, long] =
        cells.split('\t').collect::<Vec<_>>().try_into().ok()?;
    let hidden = |off| Thinking::Adaptive { hidden: true, off };
    let long_price = |(above, cell): (&str, &str)| {
        Some(LongPrice { above: above.parse().ok()?, price: price(cell)? })
    };
    Some(Listing {
        id,
        window: window.parse().ok()?,
        max_output: max_output.parse().ok()?,
        thinking: match thinking {
            "adaptive" => Thinking::Adaptive { hidden: false, off: ThinkingOff::Omit },
            "hidden" => hidden(ThinkingOff::Omit),
            word => variant(word).or_else(|| variant(word).map(hidden))?,
        },
        efforts: efforts.split(',').map(variant).collect::<Option<_>>()?,
        sees_images: images == "yes",
        price: price(usual),
        long_price: long.split_once(':').and_then(long_price),
    })
}

fn variant<'a, T: Deserialize<'a>>(word: &str) -> Option<T> {
    T::deserialize(StrDeserializer::<Error>::new(word)).ok()
}

fn price(cell: &str) -> Option<Price> {
    let figures: Option<Vec<f64>> = cell.split(',').map(|figure| figure.parse().ok()).collect();
    let [input, output, cache_read, cache_write] = figures?.try_into().ok()?;
    Some(Price { input, output, cache_read, cache_write })
}

fn line(provider: &str, id: &str) -> Option<Listing> {
    let key = format!("\n{provider}\t{id}\t");
    let at = memchr::memmem::find(TABLE.as_bytes(), key.as_bytes())?;
    let (id, cells) = TABLE[at + provider.len() + 2..].lines().next()?.split_once('\t')?;
    parse(id, cells)
}

/// Finds `id`, with or without the date of a snapshot (`-20251001`, `-2024-08-06`).
fn find(provider: &str, id: &str) -> Option<Listing> {
    let is_date = |rest: &str| rest.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit());
    let undated = id.split_once("-20").filter(|(_, rest)| is_date(rest));
    line(provider, id).or_else(|| line(provider, undated?.0))
}

/// The provider that makes the model, and what it lists for it.
fn original(id: &str) -> Option<(&'static str, Listing)> {
    let mut makers = PROVIDERS.iter().filter(|provider| provider.makes_models);
    makers.find_map(|maker| Some((maker.name, find(maker.name, id)?))).or_else(|| {
        let (start, maker, cells) = FAMILIES.iter().find(|family| id.starts_with(family.0))?;
        Some((*maker, parse(start, cells)?))
    })
}

/// The provider that makes the model, if that is known.
pub fn maker(id: &str) -> Option<&'static str> {
    original(id).map(|(maker, _)| maker)
}

pub fn describe(id: &str, endpoint: Endpoint) -> Model {
    // What the user runs is whatever they gave that name, and costs nothing.
    let is_own = provider(&endpoint.vendor).is_some_and(|vendor| vendor.local);
    let listing = find(&endpoint.vendor, id).or_else(|| Some(original(id)?.1)).filter(|_| !is_own);
    let unknown = Model {
        id: id.to_owned(),
        window: UNKNOWN_WINDOW,
        window_is_guess: true,
        max_output: None,
        price: (is_own || endpoint.is_local()).then(Price::default),
        long_price: None,
        thinking: Thinking::OnRequest,
        efforts: Vec::new(),
        sees_images: true,
        writes_patches: writes_patches(id),
        endpoint,
    };
    let Some(listing) = listing else { return unknown };
    Model {
        window: listing.window,
        // A server on this machine may answer to any name.
        window_is_guess: unknown.endpoint.is_local(),
        max_output: Some(listing.max_output),
        price: listing.price.or(unknown.price),
        long_price: listing.long_price,
        thinking: listing.thinking,
        efforts: listing.efforts,
        sees_images: listing.sees_images,
        ..unknown
    }
}

/// OpenAI has trained its models on the patch format since GPT-4.1.
fn writes_patches(id: &str) -> bool {
    let name = id.rsplit('/').next().unwrap_or(id);
    let is_older = ["gpt-3", "gpt-4"].iter().any(|old| name.starts_with(old));
    name.starts_with("gpt-4.1") || (name.starts_with("gpt-") && !is_older)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_parses_and_every_default_model_is_listed() {
        let parsed: usize = PROVIDERS.iter().map(|provider| listed(provider.name).count()).sum();
        assert_eq!(parsed, TABLE.lines().count() - 1);
        assert!(FAMILIES.iter().all(|(start, _, cells)| parse(start, cells).is_some()));
        for provider in PROVIDERS.iter().filter(|provider| !provider.local) {
            let id = provider.default_model.unwrap();
            assert!(find(provider.name, id).is_some_and(|model| model.price.is_some()), "{id}");
        }
    }
}
