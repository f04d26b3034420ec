//! `computer`. `.ci/with-tools` installs Xvfb, and `xev` to tell what a window was sent.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use wych::domain::shell::Environment;

use super::{Project, Running, assert_has};
use crate::harness::{Driver, boot, eventually, tool_call};

#[test]
fn it_is_off_until_enabled_and_then_arrives_without_changing_the_tools() {
    let click = || {
        vec![tool_call(
            "a",
            "computer",
            json!({"action": "type", "coordinate": [3, 4], "text": "hi\n"}),
        )]
    };
    let mut wych = Driver::new(boot(80, 24));
    wych.submit("go");
    wych.answer(click());
    wych.answer(vec![wych::domain::Block::text("No such tool.")]);
    wych.submit("/config computer_use true");
    wych.submit("again");
    wych.answer(click());
    let requests = wych.requests();
    let [first, last] = [requests[0].1, requests[2].1].map(|it| serde_json::to_string(it).unwrap());
    assert!(["computer", "SshExec", "WebSearch"].iter().all(|name| !first.contains(name)));
    assert_eq!(requests[0].1.tools, requests[2].1.tools);
    assert_has(&last, "no tool named `computer`");
    assert_has(&last, "now also reaches computer");
    assert!(wych.jobs().is_empty());
    let screen = wych.screen();
    ["Use the mouse or keyboard?", "Click at [3, 4]", r#"Type "hi\n""#]
        .iter()
        .for_each(|it| assert_has(&screen, it));
}

#[tokio::test]
#[ignore = "needs Xvfb and xev"]
async fn a_real_window_is_seen_clicked_and_typed_in() {
    let mut xvfb = Command::new("Xvfb");
    xvfb.args("-displayfd 1 -screen 0 2560x1440x24 -nolisten tcp -terminate".split(' '));
    let mut server = Running(xvfb.stdout(Stdio::piped()).spawn().unwrap());
    let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let display = format!(":{number}");

    let mut project = Project::new();
    project.equipment.computer_use = true;
    let variables = [("DISPLAY".into(), display.clone())].into();
    project.shell.set_environment(Environment { variables, ..Environment::default() });
    let (log, mut xev) = (project.put("log", ""), Command::new("xev"));
    xev.args(["-display", &display, "-geometry", "800x600+1000+400"]).env("LC_ALL", "C.UTF-8");
    let window = Running(xev.stdout(File::create(&log).unwrap()).spawn().unwrap());
    let wait_for = |part: &str| {
        let seen = eventually(|| fs::read_to_string(&log).ok().filter(|it| it.contains(part)));
        seen.unwrap_or_else(|| panic!("no {part:?} in {}", fs::read_to_string(&log).unwrap()))
    };
    wait_for("Expose event");

    let image = project.call("computer", json!({"action": "screenshot"})).await.images.remove(0);
    let picture = image::load_from_memory(&BASE64_STANDARD.decode(&*image.data).unwrap())
        .unwrap()
        .into_rgb8();
    assert_eq!(picture.dimensions(), (1280, 720));
    assert_eq!([picture[(700, 400)].0, picture[(100, 100)].0], [[255; 3], [0; 3]]);

    for input in [
        json!({"action": "right_click", "coordinate": [700, 400]}),
        json!({"action": "scroll", "coordinate": "[700, 400]", "scroll_direction": "down", "scroll_amount": 2}),
        json!({"action": "left_click_drag", "start_coordinate": [700, 400], "coordinate": [750, 450]}),
        json!({"action": "type", "text": "aB!é語\n"}),
        json!({"action": "key", "text": "Ctrl+Page_Down"}),
    ] {
        project.ok("computer", input).await;
    }
    let log = wait_for("Next");
    let values = |kind: &str, before: &str, after: char| -> Vec<&str> {
        let events = log.split("\n\n").filter(|it| it.starts_with(kind));
        events.map(|it| it.split_once(before).unwrap().1.split(after).next().unwrap()).collect()
    };
    assert_eq!(values("ButtonPress", "button ", ','), ["3", "5", "5", "1"]);
    assert_eq!(values("ButtonRelease", "root:(", ')')[2..], ["1401,801", "1501,901"]);
    let keys: Vec<_> = values("KeyPress", "(keysym ", ')')
        .iter()
        .map(|it| it.split(' ').nth(1).unwrap())
        .collect();
    assert_eq!(keys.join(" "), "a Shift_L B Shift_L exclam eacute U8A9E Return Control_L Next");

    let outside = json!({"action": "left_click", "coordinate": [1280, 0]});
    assert_has(&project.error("computer", outside).await, "outside a screenshot of 1280×720");
    // With its last window gone, the server ends by itself and removes its socket.
    drop(window);
    eventually(|| server.0.try_wait().unwrap());
}
