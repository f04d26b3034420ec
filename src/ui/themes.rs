//! The themes on offer, built in and the user's own, and which of them is on screen.

use wych_widgets::theme::{ColorDepth, Theme};

use crate::domain::personal::File;

#[derive(Debug, Default)]
pub struct Themes {
    /// By name. One of these hides a built-in theme, or an earlier one, of the same name.
    own: Vec<(String, Result<Theme, String>)>,
    /// Shown in place of the setting while `/theme` is open.
    pub preview: Option<String>,
    /// The name that was last resolved; `None` once the files have changed.
    shown: Option<String>,
}

impl Themes {
    pub fn read(&mut self, files: &[File]) {
        let own = files.iter().filter_map(|file| {
            let theme = file.parse(|json| Theme::parse(&json.to_string()));
            Some((file.path.file_stem()?.to_str()?.to_lowercase(), theme))
        });
        (self.own, self.shown) = (own.collect(), None);
    }

    /// The built-in ones first.
    pub fn names(&self) -> Vec<&str> {
        let mut names: Vec<&str> = Theme::names().collect();
        for (name, _) in &self.own {
            if !names.contains(&name.as_str()) {
                names.push(name);
            }
        }
        names
    }

    pub fn get(&self, name: &str) -> Result<Theme, String> {
        match self.own.iter().rfind(|(own, _)| *own == name.to_lowercase()) {
            Some((_, theme)) => theme.clone(),
            None => Theme::built_in(name).ok_or_else(|| {
                format!("There is no theme `{name}`. There are: {}.", self.names().join(", "))
            }),
        }
    }

    /// The theme to show, if it may differ from the last. The default stands in for a faulty one.
    pub fn change(&mut self, setting: &str, depth: ColorDepth) -> Option<Theme> {
        let wanted = self.preview.as_deref().unwrap_or(setting);
        if self.shown.as_deref() == Some(wanted) {
            return None;
        }
        self.shown = Some(wanted.into());
        Some(self.get(wanted).unwrap_or_default().degraded(depth))
    }
}
