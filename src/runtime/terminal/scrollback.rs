//! The transcript as text for the terminal's own screen, from which it scrolls into its history.

use super::pen::Pen;
use crate::app::{RenderCache, State, print};
use crate::ui::transcript::links;

/// What has not been printed yet, in whole lines.
pub fn unprinted(state: &State, cache: &mut RenderCache) -> Vec<u8> {
    let (project, has_links) = (&state.core.record.meta.cwd, state.core.shared.settings.hyperlinks);
    let (mut out, mut is_first) = (Vec::new(), true);
    print(state, cache, |row| {
        // Code is left for the terminal to wrap, so that it copies and reflows as one line.
        if !(std::mem::take(&mut is_first) || (row.continues() && row.gutter_width() == 0)) {
            out.extend_from_slice(b"\r\n");
        }
        let mut pen = Pen::default();
        for (text, style, target) in row.styled().pieces() {
            let url = target.filter(|_| has_links).and_then(|target| links::url(target, project));
            pen.write(text, style.into(), url.as_deref(), &mut out);
        }
        pen.lift(&mut out);
    });
    out.extend_from_slice(if is_first { b"" } else { b"\r\n" });
    out
}
