//! Getting ready to dictate: the status, the choice of a microphone, and the model's download.

use super::{Download, request, run};
use crate::agent::Core;
use crate::domain::settings::{Change, Edit, Scope};
use crate::domain::voice::{Device, Engine, Job, Request, Unready, Weights};
use crate::ui::Screen;
use crate::ui::keymap::Action;
use crate::ui::overlay::{Cx, Flow, Handler, Item, Picked, Picker};
use crate::ui::transcript::Level;

const DEVICE: &str = "voice.device";

/// Says how dictation is set up, and has the microphone and the engine looked at.
pub fn status(core: &mut Core, screen: &mut Screen) -> Result<(), String> {
    let Request { engine, language, repository, .. } = request::in_session(core, "")?;
    let (voice, key) = (&core.shared.settings.voice, screen.keymap.label(Action::Dictate));
    let state = match (voice.enabled, voice.hands_free) {
        (false, _) => "Voice is off. /voice turns it on.".into(),
        (true, false) => format!("Voice is on. {key} starts and stops a recording."),
        (true, true) => format!("Voice is on, hands-free. {key} starts, and a silence sends."),
    };
    let (model, with) = match &engine {
        Engine::Device(weights) => (&weights.name, ""),
        Engine::Server(server) if repository.is_none() => (&server.model, ""),
        Engine::Server(server) => (&server.model, ", with some of this project's words"),
    };
    let language = language.as_deref().unwrap_or("detected");
    let text = format!("{state}\nAudio {engine}{with}. Model: {model}. Language: {language}.");
    screen.transcript.note(Level::Info, text);
    run(Job::Examine(voice.source(), engine), core);
    Ok(())
}

pub fn examined(
    microphone: Result<String, String>,
    engine: Result<(), Unready>,
    core: &Core,
    screen: &mut Screen,
) {
    match microphone {
        Ok(name) => screen.transcript.note(Level::Info, format!("Microphone: {name}.")),
        Err(why) => screen.transcript.note(Level::Warning, why),
    }
    match engine {
        Ok(()) => {}
        Err(Unready::Missing(weights)) if core.shared.settings.voice.enabled => {
            ask(weights, screen)
        }
        Err(why) => screen.transcript.note(Level::Warning, why.to_string()),
    }
}

/// Asks for consent to a download. It comes unannounced, so the answer selected is no.
pub fn ask(weights: Weights, screen: &mut Screen) {
    if screen.voice.download.is_some() || screen.overlays.find::<Consent>().is_some() {
        return;
    }
    let Weights { name, folder, megabytes } = &weights;
    let intro = format!(
        "To transcribe on this machine, wych needs OpenAI's {name}: {} MB from Hugging Face, \
         once, into {}.",
        megabytes.unwrap_or_default(),
        folder.display()
    );
    let items = [Item::new("Not now", false), Item::new("Download", true)];
    let picker = Picker::menu("Download the speech model?", items).intro(intro);
    screen.overlays.open(picker, Consent(weights));
}

#[derive(Debug)]
struct Consent(Weights);

impl Handler for Consent {
    type Widget = Picker<bool>;

    fn handle(&mut self, picked: Picked<bool>, Cx { core, screen, .. }: Cx<Self>) -> Flow {
        match picked {
            Picked::Chosen(true) => {
                let op = core.shared.ops.fresh();
                screen.voice.download =
                    Some(Download { op, name: self.0.name.clone(), percent: 0 });
                run(Job::Download(op, self.0.clone()), core);
            }
            Picked::Chosen(false) | Picked::Cancelled => {}
            _ => return Flow::Stay,
        }
        Flow::Close
    }
}

pub fn choose(devices: Vec<Device>, core: &Core, screen: &mut Screen) {
    let chosen = &core.shared.settings.voice.device;
    let item = |name, id: Option<String>| Item::new(name, id.clone()).current(id == *chosen);
    let devices = devices.into_iter().map(|Device { id, name }| item(name, Some(id)));
    let items = [item("The system's default".into(), None)].into_iter().chain(devices);
    screen.overlays.open(Picker::new("Microphone", items), ChooseDevice);
}

#[derive(Debug)]
struct ChooseDevice;

impl Handler for ChooseDevice {
    type Widget = Picker<Option<String>>;

    fn handle(
        &mut self,
        picked: Picked<Option<String>>,
        Cx { core, screen, .. }: Cx<Self>,
    ) -> Flow {
        let change = match picked {
            Picked::Chosen(Some(id)) => Change::set(DEVICE, id),
            Picked::Chosen(None) => Change { key: DEVICE.into(), edit: Edit::Unset },
            Picked::Cancelled => return Flow::Close,
            _ => return Flow::Stay,
        };
        let result = core.change_setting(Some(Scope::User), change);
        if let Err(why) = result.and_then(|()| status(core, screen)) {
            screen.transcript.note(Level::Error, why);
        }
        Flow::Close
    }
}
