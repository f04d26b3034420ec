//! Just enough English to tell a name from the same words in a sentence. "Call set limit" names
//! something, and "we set limits" does not: a name stands where a noun would, with no article.

const ARTICLES: &str = "a an the this these those each every any some no all both another my our \
    your its their his her which whose several many few more most other one two three";
const PREPOSITIONS: &str = "about after and as at because before between but by for from if in \
    inside instead into like of on or out over so than that then through to under until up via \
    when where whether while with within without how what why who";
const RELATIVES: &str = "that which what who where how why";
const AUXILIARIES: &str = "is are was were be been does do did has have had can cannot could may \
    might must shall should will would isn't doesn't didn't don't can't won't shouldn't";
const PRONOUNS: &str = "i we you they he she it me us them there here not please let's i'll we'll";
/// After these, a verb is likely.
const BEFORE_VERBS: &str = "i we you they he she it not please let's i'll we'll don't to and or but \
    then first now also just never always can could may might must shall should will would";
/// Verbs that many names start with, and many requests too.
const VERBS: &str = "add apply build call change check clean clear close commit convert copy count \
    create delete disable drop enable execute find finish fix format get handle include init insert \
    keep list load log look make merge move open parse print push put read remove rename replace \
    reset return run save search send set show skip sort split start stop take test try turn update \
    use validate wait write";
/// Before these, the words are a subject.
const AFTER_SUBJECTS: &str = "returns takes calls fails panics throws needs uses seems looks gets \
    hangs crashes leaks ignores never always still only";
const NAMING: &str = "call calls calling called named rename renamed invoke invokes";
/// Verbs whose object is often a name.
const HANDLING: &str = "use uses using replace replaces move delete remove document explain fix \
    make refactor test inline implement implements return returns pass passes takes";
const TYPES: &str = "struct class enum trait type interface component variant";
const KINDS: &str = "function method field variable constant macro module helper parameter \
    argument property attribute flag option setting hook";
/// After these, a clause starts.
const THINKING: &str = "think believe suspect guess know sure seems maybe sometimes both";

/// An article reaches over the words after it, as in "a given local variable".
const MAX_NOUN_PHRASE: usize = 3;

/// What the words around a phrase make of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// As in "the … struct".
    Type,
    /// As in "call …" and "the … function".
    Named,
    /// A noun must stand here, and there is no article.
    Noun,
    Unknown,
    /// A sentence may well go on with these words: they start with a verb, or with "is" or "of".
    Doubtful,
    /// They are the end of a noun phrase, or start with an article.
    Prose,
}

fn is(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

/// Whether `word` only holds a sentence together.
pub fn is_glue(word: &str) -> bool {
    [ARTICLES, PREPOSITIONS, AUXILIARIES, PRONOUNS].iter().any(|list| is(list, word))
}

/// Whether a new name is to follow `before`, as in "create …" and "rename it to …".
pub fn coins(before: &[&str]) -> bool {
    match before {
        [.., "create" | "named" | "called"] | [.., "new", _] => true,
        [earlier @ .., "to"] => earlier.contains(&"rename"),
        _ => false,
    }
}

/// The longest one that `letters` ends in.
pub fn preposition_ending(letters: &str) -> Option<&'static str> {
    PREPOSITIONS.split(' ').filter(|it| letters.ends_with(it)).max_by_key(|it| it.len())
}

impl Place {
    /// Takes words in lower case, from one clause.
    pub fn of(before: &[&str], phrase: &[&str], after: &str) -> Self {
        let (first, last) = (phrase[0], before.last().copied().unwrap_or_default());
        let is_verb = |word: &str| {
            [NAMING, HANDLING, THINKING].iter().any(|list| is(list, word))
                || (word.ends_with('s') && !word.ends_with("ss") && !is_glue(word))
        };
        let mut phrase_so_far = before.iter().rev().take(MAX_NOUN_PHRASE);
        let opening = phrase_so_far.find(|word| is_glue(word) || is_verb(word));
        let is_article =
            |word: &str| is(ARTICLES, word) || (word.ends_with("'s") && !is_glue(word));
        let has_article = opening.is_some_and(|word| is_article(word) && !is(THINKING, word));
        // As in "a call has ended" and "what is typed".
        let ends_in_subject =
            before.iter().rev().take(2).any(|it| is_article(it) && !is(THINKING, it))
                || is(RELATIVES, last);
        let is_subject = is(AUXILIARIES, after) || is(AFTER_SUBJECTS, after);
        let may_be_verb = last.is_empty() || is(BEFORE_VERBS, last);
        // A request starts with its verb, and a question with an auxiliary.
        let follows_verb = is_verb(last)
            || is(VERBS, last)
            || match before {
                [only] => !is(PRONOUNS, only),
                [asks, verb] => is(PREPOSITIONS, asks) && is(AUXILIARIES, verb),
                _ => false,
            };
        let may_have_kind = last == "the" || !(has_article || is_glue(first));
        if may_have_kind && is(TYPES, after) {
            Self::Type
        } else if may_have_kind && is(KINDS, after) {
            Self::Named
        } else if is(ARTICLES, first) || (is(AUXILIARIES, first) && ends_in_subject) {
            Self::Prose
        } else if is(NAMING, last) || (is(KINDS, last) && !is_glue(first)) {
            Self::Named
        } else if has_article {
            Self::Prose
        } else if is_subject {
            Self::Noun
        } else if may_be_verb || last == "that" {
            if is(VERBS, first) || is_glue(first) { Self::Doubtful } else { Self::Unknown }
        } else if follows_verb || is(PREPOSITIONS, last) {
            Self::Noun
        } else if is_glue(first) {
            Self::Doubtful
        } else {
            Self::Unknown
        }
    }
}
