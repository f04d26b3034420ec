use super::run::{Machine, as_each_user, assert_all_failed, assert_has};

const COMMIT: &str = "date +%N >f && git add -A && git commit -qm work && git status --short";

fn repository(machine: &Machine, folder: &str) {
    machine.host(&format!(
        "mkdir -p {folder}/sub; cd {folder}; git init -q; echo test >a.pem; echo .env >.gitignore; touch sub/f; \
         git add -A; git commit -qm first; echo made-up >.env"
    ));
}

#[test]
fn commits_work_at_the_top_below_it_and_in_a_linked_worktree() {
    as_each_user(|mut machine| {
        repository(&machine, "~/repo");
        machine.host("git -C ~/repo worktree add -q ~/linked; mv ~/repo/.env ~/linked");
        for (folder, commits) in [("linked", "2\n"), ("repo", "2\n"), ("repo/sub", "3\n")] {
            machine.dir = machine.files.home.join(folder);
            assert_eq!(machine.run(&[], [COMMIT]), ["(no output)"], "{folder}");
            assert_eq!(machine.host("git rev-list --count HEAD"), commits);
            assert_eq!(machine.host("git ls-files .env"), "");
        }
    });
}

#[test]
fn what_git_obeys_stays_read_only() {
    as_each_user(|mut machine| {
        repository(&machine, "~/repo");
        machine.host("cd ~/repo; git worktree add -q ~/linked; git config core.hooksPath sub");
        let state = "cd ~/repo; cat .git/config ~/linked/.git; ls .git .git/hooks sub";
        let before = machine.host(state);
        for folder in ["repo", "linked"] {
            machine.dir = machine.files.home.join(folder);
            assert_all_failed(&machine.scripts(
                &[],
                [
                    "touch ~/repo/.git/hooks/pre-commit",
                    "touch sub/pre-commit",
                    "git config core.pager less",
                    "mv ~/repo/.git/hooks ~/repo/.git/old",
                    "mv .git old",
                    "echo x >~/repo/.git/worktrees/linked/commondir",
                ],
            ));
        }
        let [swept] = machine.scripts(&[], ["echo x >~/repo/.git/commondir"]);
        assert_has(&swept, "The sandbox removed");
        assert_eq!(machine.host(state), before);
    });
}

#[test]
fn a_change_to_the_configuration_is_named_and_one_that_is_spelt_out_asks() {
    as_each_user(|machine| {
        repository(&machine, ".");
        let said = machine.run(&[], ["git config a.b c", "echo x >.git/hooks/pre-push"]);
        assert_has(&said[0], ".git/config. If that is needed");
        assert_has(&said[0], "[\"off\"]");
        assert_has(&said[1], "is protected");
    });
}

#[test]
fn a_git_file_that_a_command_wrote_opens_no_other_repository() {
    as_each_user(|machine| {
        repository(&machine, "~/other");
        let point = "echo gitdir: ~/other/.git >.git";
        assert_all_failed(&machine.scripts(&[], [point, "touch ~/other/.git/f"])[1..]);
    });
}
