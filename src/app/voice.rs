//! Routes dictation: its keys, which come before every other layer's, and the answers to its jobs.

use std::mem;
use std::time::Duration;

use super::draft::{draft, is_busy};
use super::{Msg, tui};
use crate::agent::Core;
use crate::domain::voice::{self, Done, Job, Request, Sound, Unready};
use crate::domain::{Code, Key, OpId};
use crate::ui::Screen;
use crate::ui::composer::Edit;
use crate::ui::keymap::Action;
use crate::ui::transcript::Level;
use crate::ui::voice::view::{DEAD, OFF};
use crate::ui::voice::{
    MAX_RECORDING, Microphone, Sending, Take, Voice, Work, joint, request, run, setup,
};

/// The silence that ends a hands-free recording.
const LAST_WORD: Duration = Duration::from_secs(2);
/// The model's memory is given back after this long without dictation.
const REST_AFTER: Duration = Duration::from_secs(300);
const NO_SPEECH: &str = "No speech was heard.";

/// Gives the message back unless it was dictation's.
pub fn handle(core: &mut Core, screen: &mut Screen, msg: Msg) -> Option<Msg> {
    match msg {
        Msg::Voice(done) => receive(core, screen, done),
        Msg::KeyUp if screen.voice.trigger.release(core.now) => stop(core, &mut screen.voice),
        Msg::Key(key) if press(core, screen, key) => {}
        _ => return Some(msg),
    }
    None
}

/// Whether the key that interrupts has nothing more pressing to do than to drop kept audio.
pub fn can_discard(core: &Core, screen: &Screen) -> bool {
    !is_busy(core, screen) && screen.overlays.is_empty()
}

/// Has Enter wait for the words that are still on their way. False if there are none.
pub fn defer_send(core: &mut Core, screen: &mut Screen) -> bool {
    let waits = screen.voice.is_dictating() && !screen.composer.text().starts_with('/');
    if let Some(take) = screen.voice.take.as_mut().filter(|_| waits) {
        take.sending = Some(Sending::Enter);
        stop(core, &mut screen.voice);
    }
    waits
}

/// Moves the machine on.
pub fn step(core: &mut Core, screen: &mut Screen) {
    if screen.voice.trigger.tick(core.now) {
        toggle(core, screen);
    }
    let is_on = core.shared.settings.voice.enabled;
    screen.hint.take_if(|(text, _)| is_on && text == OFF);
    // A microphone is never open where its line cannot be seen.
    if !is_on || screen.guest.is_some() || screen.transcript.is_aside {
        stop(core, &mut screen.voice);
    }
    if let Some(download) = screen.voice.download.take_if(|_| !is_on) {
        run(Job::Stop(download.op), core);
    }
    if screen.voice.rest.take_if(|due| core.now >= *due || !is_on).is_some() {
        run(Job::Rest, core);
    }
    if screen.voice.take.is_none() || screen.guest.is_some() {
        return;
    }
    place(core, screen);
    let Voice { microphone, closing, clips, work, failure, .. } = &screen.voice;
    if microphone.is_none() && closing.is_empty() && clips.is_empty() {
        // Even with no speech, the user should hear of an engine that cannot work.
        if work.is_none() {
            finish(core, screen);
        }
    } else if work.is_none() && failure.is_none() && !clips.is_empty() {
        transcribe(core, screen);
    }
}

/// False if the key is left to the layers below.
fn press(core: &mut Core, screen: &mut Screen, key: Key) -> bool {
    let (action, is_on) = (screen.keymap.action(key), core.shared.settings.voice.enabled);
    let is_free = screen.overlays.is_empty() && !screen.transcript.is_aside;
    if action == Some(Action::Dictate) && (screen.voice.take.is_some() || (is_on && is_free)) {
        if screen.voice.trigger.press(core.now) {
            toggle(core, screen);
        }
        return true;
    }
    // The next key to come up may be this one.
    screen.voice.trigger.down = None;
    if action == Some(Action::Suspend) {
        stop(core, &mut screen.voice);
    }
    let Voice { microphone, take: Some(_), .. } = &screen.voice else { return false };
    // In vim mode, Esc after a recording is the way to edit its text.
    let interrupts = screen.keymap.keys(Action::Interrupt).contains(&&*key.to_string());
    let cancels = match screen.voice.is_stuck() {
        true => interrupts && can_discard(core, screen),
        false if microphone.is_some() && key == Key::plain(Code::Esc) => true,
        false => interrupts || action == Some(Action::Cancel),
    };
    if !cancels || !is_free {
        return false;
    }
    cancel(core, screen);
    true
}

