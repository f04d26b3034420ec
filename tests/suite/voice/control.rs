//! The machine in the reducer, with the test as microphone and engine.

use std::time::Duration;

use serde_json::json;
use wych::app::Msg;
use wych::domain::voice::{Clip, Done, Engine, Job, Sound, Unready};
use wych::domain::{Cmd, OpId};

use crate::harness::{Driver, boot, tool_call};

fn driver(settings: serde_json::Value) -> Driver {
    let mut boot = boot(80, 24);
    boot.config.layers.run["voice"]["enabled"] = true.into();
    wych::domain::settings::merge(&mut boot.config.layers.run, &settings, false);
    Driver::new(boot)
}

trait Dictation {
    fn voice_jobs(&self) -> Vec<Job>;
    fn tell(&mut self, done: Done);
    fn microphone(&self) -> OpId;
    fn is_stopped(&self) -> bool;
    fn prepared(&mut self, result: Result<(), Unready>);
    fn record(&mut self);
    fn sound(&mut self, sound: Sound);
    fn hear(&mut self) -> Clip;
    fn transcribed(&mut self, result: Result<&str, &str>) -> Vec<Clip>;
    fn say(&mut self, text: &str);
    fn close(&mut self);
}

impl Dictation for Driver {
    /// The latest first.
    fn voice_jobs(&self) -> Vec<Job> {
        let job = |cmd: &Cmd| if let Cmd::Voice(job) = cmd { Some(job.clone()) } else { None };
        self.cmds.iter().rev().filter_map(job).collect()
    }

    fn tell(&mut self, done: Done) {
        self.send(Msg::Voice(done));
    }

    fn microphone(&self) -> OpId {
        let op = |job| if let Job::Listen(op, _) = job { Some(op) } else { None };
        self.voice_jobs().into_iter().find_map(op).unwrap()
    }

    fn is_stopped(&self) -> bool {
        self.voice_jobs().contains(&Job::Stop(self.microphone()))
    }

    fn prepared(&mut self, result: Result<(), Unready>) {
        let op = |job| if let Job::Prepare(op, _) = job { Some(op) } else { None };
        self.tell(Done::Prepared(self.voice_jobs().into_iter().find_map(op).unwrap(), result));
    }

    fn record(&mut self) {
        self.press("Alt+V");
        self.tell(Done::Opened(self.microphone(), None));
        self.prepared(Ok(()));
        self.wait(2000);
    }

    fn sound(&mut self, sound: Sound) {
        self.tell(Done::Sound(self.microphone(), sound));
    }

    fn hear(&mut self) -> Clip {
        self.wait(1);
        let clip = Clip { id: self.now.0, length: Duration::from_secs(10) };
        self.tell(Done::Heard(self.microphone(), clip));
        clip
    }

    /// Returns the clips that were asked for.
    fn transcribed(&mut self, result: Result<&str, &str>) -> Vec<Clip> {
        let work = |job| {
            if let Job::Transcribe { op, clips, .. } = job { Some((op, clips)) } else { None }
        };
        let (op, clips) = self.voice_jobs().into_iter().find_map(work).unwrap();
        self.tell(Done::Transcribed(op, result.map(Into::into).map_err(Into::into)));
        clips
    }

    fn say(&mut self, text: &str) {
        self.hear();
        self.transcribed(Ok(text));
    }

    fn close(&mut self) {
        assert!(self.is_stopped());
        self.tell(Done::Closed(self.microphone(), Ok(())));
    }
}

#[test]
fn words_arrive_at_the_caret_and_are_not_sent() {
    let mut app = driver(json!({}));
    app.type_text("Before after");
    app.press("Alt+B");
    app.record();
    app.sound(Sound { level: 50, length: Duration::from_secs(65), ..Sound::default() });
    assert!(app.screen().contains("● 1:05 ████░░░░ · on this machine · Alt+V stops · Esc cancels"));
    app.say("It is one.");
    assert_eq!(app.draft(), "Before It is one. after");
    app.press("Alt+V");
    app.say("long sentence.");
    app.close();
    assert_eq!(app.draft(), "Before It is one long sentence. after");
    assert!(app.requests().is_empty() && !app.screen().contains("Transcribing"));
    app.wait(600_000);
    assert_eq!((&app.voice_jobs()[0], app.state().deadline()), (&Job::Rest, None));
}

