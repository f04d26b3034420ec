//! The commands that choose a model, change settings and permissions, and check the set-up.

use super::{Command, Completion, first_word, say};
use crate::domain::settings::schema::{self, SCHEMA};
use crate::domain::setup::Job;
use crate::policy::settings::List;
use crate::ui::setup::{self, config, effort, models, permissions, trust, wizard};

pub static MODEL: Command = Command {
    name: "model",
    arguments: "[name]",
    help: "Switch model, here and for new sessions",
    complete: |_, core, _| {
        models::items(&[], core)
            .into_iter()
            .map(|it| Completion::new(it.label, it.detail))
            .collect()
    },
    show: Some(|name, core, screen| {
        match name {
            "" if core.agent.setup.model.is_set() => models::open(core, screen),
            "" => wizard::open(core, screen),
            _ => say(models::set(name, core)?, screen),
        }
        Ok(())
    }),
    ..Command::BARE
};

pub static EFFORT: Command = Command {
    name: "effort",
    arguments: "[level]",
    help: "Set how hard the model thinks",
    complete: |_, core, _| {
        effort::levels(core).map(|it| Completion::new(it.label, it.detail)).collect()
    },
    run: Some(|level, core| match level {
        "" => Ok(effort::list(core)),
        _ => effort::set(level.parse()?, core),
    }),
    show: Some(|level, core, screen| {
        match level {
            "" => effort::open(core, screen),
            _ => say(effort::set(level.parse()?, core)?, screen),
        }
        Ok(())
    }),
    ..Command::BARE
};

pub static THINKING: Command = Command {
    name: "thinking",
    aliases: &["think"],
    help: "Switch thinking on or off",
    run: Some(|_, core| effort::toggle_thinking(core)),
    ..Command::BARE
};

pub static LOGIN: Command = Command {
    name: "login",
    help: "Connect a provider or a local server",
    show: Some(|_, core, screen| {
        wizard::open(core, screen);
        Ok(())
    }),
    ..Command::BARE
};

pub static CONFIG: Command = Command {
    name: "config",
    aliases: &["settings"],
    arguments: "[key] [value]",
    help: "Show or change settings; also `unset KEY` and `reload`",
    complete: |_, _, _| {
        schema::keys(&SCHEMA).map(|(key, _)| Completion::new(key, config::help(key))).collect()
    },
    show: Some(|arguments, core, screen| {
        match first_word(arguments) {
            ("", _) => config::open(core, screen),
            ("reload", "") => core.start(Job::Load),
            ("unset", key) => say(config::reset(key, core)?, screen),
            (key, "") => say(config::describe(key, core)?, screen),
            (key, value) => say(config::set(key, value, core)?, screen),
        }
        Ok(())
    }),
    ..Command::BARE
};

pub static PERMISSIONS: Command = Command {
    name: "permissions",
    arguments: "[action] [rule]",
    help: "Show rules, or `allow`, `ask`, `deny`, `remove` or `save`",
    complete: |_, _, _| {
        ["allow", "ask", "deny", "remove", "save"].map(|word| Completion::new(word, "")).into()
    },
    show: Some(|arguments, core, screen| {
        match first_word(arguments) {
            ("", _) => permissions::open(core, screen),
            ("save", "") => say(permissions::save_all(core)?, screen),
            ("remove", rule) => say(permissions::remove_named(rule, core)?, screen),
            (list, rule) => {
                let list = List::named(list).ok_or("Use allow, ask, deny, remove or save.")?;
                say(permissions::add(list, rule, core)?, screen);
            }
        }
        Ok(())
    }),
    ..Command::BARE
};

pub static ADD_DIR: Command = Command {
    name: "add-dir",
    arguments: "<folder>",
    help: "Add a folder to this project's workspace",
    show: Some(|folder, core, _| {
        if folder.is_empty() {
            return Err("Name a folder: /add-dir ../library".into());
        }
        core.start(Job::FindFolder(folder.trim_matches(['"', '\'']).into()));
        Ok(())
    }),
    ..Command::BARE
};

pub static TRUST: Command = Command {
    name: "trust",
    help: "Decide whether to trust this folder and what its files ask for",
    show: Some(|_, core, screen| {
        match core.found.is_trusted && core.withheld().is_empty() {
            true => say("Nothing in this folder waits for your trust.".into(), screen),
            false => trust::open(core, screen),
        }
        Ok(())
    }),
    ..Command::BARE
};

pub static DOCTOR: Command = Command {
    name: "doctor",
    arguments: "[--live]",
    help: "Check the set-up; --live also tries the model",
    show: Some(|flag, core, screen| {
        if !["", "live", "--live"].contains(&flag) {
            return Err("/doctor takes only --live.".into());
        }
        setup::examine(!flag.is_empty(), core, screen);
        Ok(())
    }),
    ..Command::BARE
};
