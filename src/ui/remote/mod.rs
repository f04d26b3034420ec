//! Remote control: a web page as a second view of the TUI's state.

mod html;
pub mod panel;
pub mod patch;
mod qr;

use super::Screen;
use super::overlay::{Canvas, Closed, Cx, Flow, Handler, Page, Text};
use super::transcript::Level;
use crate::agent::{Core, Output};
use crate::domain::Cmd;
use crate::domain::remote::{Job, Offer, Reach};

#[derive(Debug, Default)]
pub struct Remote {
    pub is_on: bool,
    /// `None` until the page can be reached.
    pub offer: Option<Offer>,
    /// Why it cannot be reached for now.
    pub trouble: Option<String>,
    pub pages: usize,
    /// What pages have sent, so that it is never given back to the terminal's draft.
    pub sent: Vec<String>,
    /// Whether the link is to be shown as a QR code once there is one.
    pub wants_code: bool,
}

impl Remote {
    pub fn status(&self) -> String {
        let offer = match (&self.offer, &self.trouble) {
            _ if !self.is_on => return "Remote control is off. /rc start turns it on.".into(),
            (_, Some(why)) => return format!("Remote control is trying the relay again: {why}"),
            (None, _) => return "Remote control is starting.".into(),
            (Some(offer), _) => offer,
        };
        let pages = match self.pages {
            0 => String::new(),
            1 => " One page is open.".into(),
            count => format!(" {count} pages are open."),
        };
        format!("Remote control is on: {}\n{}{pages}", offer.link, advice(offer))
    }
}

fn advice(offer: &Offer) -> String {
    let warning = "Whoever has this link can do all that you can here.";
    match &offer.reach {
        Reach::ThisMachine => format!(
            "{warning} It works on this machine only; for a phone, set `remote_control_address` \
             or use a relay."
        ),
        Reach::Network(fingerprint) => format!(
            "{warning} The browser will ask about a certificate, whose SHA-256 is {fingerprint}."
        ),
        Reach::Proxy | Reach::Relay => warning.into(),
    }
}

pub fn start(core: &mut Core, screen: &mut Screen) {
    let settings = &core.shared.settings;
    let (address, url) =
        (settings.remote_control_address.clone(), settings.remote_control_url.clone());
    core.outputs.push(Output::Cmd(Cmd::Remote(Job::Start { address, url })));
    screen.remote = Remote { is_on: true, ..Remote::default() };
}

pub fn stop(core: &mut Core, screen: &mut Screen) {
    core.outputs.push(Output::Cmd(Cmd::Remote(Job::Stop)));
    screen.remote = Remote::default();
    screen.transcript.note(Level::Info, "Remote control is off, and its link no longer works.");
}

pub fn show_code(screen: &mut Screen) {
    let Some(offer) = &screen.remote.offer else { return screen.remote.wants_code = true };
    let (code, status) = (qr::lines(&offer.link), screen.remote.status());
    let canvas = Canvas::of(screen);
    let fits = code.len() <= canvas.body_height() && code.len() * 2 <= canvas.width;
    let code = if fits { Text::Lines(code) } else { "The code needs a larger window.".into() };
    let text = Text::Parts(vec![code, status.into()]);
    let title = match offer.reach {
        Reach::ThisMachine => "This link works on this machine only",
        _ => "Scan this with your phone",
    };
    screen.overlays.open(Page::new(title, text), Code);
}

#[derive(Debug)]
pub struct Code;

impl Handler for Code {
    type Widget = Page;

    fn handle(&mut self, _: Closed, _: Cx<Self>) -> Flow {
        Flow::Close
    }
}
