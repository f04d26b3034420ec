//! Tells the model of the output style and the skills, and again whenever they change.
//!
//! As with instruction files, what it has been told is read from the history itself.

use std::sync::Arc;

use super::{Agent, Context, Shared, Turn, prompt};
use crate::domain::Block;
use crate::domain::library::{Skill, Style};
use crate::tools::skill;

const STYLE: &str = "Output style: ";
const SKILLS: &str = "Skills: ";
/// For the whole list of skills, however many there are.
const MAX_LIST_BYTES: usize = 8 * 1024;
/// A description that would be shorter says too little to be worth its bytes.
const MIN_DESCRIPTION_BYTES: usize = 16;

impl Shared {
    /// The built-in ones, and then those from files, which may take their place.
    pub fn styles(&self) -> impl Iterator<Item = Arc<Style>> {
        let files = &self.library.styles;
        let built_in =
            Style::built_in().filter(|it| !files.iter().any(|own| own.is_called(&it.name)));
        built_in.map(Arc::new).chain(files.iter().cloned())
    }

    pub fn style(&self, name: &str) -> Option<Arc<Style>> {
        self.styles().find(|style| style.is_called(name))
    }
}

impl Agent {
    pub(super) fn tell_of_library(&mut self, turn: &mut Turn, cx: &Context) {
        if cx.child.is_none() {
            let prompts = self.inbox.iter().rev();
            turn.style =
                prompts.filter_map(|it| Style::asked_for(&it.text)).chain(turn.style).next();
            let style = cx.shared.style(turn.style.unwrap_or(&cx.shared.settings.output_style));
            let text = style.filter(|it| !it.prompt.is_empty()).map(|it| prompt::style(&it));
            self.keep_told(STYLE, text, prompt::NO_STYLE);
        }
        let skills: Vec<_> = cx.shared.offered_skills().collect();
        let has_any = !skills.is_empty() && self.setup.tools.offers(skill::NAME);
        self.keep_told(SKILLS, has_any.then(|| list(&skills)), prompt::NO_SKILLS);
    }

    /// Says `text` unless that is the latest notice under `heading`. `none` takes such a one back.
    pub(super) fn keep_told(&mut self, heading: &str, text: Option<String>, none: &str) {
        let mut blocks = self.history.iter().flat_map(|message| &message.content).rev();
        let told = blocks.find_map(|block| match block {
            Block::Notice { text } => text.strip_prefix(heading),
            _ => None,
        });
        let text = text.as_deref().unwrap_or(none);
        if told.unwrap_or(none) != text {
            self.notify(format!("{heading}{text}"));
        }
    }
}

/// The longest descriptions are cut until all of them fit.
fn list(skills: &[&Arc<Skill>]) -> String {
    let names: usize = skills.iter().map(|it| it.name.len() + "\n- : ".len()).sum();
    let mut room = MAX_LIST_BYTES.saturating_sub(names);
    let mut lengths: Vec<_> = skills.iter().map(|it| it.description.len()).collect();
    lengths.sort_unstable();
    let mut cap = 0;
    for (done, length) in lengths.iter().enumerate() {
        cap = room / (lengths.len() - done);
        room -= cap.min(*length);
    }
    let mut list = prompt::SKILLS.to_owned();
    for Skill { name, description, .. } in skills.iter().map(|it| &***it) {
        if list.len() > prompt::SKILLS.len() + MAX_LIST_BYTES {
            return list + "\nThere are more, which the user can name.";
        }
        list += &match &description[..description.floor_char_boundary(cap)] {
            _ if cap < MIN_DESCRIPTION_BYTES => format!("\n- {name}"),
            description => format!("\n- {name}: {description}"),
        };
    }
    list
}
