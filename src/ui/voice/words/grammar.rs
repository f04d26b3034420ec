//! Just enough English to tell a name from the same words in a sentence. "Call set limit" names
//! something, and "we set limits" does not: a name stands where a noun would, with no article.

const ARTICLES: &str = "a an the this these those each every any some no all both another my our \
    your its their his her which whose several many few more most other one two three";
const PREPOSITIONS: &str = "about after and as at because before between but by for from if in \
    inside instead into like of on or out over so than that then through to under until up via \
    when where whether while with within without how what why who";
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

/// How strongly the words around a phrase say that it is a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cue {
    Prose,
    Possible,
    Named,
}

fn is(list: &str, word: &str) -> bool {
    list.split(' ').any(|it| it == word)
}

/// Whether `word` only holds a sentence together.
pub fn is_glue(word: &str) -> bool {
    [ARTICLES, PREPOSITIONS, AUXILIARIES, PRONOUNS].iter().any(|list| is(list, word))
}

pub fn is_type(word: &str) -> bool {
    is(TYPES, word)
}

/// Takes words in lower case, from one clause.
pub fn cue(before: &[&str], phrase: &[&str], after: Option<&str>) -> Cue {
    let mut before = before.iter().rev().copied();
    let (last, earlier) = (before.next().unwrap_or_default(), before.next().unwrap_or_default());
    let (first, after) = (phrase[0], after.unwrap_or_default());
    let has_glue_edge = is_glue(first) || is_glue(phrase[phrase.len() - 1]);
    let is_subject = is(AUXILIARIES, after) || is(AFTER_SUBJECTS, after);
    let is_verb = (last.is_empty() || is(BEFORE_VERBS, last)) && is(VERBS, first) && !is_subject;
    let is_object = is(NAMING, last) || is(HANDLING, last);
    let has_article = is(ARTICLES, last) || (is(ARTICLES, earlier) && !is_glue(last) && !is_object);
    let has_kind = is(TYPES, after) || is(KINDS, after);
    if is(ARTICLES, first) || is_verb {
        Cue::Prose
    } else if is(NAMING, last) || (has_kind && (last == "the" || !(has_article || has_glue_edge))) {
        Cue::Named
    } else if has_article || has_glue_edge {
        Cue::Prose
    } else {
        Cue::Possible
    }
}
