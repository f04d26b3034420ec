//! The `:` line. A command that Vim does not have is taken for a slash command.

mod address;
mod substitute;

use super::command::{Pane, Shape};
use super::region::Region;
use super::register::{self, Register};
use super::run::Run;
use super::{Effect, Outcome};

impl Run<'_> {
    pub fn ex(&mut self, line: &str, count: Option<usize>) -> Outcome {
        // Vim would have typed these ranges onto the line.
        let line = match (self.end_selection(), count) {
            (Some(selection), _) => {
                let (text, at) = (self.text(), self.at());
                let anchor = if selection.shape == Shape::Lines {
                    text.line_start(selection.anchor)
                } else {
                    selection.anchor
                };
                self.go(text.rest(anchor.min(at)));
                format!("'<,'>{}", line.strip_prefix("'<,'>").unwrap_or(line))
            }
            (None, Some(count)) => format!(".,.+{}{line}", count - 1),
            (None, None) => line.to_owned(),
        };
        if self.is_typed() && !line.is_empty() {
            self.vim.registers.set(':', Register::new(&line, Shape::Chars));
        }
        let text = self.text();
        let (lines, command) =
            address::lines(line.trim_start(), text, self.at(), &self.vim.window.marks)?;
        let has_range = lines.is_some();
        let region = lines.unwrap_or_else(|| Region::lines(text, self.at(), self.at()));
        let command = command.trim_start();
        let (name, rest) =
            command.split_at(command.find(|c: char| !c.is_alphabetic()).unwrap_or(command.len()));
        let register = rest.trim().chars().next().filter(|&name| register::is_writable(name));
        let is_transcript = self.vim.pane == Pane::Transcript;
        match name {
            "" if rest.is_empty() && has_range => self.go_to_text(region.range.end),
            "" if rest.is_empty() => {}
            "y" | "yank" => self.yank(&region, register),
            "q" | "quit" if is_transcript => {
                self.effects.push(Effect::Focus(Pane::Prompt, String::new()))
            }
            "q" | "quit" | "qa" | "qall"
                if rest == "!" || is_transcript || text.trim().is_empty() =>
            {
                self.effects.push(Effect::Quit)
            }
            "q" | "quit" | "qa" | "qall" => {
                return Err("The draft is not sent. :w sends it, :q! quits anyway".into());
            }
            "w" | "write" | "wq" | "x" if rest.trim_start_matches('!').trim().is_empty() => {
                self.effects.push(Effect::Submit)
            }
            "w" | "write" | "wq" | "x" => {
                return Err(":w sends the draft, and takes no file name".into());
            }
            // Matches are not highlighted, but fingers type it all the same.
            "noh" | "nohlsearch" => {}
            "d" | "delete" | "s" | "substitute" if is_transcript => {
                return Err("The transcript cannot be changed".into());
            }
            "d" | "delete" => {
                self.go_to_text(region.start);
                self.delete(&region, register, false)?;
            }
            "s" | "substitute" => self.substitute(region.range, rest)?,
            _ if has_range => {
                return Err(format!("Not a command that takes a range: {command}").into());
            }
            _ => self.effects.push(Effect::Slash(format!("/{command}"))),
        }
        Ok(())
    }
}