#[test]
fn nothing_runs_while_voice_is_off() {
    let mut app = Driver::new(boot(80, 24));
    app.press("Alt+V");
    assert!(app.voice_jobs().is_empty() && app.screen().contains("/voice turns it on"));
    app.submit("/voice ");
    assert!(app.screen().contains("Audio stays on this machine. Model: whisper-base."));
    assert!(!app.screen().contains("/voice turns it on"));
    app.record();
    app.submit("/voice off ");
    assert!(app.is_stopped());
}

#[test]
fn the_history_suggests_nothing_during_a_dictation() {
    let mut app = driver(json!({}));
    app.submit("One. Two.");
    app.type_text("One.");
    assert_eq!(app.screen().matches("One. Two.").count(), 2);
    app.record();
    assert_eq!(app.screen().matches("One. Two.").count(), 1);
}

#[test]
fn enter_waits_for_the_last_words() {
    let mut app = driver(json!({}));
    app.record();
    app.say("One.");
    app.press("Enter");
    app.hear();
    app.close();
    assert!(app.requests().is_empty() && app.screen().contains("Transcribing, then sending"));
    app.transcribed(Ok("Two."));
    assert_eq!(app.requests()[0].1.messages.last().unwrap().text(), "One. Two.");
}

#[test]
fn esc_takes_back_only_the_dictation_and_spares_the_turn() {
    let mut app = driver(json!({}));
    app.submit("Work");
    app.type_text("Typed");
    app.record();
    app.say("Spoken.");
    let waiting = app.hear();
    app.press("Esc");
    let late = app.hear();
    app.transcribed(Ok("Too late."));
    assert_eq!(app.draft(), "Typed");
    assert!(app.is_stopped() && !app.cmds.iter().any(|cmd| matches!(cmd, Cmd::Cancel(_))));
    assert!([waiting, late].iter().all(|it| app.voice_jobs().contains(&Job::Forget(vec![*it]))));
    app.press("Ctrl+_");
    assert_eq!(app.draft(), "Typed Spoken.");
}

#[test]
fn a_failure_keeps_the_audio_and_the_recording() {
    let mut app = driver(json!({}));
    app.record();
    let first = app.hear();
    app.transcribed(Err("It broke."));
    let (second, third) = (app.hear(), app.hear());
    assert!(!app.is_stopped() && app.screen().contains("Your speech is kept. It broke."));
    app.press("Enter");
    app.close();
    app.transcribed(Err("It broke."));
    assert!(app.screen().contains("0:30 of speech is kept · Alt+V tries again · Esc discards it"));
    assert!(!app.voice_jobs().iter().any(|job| matches!(job, Job::Forget(_))));
    app.press("Alt+V");
    app.prepared(Ok(()));
    assert_eq!(app.transcribed(Ok("One.")), [first, second]);
    assert_eq!(app.transcribed(Ok("Two.")), [third]);
    assert_eq!((app.draft(), app.requests().len()), ("One. Two.", 0));
}

#[test]
fn an_engine_that_is_not_ready_stops_the_recording_only_before_any_speech() {
    for quiet in [None, Some(Duration::ZERO)] {
        let mut app = driver(json!({}));
        app.press("Alt+V");
        app.sound(Sound { quiet, ..Sound::default() });
        app.prepared(Err(Unready::Failed("It is away.".into())));
        assert!(app.screen().contains("It is away.") && app.is_stopped() == quiet.is_none());
    }
}

#[test]
fn an_approval_waits_for_the_dictation() {
    let mut app = driver(json!({}));
    app.submit("Work");
    app.record();
    app.answer(vec![tool_call("1", "Bash", json!({ "command": "make install" }))]);
    app.wait(10_000);
    assert!(app.screen().contains("make install") && app.screen().contains("Alt+V stops"));
    app.say("And then test.");
    app.wait(10_000);
    assert_eq!(app.draft(), "And then test.");
    app.press("Enter");
    app.close();
    assert!(app.jobs().is_empty() && app.screen().contains("next step: And then test."));
    app.wait(10_000);
    app.press("Enter");
    assert_eq!(app.jobs().len(), 1);
}

#[test]
fn a_held_key_that_repeats_toggles_once() {
    let mut app = driver(json!({}));
    let hold = |app: &mut Driver| {
        for pause in [600].into_iter().chain([30; 50]).chain([3000]) {
            app.press("Alt+V");
            app.wait(pause);
        }
    };
    hold(&mut app);
    let microphone = app.microphone();
    assert!(!app.is_stopped());
    hold(&mut app);
    assert!(app.is_stopped() && app.microphone() == microphone);
}

