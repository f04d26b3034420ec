//! The overlay that a search is typed into.

use super::search::{MAX_MATCHES, MAX_QUERY_BYTES};
use crate::ui::Screen;
use crate::ui::keymap::Action;
use crate::ui::overlay::{
    Canvas, Cx, Flow, Handler, Input, Line, Move, Panel, Response, Wants, Widget,
};

#[derive(Debug, Default)]
struct Bar {
    line: Line,
    tally: String,
}

enum Asked {
    /// Go this many matches on; up is negative. With none, the query has changed.
    Step(isize),
    Scroll(isize),
    Close,
}

#[derive(Debug)]
struct Find;

pub fn open(screen: &mut Screen) {
    let mut bar = Bar::default();
    bar.line.placeholder = "Text anywhere in the conversation".into();
    screen.overlays.open(bar, Find);
}

impl Widget for Bar {
    type Outcome = Asked;

    fn input(&mut self, input: &Input, canvas: Canvas) -> Response<Asked> {
        Response::Outcome(match input {
            Input::Accept | Input::Move(Move::Rows(-1)) => Asked::Step(-1),
            Input::Key(key) if canvas.keymap.action(*key) == Some(Action::Find) => Asked::Step(-1),
            Input::Move(Move::Rows(1)) => Asked::Step(1),
            Input::Move(Move::Rows(rows)) => Asked::Scroll(*rows),
            Input::Move(Move::Pages(pages)) => Asked::Scroll(pages * (canvas.height / 2) as isize),
            Input::Cancel => Asked::Close,
            _ if self.line.edit(input, canvas.keymap) => Asked::Step(0),
            _ => return Response::Ignored,
        })
    }

    fn view(&self, canvas: Canvas) -> Panel {
        let (row, column) = self.line.view(canvas);
        let body = Panel { rows: vec![row], caret: Some((0, column)) };
        let keys = [("Esc", "closes"), ("↑", "earlier"), ("↓", "later")];
        canvas.frame("Find", &self.tally, body, &keys)
    }

    fn spoken(&self, _: Canvas) -> (String, Wants) {
        ("In plain mode, search with the terminal.".into(), Wants::Nothing)
    }
}

impl Handler for Find {
    type Widget = Bar;

    fn handle(&mut self, asked: Asked, cx: Cx<Self>) -> Flow {
        let (transcript, query) = (&mut cx.screen.transcript, cx.widget.line.text());
        match asked {
            Asked::Step(steps) => transcript.find(query, steps, &cx.core.agent),
            Asked::Scroll(rows) => transcript.scroll.nudge += rows,
            Asked::Close => {
                transcript.end_search();
                return Flow::Close;
            }
        }
        cx.widget.tally = match transcript.search.as_ref().map(|search| search.progress()) {
            None if query.is_empty() => String::new(),
            None => format!("over {MAX_QUERY_BYTES} bytes"),
            Some((_, 0)) => "no match".into(),
            Some((nth, MAX_MATCHES)) => format!("{nth} of {MAX_MATCHES}+"),
            Some((nth, count)) => format!("{nth} of {count}"),
        };
        Flow::Stay
    }
}
