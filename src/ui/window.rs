//! The window's title, and calling the user back when a turn ends or needs an answer.

use std::time::Duration;

use super::Screen;
use super::approval::Dialog;
use crate::agent::{Core, Ending};
use crate::domain::personal::Window as Request;
use crate::domain::{Cmd, OpId, Stamp};

/// Where the terminal does not report focus, this long without a key counts as having looked away.
const AWAY_AFTER: Duration = Duration::from_secs(10);
const MAX_NAME_CELLS: usize = 40;

#[derive(Debug, Default)]
pub struct Window {
    /// `None` until the terminal has reported it.
    pub is_focused: Option<bool>,
    /// When the user last typed.
    pub touched: Stamp,
    /// The last that was set. Clearing it has it set again.
    pub title: String,
    announced: Option<OpId>,
    news: Option<&'static str>,
}

/// How much of the terminal is wych's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    Whole,
    /// An editor or the scrollback has it. A title set now would pass for the user's own, and stay
    /// after wych has gone.
    Lent,
    /// Plain mode gets the bell and nothing else.
    Plain,
}

impl Hold {
    pub fn of(screen: &Screen) -> Self {
        match screen.plain {
            Some(_) => Self::Plain,
            None if screen.guest.is_some() || screen.transcript.is_aside => Self::Lent,
            None => Self::Whole,
        }
    }
}

impl Window {
    pub fn turn_ended(&mut self, ending: &Ending) {
        self.news = match ending {
            Ending::Cancelled | Ending::Declined => None,
            Ending::Finished | Ending::Compacted => Some("finished"),
            _ => Some("stopped early"),
        };
    }

    pub fn sync(&mut self, core: &Core, dialog: Option<&Dialog>, hold: Hold) -> Vec<Cmd> {
        let asking = dialog.map(|dialog| dialog.id);
        // A turn that a queued prompt follows is no reason to come back.
        let mut news = self.news.take().filter(|_| core.agent.is_idle());
        if asking.is_some() && asking != self.announced {
            (self.announced, news) = (asking, Some("needs an answer"));
        }
        let meta = &core.record.meta;
        let folder = meta.cwd.file_name().unwrap_or_default().to_string_lossy();
        let name = if meta.title.is_empty() { &folder } else { meta.title.as_str() };
        let name = wych_widgets::text::truncate(name, MAX_NAME_CELLS);
        let mut requests = Vec::new();
        if let Some(news) =
            news.filter(|_| core.shared.settings.notifications && self.is_away(core))
        {
            requests.push(Request::Bell);
            requests
                .extend((hold != Hold::Plain).then(|| Request::Notify(format!("{name}: {news}"))));
        }
        let mark = match (asking, core.agent.is_idle()) {
            (Some(_), _) => "? ",
            (None, false) => "● ",
            (None, true) => "",
        };
        let title = format!("{mark}{name} · wych");
        if title != self.title {
            self.title.clone_from(&title);
            requests.extend((hold == Hold::Whole).then_some(Request::Title(title)));
        }
        requests.into_iter().map(Cmd::Window).collect()
    }

    fn is_away(&self, core: &Core) -> bool {
        self.is_focused.map_or(core.now.since(self.touched) >= AWAY_AFTER, |is_focused| !is_focused)
    }
}
