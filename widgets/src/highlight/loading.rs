//! Finds syntaxes. One takes tens of milliseconds to load, so a thread that must stay responsive
//! can [`defer`] that: its code is then plain until another thread has done the work.

use std::cell::RefCell;
use std::collections::HashSet;
use std::mem;
use std::sync::LazyLock;

use syntect::parsing::{ParseState, SyntaxReference, SyntaxSet};

/// Fence tokens that models use and the syntaxes do not list.
const ALIASES: [(&str, &str); 9] = [
    ("shell", "sh"),
    ("console", "sh"),
    ("jsx", "tsx"),
    ("jsonc", "json"),
    ("json5", "json"),
    ("golang", "go"),
    ("csharp", "cs"),
    ("python3", "py"),
    ("docker", "dockerfile"),
];
const PLAIN_TOKENS: [&str; 5] = ["", "text", "txt", "plain", "plaintext"];

/// A syntax compiles its patterns as it meets each construct, so loading shows it the usual ones.
const EXERCISES: [&str; 6] = [
    "fn f(a: &mut B<C>, d: u8) -> E<F> { let g = h.i(\"j\\n\", 'k', 1)?; if l { m![] } } // n\n",
    "def f(a, b=1): return [c.d(f\"{e}\", 'g') for h in {i: j}] # k\n",
    "function f(a) { const b = c.d(`${e}`, (g) => [1], {h: \"i\"}); } /* j */\n",
    "func f(a int) (b, error) { c := d.E(\"f\"); return 0 }\n",
    "class A { int f(char *b) { return c(1, \"d\"); } }\n",
    "a --b \"$c\" 'd' $(e) | f > g && h=1\n",
];

pub(super) static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

thread_local! {
    static DEFERRED: RefCell<Option<Deferred>> = const { RefCell::new(None) };
}

#[derive(Default)]
struct Deferred {
    asked: HashSet<Name>,
    /// Asked for, and not yet handed out.
    wanted: Vec<Name>,
    /// By the syntaxes' own names. Until it has a member, even looking one up would load the set.
    ready: HashSet<Option<&'static str>>,
}

/// What a syntax is asked for by.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Name {
    /// A fence's, in lower case.
    Token(String),
    File(String),
}

/// Proof that a syntax is ready, if there was one.
pub struct Loaded(Option<&'static str>);

/// From now on, this thread loads nothing itself.
pub fn defer() {
    DEFERRED.set(Some(Deferred::default()));
}

/// The syntaxes that this thread has newly gone without.
pub fn take_wanted() -> Vec<Name> {
    DEFERRED
        .with_borrow_mut(|it| it.as_mut().map(|it| mem::take(&mut it.wanted)))
        .unwrap_or_default()
}

/// Grows when rows that this thread made earlier may lack colours that they could now have.
pub fn generation() -> usize {
    DEFERRED.with_borrow(|it| it.as_ref().map_or(0, |it| it.ready.len()))
}

impl Name {
    /// Slow, and meant for another thread.
    pub fn load(&self) -> Loaded {
        let Some(syntax) = self.look_up() else { return Loaded(None) };
        for line in EXERCISES {
            // A line that the syntax fails on has still compiled what it reached.
            let _ = ParseState::new(syntax).parse_line(line, &SYNTAXES);
        }
        Loaded(Some(&syntax.name))
    }

    pub(super) fn syntax(self) -> Option<&'static SyntaxReference> {
        if matches!(&self, Self::Token(token) if PLAIN_TOKENS.contains(&token.as_str())) {
            return None;
        }
        DEFERRED.with_borrow_mut(|deferred| {
            let Some(deferred) = deferred else { return self.look_up() };
            if !deferred.ready.is_empty() {
                let syntax = self.look_up()?;
                if deferred.ready.contains(&Some(syntax.name.as_str())) {
                    return Some(syntax);
                }
            }
            if deferred.asked.insert(self.clone()) {
                deferred.wanted.push(self);
            }
            None
        })
    }

    fn look_up(&self) -> Option<&'static SyntaxReference> {
        match self {
            Self::Token(token) if PLAIN_TOKENS.contains(&token.as_str()) => None,
            Self::Token(token) => {
                let alias = ALIASES.iter().find(|(alias, _)| alias == token);
                SYNTAXES.find_syntax_by_token(alias.map_or(token, |(_, known)| known))
            }
            Self::File(name) => SYNTAXES
                .find_syntax_by_extension(name)
                .or_else(|| Self::Token(name.rsplit_once('.')?.1.to_ascii_lowercase()).look_up()),
        }
    }
}

impl Loaded {
    /// Lets the calling thread use the syntax.
    pub fn adopt(self) {
        DEFERRED.with_borrow_mut(|it| it.as_mut().map(|it| it.ready.insert(self.0)));
    }
}
