//! Keeps instructions within their budget. The longest files are cut first, so that one long file
//! cannot push out a short one.

use crate::domain::{InstructionFile, Instructions, Layer};

const INSTRUCTION_BYTES: usize = 32 << 10;
const NOTE_BYTES: usize = 8 << 10;

const REST_LEFT_OUT: &str = "[The rest is left out. Read the file if it may matter.]";
const OLDER_LEFT_OUT: &str = "[Older notes are left out.]";

pub fn apply(found: &mut Instructions) {
    let (notes, others) = found.files.iter_mut().partition(|file| is_notes(file));
    found.problems.extend(share(others, INSTRUCTION_BYTES, "instruction files"));
    found.problems.extend(share(notes, NOTE_BYTES, "notes"));
}

fn is_notes(file: &InstructionFile) -> bool {
    matches!(file.layer, Layer::Notes(_))
}

/// Returns a sentence about what was cut, if anything was.
fn share(mut files: Vec<&mut InstructionFile>, budget: usize, what: &str) -> Option<String> {
    files.sort_by_key(|file| file.text.len());
    let (count, mut left, mut cut) = (files.len(), budget, Vec::new());
    for (done, file) in files.into_iter().enumerate() {
        let fair = left / (count - done);
        left -= fair.min(file.text.len());
        if file.text.len() > fair {
            file.text =
                if is_notes(file) { end(&file.text, fair) } else { start(&file.text, fair) };
            cut.push(file.path.display().to_string());
        }
    }
    let kib = budget >> 10;
    (!cut.is_empty()).then(|| format!("Cut short, as {what} share {kib} KiB: {}.", cut.join(", ")))
}

fn start(text: &str, bytes: usize) -> String {
    let kept = &text[..text.floor_char_boundary(bytes)];
    let whole_lines = kept.rsplit_once('\n').filter(|(lines, _)| lines.len() > bytes / 2);
    format!("{}\n{REST_LEFT_OUT}", whole_lines.map_or(kept, |(lines, _)| lines))
}

fn end(text: &str, bytes: usize) -> String {
    let kept = &text[text.ceil_char_boundary(text.len() - bytes)..];
    format!("{OLDER_LEFT_OUT}\n{}", kept.split_once('\n').map_or(kept, |(_, lines)| lines))
}