fn toggle(core: &mut Core, screen: &mut Screen) {
    if screen.voice.microphone.is_some() {
        return stop(core, &mut screen.voice);
    }
    let is_retry = screen.voice.is_stuck();
    if let Some(download) = &screen.voice.download {
        return screen.hint(format!("{} is still downloading", download.name), core.now);
    }
    let Some(request) = request(core, screen) else { return };
    let voice = &mut screen.voice;
    (voice.failure, voice.rest) = (None, None);
    let (unplaced, placed) = Default::default();
    let engine = request.engine.clone();
    let new = Take { engine, unplaced, placed, if_empty: Some(NO_SPEECH), sending: None };
    voice.take.get_or_insert(new).sending = None;
    if !is_retry && core.shared.settings.voice.enabled {
        let op = core.shared.ops.fresh();
        voice.microphone = Some(Microphone { op, sound: None, doubt: None });
        voice.trigger.down = Some(core.now);
        run(Job::Listen(op, core.shared.settings.voice.source()), core);
    }
    if voice.work.is_none() {
        let op = core.shared.ops.fresh();
        voice.work = Some(Work { op, clips: 0 });
        run(Job::Prepare(op, request), core);
    }
}

/// Says why if there is none.
fn request(core: &Core, screen: &mut Screen) -> Option<Box<Request>> {
    match request::in_session(core, screen.composer.text()) {
        Ok(request) => {
            screen.voice.take.iter_mut().for_each(|take| take.engine = request.engine.clone());
            Some(Box::new(request))
        }
        Err(why) => {
            fail(why, screen);
            None
        }
    }
}

fn stop(core: &mut Core, voice: &mut Voice) {
    let Some(microphone) = voice.microphone.take() else { return };
    voice.closing.push(microphone.op);
    // What failed during the recording gets another try now.
    (voice.failure, voice.trigger.down) = (None, None);
    run(Job::Stop(microphone.op), core);
}

fn cancel(core: &mut Core, screen: &mut Screen) {
    let was_stuck = screen.voice.is_stuck();
    let Some(take) = abandon(core, &mut screen.voice) else { return };
    if !was_stuck && draft(core, screen, |composer| take.placed.remove(composer)) {
        let undo = screen.keymap.label(Action::Edit(Edit::Undo));
        screen.hint(format!("{undo} brings the words back"), core.now);
    }
}

/// Ends the dictation, and drops whatever is not yet text.
fn abandon(core: &mut Core, voice: &mut Voice) -> Option<Take> {
    stop(core, voice);
    voice.work.take().into_iter().for_each(|work| run(Job::Stop(work.op), core));
    if !voice.clips.is_empty() {
        run(Job::Forget(mem::take(&mut voice.clips)), core);
    }
    (voice.closing, voice.failure, voice.rest) = (Vec::new(), None, Some(core.now + REST_AFTER));
    voice.take.take()
}

fn finish(core: &mut Core, screen: &mut Screen) {
    let Some(take) = abandon(core, &mut screen.voice) else { return };
    take.if_empty.into_iter().for_each(|why| screen.transcript.note(Level::Warning, why));
    let is_sent = match take.sending {
        Some(Sending::Enter) => true,
        // A command is never run unread.
        Some(Sending::Silence) => {
            !take.placed.text.is_empty() && !screen.composer.text().starts_with(['!', '/', '#'])
        }
        None => false,
    };
    if is_sent && screen.overlays.is_empty() {
        tui::act(core, screen, Action::Submit);
    }
}

fn transcribe(core: &mut Core, screen: &mut Screen) {
    let Some(request) = request(core, screen) else { return };
    let (voice, op) = (&mut screen.voice, core.shared.ops.fresh());
    let clips = voice.clips[..voice::batch(voice.clips.iter().map(|clip| clip.length))].to_vec();
    let before = voice.take.iter().map(|take| take.placed.text.trim()).collect();
    voice.work = Some(Work { op, clips: clips.len() });
    run(Job::Transcribe { op, request, clips, before }, core);
}

