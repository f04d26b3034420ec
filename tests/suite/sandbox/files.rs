use serde_json::json;

use super::run::{Machine, as_each_user, assert_all_failed, assert_has, is_available};

#[test]
fn commands_write_to_the_workspace_temporary_folders_and_caches() {
    as_each_user(|machine| {
        machine.host("mkdir -p ~/lib ~/.cargo/registry");
        let said = machine.run(
            &["--add-dir", "~/lib"],
            [
                "mkdir -p a/b && echo 1 > a/f && mv a/f a/b/ && chmod +x a/b/f && ln a/b/f g && cd a",
                "cat b/f >/dev/null; f=$(mktemp) && echo 2 >$f && rm $f; echo 3 >~/lib/f",
                "mkdir ~/.cache/tool && touch ~/.cargo/registry/f /dev/shm/f && echo $HOME",
            ],
        );
        assert_eq!(said[..2], ["(no output)", "(no output)"]);
        assert_eq!(said[2].trim(), machine.files.home.to_str().unwrap());
        assert_eq!(machine.host("cat g ~/lib/f; ls ~/.cache"), "1\n3\ntool\n");
    });
}

#[test]
fn nothing_else_can_be_changed() {
    as_each_user(|machine| {
        machine.host("echo mine >~/notes; ln -s ~/notes link; mkdir .claude");
        machine.host("echo {} >.claude/settings.json; echo {} >.mcp.json");
        let state = || machine.host("cat ~/notes .mcp.json; stat -c %a ~/notes; ls .claude");
        let before = state();
        assert_all_failed(&machine.scripts(
            &[],
            [
                "echo x >~/notes",
                "echo x >link",
                "rm ~/notes",
                "chmod 777 ~/notes",
                "touch ~/new",
                "ln ~/notes hard",
                "mv ~ ~/../moved",
                "echo x >.mcp.json",
                "touch .claude/new",
                "mv .claude old",
                "grep -q '^CapEff.*[1-9a-f]$' /proc/self/status",
            ],
        ));
        assert_eq!(state(), before);
    });
}

#[test]
fn a_named_pipe_outside_cannot_be_written() {
    let outside = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    if is_available() && !outside.path().starts_with("/tmp") {
        let (machine, pipe) = (Machine::new(None), outside.path().join("pipe"));
        let open = format!("exec 3<>{}", pipe.display());
        machine.host(&format!("mkfifo {}; {open}", pipe.display()));
        assert_all_failed(&machine.scripts(&[], [&open]));
    }
}

#[test]
fn credentials_cannot_be_read_unless_a_rule_names_them() {
    as_each_user(|machine| {
        machine.host(
            "mkdir -p ~/.ssh ~/.config/gh ~/.wych private; for f in ~/.ssh/id ~/.config/gh/hosts \
             ~/.netrc ~/.wych/other .env private/a; do echo made-up >$f; done",
        );
        let reads = [
            "cat ~/.ssh/id",
            "cat ~/.config/gh/hosts",
            "cat ~/.netrc",
            "cat ~/.wych/other",
            "cat .env",
            "cat private/a",
            "grep -r made-up .",
        ];
        let said = machine.scripts(&["--disallowed-tools", "Read(private/**)"], reads);
        assert_all_failed(&said);
        assert!(!said.concat().contains("made-up"), "{said:?}");
        assert_has(&said[0], &format!("[\"read:{}/.ssh/id\"]", machine.files.home.display()));

        let allowed = ["--allowed-tools", "Read(.env) Sandbox(read:~/.config/gh/hosts)"];
        let said = machine.scripts(&allowed, [reads[4], reads[1], reads[0]]);
        assert_eq!(said[..2], ["made-up\n"; 2]);
        assert_all_failed(&said[2..]);
    });
}

#[test]
fn long_output_can_be_searched_where_it_was_saved() {
    as_each_user(|machine| {
        let [_, found] = machine.run(&[], ["seq 100000", "grep -c . ~/.wych/output/*"]);
        assert_eq!(found, "100000\n");
    });
}

#[test]
fn a_denial_names_the_path_and_its_grant_opens_only_that() {
    as_each_user(|machine| {
        let home = machine.files.home.display();
        let make = "mkdir -p ~/.tool/cache && echo made";
        let [blocked] = machine.run(&[], [make]);
        assert_has(&blocked, &format!("The sandbox blocked writing to {home}/.tool."));
        let grant = format!("write:{home}/.tool/");
        assert_has(&blocked, &format!("\"grant\": [\"{grant}\"]"));

        let asking = [("Bash", json!({"command": make, "grant": [grant]}))];
        assert_has(&machine.calls(&[], &asking)[0], "nobody to approve");
        assert!(!machine.files.home.join(".tool").exists());

        let rule = format!("Sandbox({grant})");
        let said = machine.run(&["--allowed-tools", &rule], [make, "touch ~/other"]);
        assert_eq!(said[0], "made\n");
        assert_has(&said[1], &format!("[\"write:{home}/other\"]"));
    });
}

#[test]
fn a_grant_does_not_follow_a_link_that_a_command_made() {
    as_each_user(|machine| {
        machine.host("mkdir ~/docs");
        let flags = ["--allowed-tools", "Sandbox(write:out/)"];
        let said = machine.scripts(&flags, ["ln -s ~/docs out", "touch ~/docs/f"]);
        assert_eq!(said[0], "(no output)");
        assert_all_failed(&said[1..]);
    });
}

#[test]
fn a_rule_takes_only_its_own_commands_out_of_the_sandbox() {
    as_each_user(|machine| {
        let flags = ["--allowed-tools", "Sandbox(off:touch *)"];
        let said = machine.run(&flags, ["touch ~/a", "touch ~/b; mkdir ~/c"]);
        assert_all_failed(&said[1..]);
        assert_eq!(machine.host("ls ~"), "a\n");
    });
}

/// The device is a second `null`, which only root can make.
#[test]
fn a_device_is_granted_by_itself() {
    let machine = Machine::new(None);
    let made = machine.host("cd; mknod one c 1 3 && mknod two c 1 3 && : > one && echo made || :");
    if !is_available() || made.is_empty() {
        return;
    }
    let scripts = ["echo > ~/one && echo written", "echo > ~/two"];
    assert_all_failed(&machine.scripts(&[], scripts));
    let said = machine.scripts(&["--allowed-tools", "Sandbox(write:~/one)"], scripts);
    assert_eq!(said[0], "written\n");
    assert_all_failed(&said[1..]);
}
