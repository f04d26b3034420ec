//! `/diff`: the user marks hunks and comments on lines, and nothing happens until Enter.

mod view;

use std::collections::BTreeMap;

use crate::agent::Core;
use crate::agent::undo::{Ask, Reach};
use crate::domain::undo::Hunk;
use crate::domain::{Code, Key};
use crate::ui::Screen;
use crate::ui::overlay::{
    Canvas, Cx, Entered, Field, Flow, Handler, Input, Move, Panel, Response, Wants, Widget,
};

/// Opens a review, or shows other hunks in the one that is open.
pub fn open(reach: Reach, hunks: Vec<Hunk>, core: &Core, screen: &mut Screen) {
    let is_kept = |hunk: &Hunk| hunk.id.is_some_and(|id| core.undo.kept.contains(&id));
    let verdicts = hunks.iter().map(|hunk| is_kept(hunk).then_some(Verdict::Keep)).collect();
    let first = hunks.iter().position(|hunk| !is_kept(hunk)).unwrap_or(0);
    let (comments, at, warning) = Default::default();
    let mut review = Review { reach, hunks, verdicts, comments, at, warning };
    review.enter(first);
    screen.overlays.close::<Finish>();
    screen.overlays.open(review, Finish);
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verdict {
    Keep,
    Revert,
}

/// The index of a hunk, and of a line in it.
type Place = (usize, usize);

#[derive(Debug)]
struct Review {
    reach: Reach,
    hunks: Vec<Hunk>,
    verdicts: Vec<Option<Verdict>>,
    comments: BTreeMap<Place, String>,
    at: Place,
    /// The input that loses the marks if it comes again at once.
    warning: Option<Input>,
}

enum Wish {
    Comment,
    Switch,
    Apply,
    Leave,
}

impl Review {
    /// Goes to the first changed line of a hunk, if there is such a hunk.
    fn enter(&mut self, hunk: usize) {
        if let Some(Hunk { lines, .. }) = self.hunks.get(hunk) {
            self.at = (hunk, lines.iter().position(|it| it.starts_with(['-', '+'])).unwrap_or(0));
        }
    }

    fn go(&mut self, to: Move, page: usize) {
        let sizes = self.hunks.iter().map(|hunk| hunk.lines.len());
        let from = sizes.clone().take(self.at.0).sum::<usize>() + self.at.1;
        let mut line = to.apply(from, sizes.clone().sum::<usize>().saturating_sub(1), page);
        for (hunk, size) in sizes.enumerate() {
            if line < size {
                return self.at = (hunk, line);
            }
            line -= size;
        }
    }

    /// The indices of the hunks of the same file as `hunk`.
    fn file(&self, hunk: usize) -> std::ops::Range<usize> {
        let is_same = |it: &&Hunk| it.name == self.hunks[hunk].name;
        let before = self.hunks[..hunk].iter().rev().take_while(is_same).count();
        hunk - before..hunk + self.hunks[hunk..].iter().take_while(is_same).count()
    }

    fn mark(&mut self, hunks: std::ops::Range<usize>, verdict: Verdict) {
        for hunk in hunks.clone().filter(|&hunk| self.hunks[hunk].id.is_some()) {
            self.verdicts[hunk] = Some(verdict);
        }
        self.enter(hunks.end);
    }

    fn marked(&self, verdict: Verdict) -> impl Iterator<Item = u64> {
        let hunks = self.hunks.iter().zip(&self.verdicts);
        hunks.filter(move |(_, it)| **it == Some(verdict)).filter_map(|(hunk, _)| hunk.id)
    }

    fn has_work(&self) -> bool {
        !self.comments.is_empty() || self.marked(Verdict::Revert).next().is_some()
    }

    fn press(&mut self, key: char) -> Response<Wish> {
        let hunk = self.at.0;
        match key {
            _ if self.hunks.is_empty() => return Response::Ignored,
            'y' => self.mark(hunk..hunk + 1, Verdict::Keep),
            'r' => self.mark(hunk..hunk + 1, Verdict::Revert),
            'Y' => self.mark(self.file(hunk), Verdict::Keep),
            'R' => self.mark(self.file(hunk), Verdict::Revert),
            'u' => self.verdicts[hunk] = None,
            'n' => self.enter(hunk + 1),
            'p' => self.enter(hunk.saturating_sub(1)),
            ']' => self.enter(self.file(hunk).end),
            '[' => self.enter(self.file(self.file(hunk).start.saturating_sub(1)).start),
            'c' => return Response::Outcome(Wish::Comment),
            _ => return Response::Ignored,
        }
        Response::Handled
    }

    /// In plain mode: a key, or a line's number in the hunk to comment on.
    fn hear(&mut self, line: &str) -> Response<Wish> {
        let lines = self.hunks.get(self.at.0).map_or(0, |hunk| hunk.lines.len());
        match (line, line.parse::<usize>(), line.parse::<char>()) {
            ("done", ..) => Response::Outcome(Wish::Apply),
            (_, Ok(number), _) if (1..=lines).contains(&number) => {
                self.at.1 = number - 1;
                Response::Outcome(Wish::Comment)
            }
            (_, _, Ok(key)) => self.press(key),
            _ => Response::Handled,
        }
    }

    /// The file and the number of a line, which is the old number if the line was removed.
    fn place(&self, (hunk, line): Place) -> String {
        let hunk = &self.hunks[hunk];
        match (hunk.lines[line].chars().next(), hunk.numbers(line)) {
            (Some('\\'), _) => hunk.name.clone(),
            (Some('-'), (old, _)) => format!("{}:{old} (removed)", hunk.name),
            (_, (_, new)) => format!("{}:{new}", hunk.name),
        }
    }

    fn prompt(&self) -> Option<String> {
        let comments = self.comments.iter().map(|(&(hunk, line), comment)| {
            let is_reverted = self.verdicts[hunk] == Some(Verdict::Revert);
            let fate = if is_reverted { ", in a hunk that I reverted" } else { "" };
            let text = self.hunks[hunk].lines[line].get(1..).unwrap_or_default().trim();
            format!("\n\n{}{fate}\n> {text}\n{comment}", self.place((hunk, line)))
        });
        let comments: String = comments.collect();
        (!comments.is_empty())
            .then(|| format!("I reviewed your changes. Address these comments:{comments}"))
    }
}

impl Widget for Review {
    type Outcome = Wish;

    fn input(&mut self, input: &Input, canvas: Canvas) -> Response<Wish> {
        let is_warned = self.warning.take().as_ref() == Some(input);
        if let Some(to) = input.as_move() {
            self.go(to, canvas.body_height());
            return Response::Handled;
        }
        let wish = match input {
            Input::Accept => return Response::Outcome(Wish::Apply),
            Input::Cancel => Wish::Leave,
            Input::Line(line) if line.trim().is_empty() => Wish::Leave,
            Input::Line(line) => return self.hear(line.trim()),
            Input::Key(key) if *key == Key::plain(Code::Tab) => Wish::Switch,
            Input::Key(key) => return key.typed().map_or(Response::Ignored, |key| self.press(key)),
            _ => return Response::Ignored,
        };
        if self.has_work() && !is_warned {
            self.warning = Some(input.clone());
            return Response::Handled;
        }
        Response::Outcome(wish)
    }

    fn view(&self, canvas: Canvas) -> Panel {
        self.panel(canvas)
    }

    fn spoken(&self, _: Canvas) -> (String, Wants) {
        (self.read_out(), Wants::Line)
    }
}

#[derive(Debug)]
struct Finish;

impl Handler for Finish {
    type Widget = Review;

    fn handle(&mut self, wish: Wish, Cx { widget: review, core, screen }: Cx<Self>) -> Flow {
        review
            .hunks
            .iter()
            .filter_map(|hunk| hunk.id)
            .for_each(|id| _ = core.undo.kept.remove(&id));
        core.undo.kept.extend(review.marked(Verdict::Keep));
        match wish {
            Wish::Comment => {
                let (hunk, line) = review.at;
                let field = Field::new(format!("Comment on {}", review.place(review.at)));
                let earlier = review.comments.get(&review.at).map_or("", String::as_str);
                let field = field.intro(review.hunks[hunk].lines[line].as_str()).text(earlier);
                screen.overlays.open(field, Comment);
                Flow::Stay
            }
            Wish::Switch => {
                let other =
                    if review.reach == Reach::Turn { Reach::Conversation } else { Reach::Turn };
                super::ask(Ask::Review(other), core, screen);
                Flow::Stay
            }
            Wish::Apply => {
                let ids: Vec<_> = review.marked(Verdict::Revert).collect();
                if !ids.is_empty() && !super::ask(Ask::Revert(review.reach, ids), core, screen) {
                    return Flow::Stay;
                }
                // It waits for the hunks to be reverted.
                review.prompt().into_iter().for_each(|prompt| core.agent.prompt(prompt));
                Flow::Close
            }
            Wish::Leave => Flow::Close,
        }
    }
}

#[derive(Debug)]
struct Comment;

impl Handler for Comment {
    type Widget = Field;

    fn handle(&mut self, entered: Entered, cx: Cx<Self>) -> Flow {
        if let (Entered::Text(text), Some((_, review))) =
            (entered, cx.screen.overlays.find::<Finish>())
        {
            match text.is_empty() {
                true => review.comments.remove(&review.at),
                false => review.comments.insert(review.at, text),
            };
        }
        Flow::Close
    }
}