fn place(core: &Core, screen: &mut Screen) {
    let Some(take) = screen.voice.take.as_mut().filter(|it| !it.unplaced.is_empty()) else {
        return;
    };
    let (text, mut placed) = (mem::take(&mut take.unplaced), mem::take(&mut take.placed));
    let is_on = screen.vim.as_ref().is_some_and(|modal| !modal.is_typing());
    draft(core, screen, |composer| placed.add(&text, composer, is_on));
    screen.voice.take.iter_mut().for_each(|take| take.placed = mem::take(&mut placed));
}

/// The queue stands still, and nothing is sent, until the user has seen why.
fn fail(why: String, screen: &mut Screen) {
    if let Some(take) = &mut screen.voice.take {
        (take.if_empty, take.sending, screen.voice.failure) = (None, None, Some(why.clone()));
    }
    screen.transcript.note(Level::Error, why);
}

fn receive(core: &mut Core, screen: &mut Screen, done: Done) {
    let voice = &mut screen.voice;
    let is_open = |op: OpId| voice.microphone.as_ref().is_some_and(|it| it.op == op);
    let is_heard = |op: OpId| is_open(op) || voice.closing.contains(&op);
    match done {
        Done::Opened(op, doubt) if is_open(op) => {
            voice.microphone = Some(Microphone { op, sound: Some(Sound::default()), doubt });
        }
        Done::Sound(op, sound) if is_open(op) => listen(sound, core, screen),
        Done::Heard(op, clip) if is_heard(op) => voice.clips.push(clip),
        Done::Heard(_, clip) => run(Job::Forget(vec![clip]), core),
        Done::Closed(op, result) if is_heard(op) => {
            if voice.microphone.take_if(|it| it.op == op).is_some() {
                (voice.failure, voice.trigger.down) = (None, None);
            }
            voice.closing.retain(|it| *it != op);
            if let (Err(why), Some(take)) = (result, &mut voice.take) {
                (take.if_empty, take.sending) = (None, None);
                screen.transcript.note(Level::Error, why);
            }
        }
        Done::Prepared(op, result) if voice.work.take_if(|it| it.op == op).is_some() => {
            let Err(why) = result else { return };
            // Someone who is speaking may not be looking, and is not cut off.
            if voice.microphone.as_ref().and_then(|it| it.sound?.quiet).is_none() {
                stop(core, voice);
            }
            fail(why.to_string(), screen);
            if let Unready::Missing(weights) = why {
                setup::ask(weights, screen);
            }
        }
        Done::Transcribed(op, result) if let Some(work) = voice.work.take_if(|it| it.op == op) => {
            let text = match result {
                Ok(text) => text,
                Err(why) => return fail(why, screen),
            };
            run(Job::Forget(voice.clips.drain(..work.clips).collect()), core);
            if let Some(take) = voice.take.as_mut().filter(|_| !text.is_empty()) {
                take.unplaced = format!("{}{}{text}", take.unplaced, joint(&take.unplaced, &text));
                take.if_empty = None;
            }
        }
        Done::Downloading(op, percent) => {
            voice.download.iter_mut().filter(|it| it.op == op).for_each(|it| it.percent = percent);
        }
        Done::Downloaded(op, result) if let Some(it) = voice.download.take_if(|it| it.op == op) => {
            let key = screen.keymap.label(Action::Dictate);
            let (level, text) = match result {
                Ok(()) => (Level::Info, format!("{} is ready. Press {key} and speak.", it.name)),
                Err(why) => (Level::Error, format!("{why} /voice on goes on where it stopped.")),
            };
            screen.transcript.note(level, text);
        }
        Done::Examined { microphone, engine } => setup::examined(microphone, engine, core, screen),
        Done::Devices(Ok(devices)) => setup::choose(devices, core, screen),
        Done::Devices(Err(why)) => screen.transcript.note(Level::Error, why),
        _ => {}
    }
}

fn listen(sound: Sound, core: &mut Core, screen: &mut Screen) {
    let Voice { microphone: Some(microphone), take: Some(take), .. } = &mut screen.voice else {
        return;
    };
    microphone.sound = Some(sound);
    take.if_empty = take.if_empty.and(Some(if sound.is_dead { DEAD } else { NO_SPEECH }));
    if core.shared.settings.voice.hands_free && sound.quiet >= Some(LAST_WORD) {
        take.sending = Some(Sending::Silence);
    } else if sound.length >= MAX_RECORDING {
        let minutes = MAX_RECORDING.as_secs() / 60;
        screen
            .transcript
            .note(Level::Warning, format!("A recording ends after {minutes} minutes."));
    } else {
        return;
    }
    stop(core, &mut screen.voice);
}
