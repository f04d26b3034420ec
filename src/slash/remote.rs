//! `/remote-control` and `/mobile`.

use super::{Command, Completion, say};
use crate::ui::remote;

pub static REMOTE_CONTROL: Command = Command {
    name: "remote-control",
    aliases: &["rc"],
    arguments: "[start|stop|status]",
    help: "Follow and steer this conversation from a browser",
    complete: |_, _, _| {
        vec![
            Completion::new("start", "Serve the page, under a fresh link"),
            Completion::new("stop", "Close every page, and void the link"),
            Completion::new("status", "Show the link"),
        ]
    },
    show: Some(|action, core, screen| {
        match action {
            "start" if !screen.remote.is_on => remote::start(core, screen),
            "stop" if screen.remote.is_on => remote::stop(core, screen),
            "" | "status" | "start" | "stop" => say(screen.remote.status(), screen),
            _ => return Err("/remote-control takes start, stop or status.".into()),
        }
        Ok(())
    }),
    ..Command::BARE
};

pub static MOBILE: Command = Command {
    name: "mobile",
    help: "Start remote control, and show its link as a QR code",
    show: Some(|_, core, screen| {
        if !screen.remote.is_on {
            remote::start(core, screen);
        }
        remote::show_code(screen);
        Ok(())
    }),
    ..Command::BARE
};
