//! The web, other machines and the screen. Every address and command here is only classified.

use wych::domain::reach::{admit, stays_on_site};
use wych::domain::{Effect, Reach};
use wych::policy::{Mode, Policy, Verdict};

use super::{always, decide, kind, policy};

fn fetch_at(policy: &Policy, url: &str, address: Option<&str>) -> Verdict {
    let reach = Reach::Fetch { url: url.into(), address: address.map(|it| it.parse().unwrap()) };
    decide(policy, "WebFetch", Effect::Reach(reach))
}

fn fetch(policy: &Policy, url: &str) -> &'static str {
    kind(&fetch_at(policy, url, None))
}

fn remote(policy: &Policy, host: &str, command: &str) -> Verdict {
    let reach = Reach::Remote { host: host.into(), command: command.into() };
    decide(policy, "SshExec", Effect::Reach(reach))
}

#[test]
fn a_domain_rule_names_one_host_however_either_is_spelt() {
    let allow =
        "WebFetch(domain:Example.com) webfetch(domain:*.docs.rs) WebFetch(domain:bücher.example)";
    let deny = "WebFetch(domain:old.docs.rs) WebFetch(https://bad.docs.rs/page)";
    let policy = policy(Mode::Plan, allow, "", deny);
    for (url, expected) in [
        ("https://EXAMPLE.com./a", "allow"),
        ("https://a.docs.rs", "allow"),
        ("https://bücher.example", "allow"),
        ("https://www.example.com", "ask"),
        ("https://example.com.other.example", "ask"),
        ("https://example.com@other.example", "ask"),
        ("https://OLD.docs.rs.", "deny"),
        ("https://bad.docs.rs", "deny"),
    ] {
        assert_eq!(fetch(&policy, url), expected, "{url}");
    }
    let asked = fetch_at(&policy, "https://crates.io/x", None);
    assert_eq!(always(&asked), "WebFetch(domain:crates.io)");
}

#[test]
fn a_private_address_needs_a_rule_that_names_it() {
    let open = policy(Mode::Default, "WebFetch WebFetch(domain:*)", "", "");
    let private = "localhost app.localhost LOCALHOST. 127.0.0.1 127.1 2130706433 0x7f.1 0177.0.0.1 0 \
        10.1.2.3 172.16.0.1 172.31.255.255 192.168.0.1 100.64.0.1 169.254.169.254 0xa9fea9fe \
        168.63.129.16 100.100.100.200 192.0.0.192 198.18.0.1 224.0.0.1 255.255.255.255 [::] [::1] \
        [::ffff:127.0.0.1] [::ffff:a9fe:a9fe] [::10.0.0.1] [64:ff9b::a00:1] [2002:a00:1::] \
        [fe80::1] [fd00:ec2::254] [fc00::1] [ff02::1] ①②⑦.0.0.1";
    for host in private.split(' ') {
        assert_eq!(fetch(&open, &format!("http://{host}:8080/")), "ask", "{host}");
    }
    for host in "8.8.8.8 172.32.0.1 100.128.0.1 [2606:4700::1] [64:ff9b::808:808]".split(' ') {
        assert_eq!(fetch(&open, &format!("http://{host}/")), "allow", "{host}");
    }
    let named =
        policy(Mode::Default, "WebFetch(domain:localhost)", "", "WebFetch(domain:10.0.0.1)");
    assert_eq!(fetch(&named, "http://localhost:3000"), "allow");
    assert_eq!(fetch(&named, "http://[::ffff:a00:1]"), "deny");
}

#[test]
fn the_address_that_a_name_leads_to_is_judged_too() {
    let policy = policy(Mode::Default, "WebFetch(domain:wiki.example)", "", "");
    let asked = fetch_at(&policy, "https://wiki.example", Some("10.0.0.5"));
    assert_eq!(always(&asked), "WebFetch(domain:10.0.0.5)");
}

#[test]
fn a_search_asks_even_in_plan_mode() {
    let search = Effect::Reach(Reach::Search("elm".into()));
    let asked = decide(&policy(Mode::Plan, "", "", ""), "WebSearch", search);
    assert_eq!(always(&asked), "WebSearch");
}

