//! What a mistyped name was meant to be.

const MIN_SIMILARITY: f64 = 0.6;

/// The one of `known` that is most like `typed`, if any is close.
pub fn nearest<T: AsRef<str>>(typed: &str, known: impl Iterator<Item = T>) -> Option<T> {
    let typed = typed.to_lowercase();
    let scored = known.map(|it| (strsim::normalized_damerau_levenshtein(it.as_ref(), &typed), it));
    let close = scored.filter(|(score, _)| *score >= MIN_SIMILARITY);
    close.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}
