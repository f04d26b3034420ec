//! Spoken forms and real names.

use serde_json::json;
use wych::domain::Message;
use wych::domain::voice::{Engine, Request, Server};
use wych::ui::voice::words::{Learner, Vocabulary, example, hints, recent, spell};

use crate::harness::tool_call;

const CODE: &str = "
    // Keeps the foreign keys. The foreign keys stay. Checks foreign keys again.
    fn parse_config(user_name: UserName, foreign_keys: bool) { set_limit(); update_rows(); }
    fn is_empty() { last_insert_rowid(); time_out(); sha256_digest(); prepare_with_flags(); }
    struct HTTPServer; struct OpenFlags; let open_flags = open_flags; fn prepare_statement() {}
    def _wrap_stream(has_ended): getRuleOptions(input); retry_policy; RetryPolicy; KEYWORD_ONLY // To fix input.
";

fn vocabulary() -> Vocabulary {
    let mut learner = Learner::default();
    learner.text(CODE);
    ["src/app/parse_config.rs", "main.rs", "docker-compose.yml", "put.rs", "web/index.js"]
        .iter()
        .for_each(|name| learner.file(name));
    learner.finish()
}

fn request() -> Request {
    Request {
        engine: Engine::Server(Server { url: String::new(), model: String::new(), key_name: None }),
        language: None,
        repository: None,
        glossary: vec!["Kubernetes".into(), "PostgreSQL".into()],
        replacements: vec![("cube control".into(), "kubectl".into())],
        recent: Vec::new(),
    }
}

#[test]
fn spoken_forms_become_names() {
    let (vocabulary, request) = (vocabulary(), request());
    for (heard, wanted) in [
        ("Open parse config dot r s.", "Open parse_config.rs."),
        ("Look at Parse Config.RS, then Main .rs!", "Look at parse_config.rs, then main.rs!"),
        ("Edit docker compose dot yml", "Edit docker-compose.yml"),
        ("Why does parse config fail?", "Why does parse_config fail?"),
        ("Why does parseConfig fail?", "Why does parse_config fail?"),
        ("Is the user underscore name set?", "Is the user_name set?"),
        ("The user name struct is big.", "The UserName struct is big."),
        ("The open flags struct holds open flags.", "The OpenFlags struct holds open_flags."),
        ("Call is empty first.", "Call is_empty first."),
        ("Set limit should take a number.", "set_limit should take a number."),
        ("Use last insert row ID here.", "Use last_insert_rowid here."),
        ("Rename SHA 256 digest.", "Rename sha256_digest."),
        ("Make prepare with flange return early.", "Make prepare_with_flags return early."),
        ("There is a bug in rap stream somewhere.", "There is a bug in _wrap_stream somewhere."),
        ("Make git rule options return a copy.", "Make getRuleOptions return a copy."),
        (
            "Open source slash app slash parse config dot r s",
            "Open source slash app/parse_config.rs",
        ),
        ("Read SRC/App/ParseConfig.rs again.", "Read src/app/parse_config.rs again."),
        ("Use the keyword only constant.", "Use the KEYWORD_ONLY constant."),
        ("See the fixinmain.rs.", "See the fix in main.rs."),
        ("Immain.rsthe loop is slow.", "In main.rs the loop is slow."),
        (
            "Warum ruft parse config nie HTTP Server auf?",
            "Warum ruft parse_config nie HTTPServer auf?",
        ),
        (
            "Run Cube Control on kubernetis and postgre SQL.",
            "Run kubectl on Kubernetes and PostgreSQL.",
        ),
    ] {
        assert_eq!(spell(heard, &vocabulary, &request), wanted);
    }
}

#[test]
fn prose_stays_as_it_is() {
    let (vocabulary, request) = (vocabulary(), request());
    for prose in [
        "The user name is wrong, and the old user name too.",
        "Update rows in batches, and then update rows again.",
        "We should set limits.",
        "Check whether the list is empty.",
        "Add support for foreign keys.",
        "It hit a timeout in prepared statements.",
        "I forgot to parse. Config files are hard.",
        "Create main.ts and main2.rs in the main folder.",
        "Compare input.rs, index.json and web/other.js.",
        "Rename it to parse conflict.",
        "It breaks on keyword only arguments.",
        "Say so when a call has ended.",
        "Get the rule options from the user's open flags.",
        "Keep OpenFlags and open_flags, which is parse_config's.",
        "日本語のテキスト。 Ünïcödé — fine…",
        "",
    ] {
        assert_eq!(spell(prose, &vocabulary, &request), prose);
    }
}

#[test]
fn the_conversation_supplies_names_and_settles_doubts() {
    let call = tool_call("1", "Read", json!({ "file_path": "/project/src/brand_new.rs" }));
    let history = [
        Message::user(vec![wych::domain::Block::text("Look at self.foreign_keys, e.g. today.")]),
        Message::assistant(vec![call]),
    ];
    let request = Request { recent: recent("see OpenFlags", history.iter()), ..request() };
    assert_eq!(request.recent, ["OpenFlags", "brand_new.rs", "foreign_keys"]);
    let heard = "Put open flags and foreign keys in brand new dot RS";
    assert_eq!(
        spell(heard, &vocabulary(), &request),
        "Put OpenFlags and foreign_keys in brand_new.rs"
    );
    assert_eq!(
        hints(&vocabulary(), &request)[..4],
        ["Kubernetes", "PostgreSQL", "open flags", "brand new"]
    );
}

#[test]
fn the_example_names_a_file_of_the_commonest_kind() {
    assert!(example(&vocabulary()).unwrap().contains(" main.rs "));
    assert_eq!(example(&Vocabulary::default()), None);
}

#[test]
fn hints_are_bounded() {
    let glossary = (0..1000).map(|number| format!("word{number}")).collect();
    let hints = hints(&vocabulary(), &Request { glossary, ..request() });
    assert!((300..=400).contains(&hints.join(", ").len()));
}

proptest::proptest! {
    #[test]
    fn any_text_can_be_learned_and_spelled(text in "([a-cA-C0-2éİß日_.,/ '-]|main\\.rs| dot | slash ){0,40}") {
        let mut learner = Learner::default();
        learner.text(&text);
        [&text, "a/main.rs"].into_iter().for_each(|path| learner.file(path));
        let request = Request { recent: recent(&text, [].into_iter()), ..request() };
        let spelled = spell(&text, &learner.finish(), &request);
        proptest::prop_assert_eq!(spelled.is_empty(), text.is_empty());
    }
}
