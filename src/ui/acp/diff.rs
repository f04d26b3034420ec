//! A file's change as an editor shows it: the old and the new text of each hunk.

use serde_json::{Value, json};

use super::calls::prose;
use crate::domain::FileChange;

#[derive(Default)]
struct Hunk {
    line: u64,
    old: String,
    new: String,
}

/// The fields of a tool call that show `changes`, after `content`.
pub fn fields<'a>(changes: impl Iterator<Item = &'a FileChange>, mut content: Vec<Value>) -> Value {
    let mut locations = Vec::new();
    for change in changes {
        let (path, (hunks, cut)) = (change.path.to_string_lossy(), hunks(&change.diff));
        locations.push(json!({ "path": path, "line": hunks.first().map(|hunk| hunk.line) }));
        content.extend(hunks.into_iter().map(|Hunk { old, new, .. }| {
            let old = (!change.created).then_some(old);
            json!({ "type": "diff", "path": path, "oldText": old, "newText": new })
        }));
        content.extend(cut.map(prose));
    }
    match locations.is_empty() {
        true => json!({ "content": content }),
        false => json!({ "content": content, "locations": locations }),
    }
}

/// With the note that ends a diff that was cut.
fn hunks(diff: &str) -> (Vec<Hunk>, Option<&str>) {
    let (mut hunks, mut last_sign) = (Vec::<Hunk>::new(), "");
    for line in diff.split_inclusive('\n') {
        let Some((sign, text)) = line.split_at_checked(1) else { continue };
        if sign == "@" {
            let start = text.split_once('+').and_then(|(_, new)| new.split([',', ' ']).next());
            let line = start.and_then(|it| it.parse().ok()).unwrap_or(1);
            hunks.push(Hunk { line: u64::max(line, 1), ..Hunk::default() });
            continue;
        }
        let is_note = sign == "\\";
        if is_note && !text.starts_with(" No newline") {
            return (hunks, Some(text.trim()));
        }
        last_sign = if is_note { last_sign } else { sign };
        let Some(Hunk { old, new, .. }) = hunks.last_mut() else { continue };
        for (side, other_sign) in [(old, "+"), (new, "-")] {
            match (last_sign == other_sign, is_note) {
                (true, _) => {}
                (false, true) => drop(side.pop()),
                (false, false) => side.push_str(text),
            }
        }
    }
    (hunks, None)
}