#[test]
fn a_quick_second_press_still_stops() {
    let mut app = driver(json!({}));
    app.press("Alt+V");
    app.wait(700);
    app.press("Alt+V");
    app.wait(250);
    assert!(app.is_stopped());
}

#[test]
fn letting_go_stops_a_hold_but_not_a_tap() {
    for (millis, typed, stops) in [(3000, "", true), (100, "", false), (3000, "x", false)] {
        let mut app = driver(json!({}));
        app.press("Alt+V");
        app.wait(millis);
        app.type_text(typed);
        app.send(Msg::KeyUp);
        assert_eq!(app.is_stopped(), stops);
    }
}

#[test]
fn a_new_recording_need_not_wait_for_the_last() {
    let mut app = driver(json!({}));
    app.record();
    app.press("Alt+V");
    app.hear();
    app.close();
    app.wait(2000);
    app.press("Alt+V");
    app.hear();
    app.transcribed(Ok("One."));
    app.transcribed(Ok("Two."));
    assert!(app.draft() == "One. Two." && !app.is_stopped());
}

#[test]
fn vim_takes_dictation_in_either_mode() {
    let mut app = driver(json!({ "vim": true }));
    app.type_text("first last");
    app.press("Esc 0");
    app.record();
    app.say("One.");
    app.press("Alt+V");
    app.hear();
    app.close();
    app.press("Esc");
    app.transcribed(Ok("Two."));
    assert_eq!(app.draft(), "first One. Two. last");
    app.type_text("A");
    app.wait(2000);
    app.record();
    app.say("Three.");
    app.type_text("!");
    assert_eq!(app.draft(), "first One. Two. last Three.!");
}

#[test]
fn text_waits_while_an_editor_has_the_draft() {
    let mut app = driver(json!({}));
    app.record();
    app.hear();
    app.press("Ctrl+G");
    app.close();
    app.transcribed(Ok("Spoken."));
    app.send(Msg::Returned(Ok("Edited".into())));
    assert_eq!(app.draft(), "Edited Spoken.");
}

#[test]
fn hands_free_sends_after_a_silence_but_never_a_command() {
    for (typed, heard, sent) in [("", "! Go.", Some("Go.")), ("!", "make", None), ("Hm", "", None)]
    {
        let mut app = driver(json!({ "voice": { "hands_free": true } }));
        app.type_text(typed);
        app.record();
        app.sound(Sound { length: Duration::from_secs(9), ..Sound::default() });
        app.say(heard);
        assert!(!app.is_stopped());
        app.sound(Sound { quiet: Some(Duration::from_secs(2)), ..Sound::default() });
        app.close();
        let prompt = app.requests().first().map(|(_, it)| it.messages.last().unwrap().text());
        assert_eq!((prompt.as_deref(), app.jobs().len()), (sent, 0));
    }
}

#[test]
fn the_limit_is_announced_and_loses_nothing() {
    let mut app = driver(json!({}));
    app.record();
    app.sound(Sound { length: Duration::from_secs(29 * 60), ..Sound::default() });
    assert!(app.screen().contains("Recording stops at 30:00."));
    app.sound(Sound { length: Duration::from_secs(30 * 60), ..Sound::default() });
    app.say("The end.");
    app.close();
    assert_eq!(app.draft(), "The end.");
}

#[test]
fn a_model_is_downloaded_only_with_consent() {
    for (keys, downloads) in [("Enter", false), ("Esc", false), ("Down Enter", true)] {
        let mut app = driver(json!({}));
        app.press("Alt+V");
        let Job::Prepare(_, request) = &app.voice_jobs()[0] else { panic!() };
        let Engine::Device(weights) = request.engine.clone() else { panic!() };
        app.prepared(Err(Unready::Missing(weights)));
        app.close();
        assert!(app.screen().contains("293 MB"));
        app.press(keys);
        assert_eq!(app.voice_jobs().iter().any(|it| matches!(it, Job::Download(..))), downloads);
        if let Job::Download(op, _) = app.voice_jobs()[0] {
            app.tell(Done::Downloading(op, 25));
            assert!(app.screen().contains("Downloading whisper-base █████░░░░░░░░░░░░░░░ 25%"));
        }
    }
}