#[test]
fn a_remote_command_is_allowed_by_host_and_never_when_critical() {
    let usual = policy(Mode::Default, "SshExec(staging) Bash", "", "SshExec(prod*)");
    assert_eq!(remote(&usual, "staging", "rm -rf build; cat .env"), Verdict::Allow);
    assert_eq!(always(&remote(&usual, "db", "ls")), "SshExec(db)");
    assert_eq!(kind(&remote(&usual, "prod-1", "ls")), "deny");
    assert_eq!(kind(&remote(&usual, "staging", "echo 'unclosed")), "ask");
    assert_eq!(kind(&remote(&policy(Mode::Plan, "SshExec", "", ""), "db", "ls")), "deny");
    let yolo = policy(Mode::BypassPermissions, "SshExec", "", "");
    for command in ["rm -rf /", "sudo rm -rf ~", "rm -rf *", ":(){ :|:& };:", "echo x >/dev/sda"] {
        assert_eq!(kind(&remote(&yolo, "staging", command)), "deny", "{command}");
    }
}

#[test]
fn the_screen_asks_every_time() {
    let click = || Effect::Reach(Reach::Input("Click".into()));
    let yolo = policy(Mode::BypassPermissions, "computer", "", "");
    assert_eq!(always(&decide(&yolo, "computer", click())), "");
    assert_eq!(always(&decide(&yolo, "computer", Effect::Reach(Reach::Look))), "");
    assert_eq!(kind(&decide(&policy(Mode::Plan, "", "", ""), "computer", click())), "deny");
}

#[test]
fn only_public_addresses_and_the_granted_one_are_connected_to() {
    let [public, private, metadata] =
        ["8.8.8.8", "10.0.0.5", "169.254.169.254"].map(|it| it.parse().unwrap());
    assert_eq!(admit(&[metadata, public], None), Ok(vec![public]));
    assert_eq!(admit(&[metadata, private], Some(private)), Ok(vec![private]));
    let refusal = admit(&[metadata], Some(private)).unwrap_err();
    assert!(refusal.contains("169.254.169.254, which is a link-local address"), "{refusal}");
}

#[test]
fn a_redirect_stays_on_the_site_only_with_its_host_and_port() {
    for (from, to, stays) in [
        ("https://a.example/x", "https://a.example/y", true),
        ("http://a.example", "https://a.example", true),
        ("https://a.example", "http://a.example", false),
        ("https://a.example", "https://www.a.example", false),
        ("http://localhost:3000", "http://localhost:2375", false),
        ("http://localhost:3000", "https://localhost", false),
    ] {
        assert_eq!(stays_on_site(&from.parse().unwrap(), &to.parse().unwrap()), stays, "{to}");
    }
}

#[test]
fn a_language_server_that_the_user_did_not_name_asks() {
    let start = |allow| {
        decide(
            &policy(Mode::Plan, allow, "", ""),
            "LSP",
            Effect::Reach(Reach::Analyse { is_trusted: false }),
        )
    };
    assert_eq!((always(&start("")).as_str(), start("lsp")), ("LSP", Verdict::Allow));
}

#[test]
fn keys_that_wych_made_are_secrets() {
    let policy = policy(Mode::Default, "Read", "", "");
    let key = Effect::Read(policy.wych_home.join("ssh/staging"));
    assert_eq!(kind(&decide(&policy, "Read", key)), "ask");
}

#[test]
fn in_the_sandbox_a_language_server_asks_even_in_a_trusted_folder() {
    use crate::harness::{Driver, boot, tool_call};
    for (mode, sandbox, starts) in [
        (Mode::Sandboxed, wych::policy::Sandbox::On, false),
        (Mode::Default, Default::default(), true),
    ] {
        let mut boot = boot(80, 24);
        (boot.policy.sandbox, boot.config.found.is_trusted) = (sandbox, true);
        boot.policy.mode = mode;
        let mut driver = Driver::new(boot);
        driver.submit("go");
        let input = serde_json::json!({ "action": "diagnostics", "file": "a.rs" });
        driver.answer(vec![tool_call("a", "LSP", input)]);
        assert_eq!(!driver.jobs()[0].1.dry_run, starts);
    }
}
