//! The stack of overlays, which take the input box's place while they are open.
//!
//! An overlay is a widget and a [`Handler`]. The widget ([`Picker`], [`Field`] or [`Page`]) turns
//! input into typed outcomes and knows nothing else; the handler is plain data that decides what
//! they mean. Adding an overlay is one `impl`, beside whatever opens it:
//!
//! ```
//! # use wych::{agent::Core, domain::Effort, ui::Screen, ui::overlay::*};
//! #[derive(Debug)]
//! struct ChooseEffort;
//!
//! impl Handler for ChooseEffort {
//!     type Widget = Picker<Effort>;
//!
//!     fn handle(&mut self, picked: Picked<Effort>, cx: Cx<Self>) -> Flow {
//!         match picked {
//!             Picked::Chosen(effort) => cx.core.agent.setup.effort = Some(effort),
//!             Picked::Cancelled => {}
//!             _ => return Flow::Stay,
//!         }
//!         Flow::Close
//!     }
//! }
//!
//! fn open(screen: &mut Screen) {
//!     let items = [Item::new("high", Effort::High).detail("Thinks longer")];
//!     screen.overlays.open(Picker::new("Effort", items), ChooseEffort);
//! }
//! ```
//!
//! A handler may open another overlay, which goes on top: with [`Flow::Stay`] that is a sub-menu,
//! and with [`Flow::Close`] the next step of a wizard. An answer from the executor reaches its
//! overlay through [`Overlays::find`]. A page that is only read has [`Dismiss`] as its handler.

mod feed;
mod field;
mod frame;
pub mod fuzzy;
mod input;
mod page;
mod picker;

use std::any::Any;
use std::fmt::Debug;

pub use feed::{Fed, Feed, STOP_KEY};
pub use field::{Entered, Field, Line};
pub use frame::{Canvas, Panel};
pub use input::{Input, Move};
pub use page::{Closed, Page, Text};
pub use picker::{Item, Picked, Picker};

use super::Screen;
use crate::agent::Core;

pub trait Widget: Debug + 'static {
    type Outcome;

    fn input(&mut self, input: &Input, canvas: Canvas) -> Response<Self::Outcome>;

    /// At most `canvas.height` rows.
    fn view(&self, canvas: Canvas) -> Panel;

    /// For plain mode: all of it in words, and what it wants as its [`Input::Line`].
    fn spoken(&self, canvas: Canvas) -> (String, Wants);
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wants {
    Nothing,
    Line,
    /// A line that must not be echoed.
    Secret,
}

#[derive(Debug, PartialEq)]
pub enum Response<T> {
    Outcome(T),
    Handled,
    /// The input is for the layers below.
    Ignored,
}

pub trait Handler: Debug + Sized + 'static {
    type Widget: Widget;

    fn handle(&mut self, outcome: <Self::Widget as Widget>::Outcome, cx: Cx<Self>) -> Flow;
}

/// What a handler may change. Its own overlay is off the stack meanwhile.
pub struct Cx<'a, H: Handler> {
    pub widget: &'a mut H::Widget,
    pub core: &'a mut Core,
    pub screen: &'a mut Screen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Stay,
    Close,
}

/// Closes a page.
#[derive(Debug)]
pub struct Dismiss;

impl Handler for Dismiss {
    type Widget = Page;

    fn handle(&mut self, _: Closed, _: Cx<Self>) -> Flow {
        Flow::Close
    }
}

/// The last is on top, and is the only one that is drawn or given input.
#[derive(Debug, Default)]
pub struct Overlays(Vec<Box<dyn Layer>>);

impl Overlays {
    pub fn open<H: Handler>(&mut self, widget: H::Widget, handler: H) {
        self.0.push(Box::new((handler, widget)));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_on_top<H: Handler>(&self) -> bool {
        self.0.last().is_some_and(|layer| (&**layer as &dyn Any).is::<(H, H::Widget)>())
    }

    /// The topmost open overlay that `H` handles.
    pub fn find<H: Handler>(&mut self) -> Option<&mut (H, H::Widget)> {
        self.0.iter_mut().rev().find_map(|layer| (&mut **layer as &mut dyn Any).downcast_mut())
    }

    /// Closes those that `H` handles, without telling it.
    pub fn close<H: Handler>(&mut self) {
        self.0.retain(|layer| !(&**layer as &dyn Any).is::<(H, H::Widget)>());
    }

    pub fn view(&self, canvas: Canvas) -> Option<Panel> {
        Some(self.0.last()?.view(canvas))
    }

    pub fn spoken(&self, canvas: Canvas) -> Option<(String, Wants)> {
        Some(self.0.last()?.spoken(canvas))
    }
}

/// Gives `input` to the top overlay. False if there is none, or it has no use for the input.
pub fn offer(input: &Input, core: &mut Core, screen: &mut Screen) -> bool {
    let Some(mut layer) = screen.overlays.0.pop() else { return false };
    let depth = screen.overlays.0.len();
    let flow = layer.input(input, core, screen);
    if flow != Some(Flow::Close) {
        let layers = &mut screen.overlays.0;
        layers.insert(depth.min(layers.len()), layer);
    }
    flow.is_some()
}

/// A handler and its widget, whatever their types.
trait Layer: Any + Debug {
    /// `None` if the input was ignored.
    fn input(&mut self, input: &Input, core: &mut Core, screen: &mut Screen) -> Option<Flow>;

    fn view(&self, canvas: Canvas) -> Panel;

    fn spoken(&self, canvas: Canvas) -> (String, Wants);
}

impl<H: Handler> Layer for (H, H::Widget) {
    fn input(&mut self, input: &Input, core: &mut Core, screen: &mut Screen) -> Option<Flow> {
        let (handler, widget) = self;
        match widget.input(input, Canvas::of(screen)) {
            Response::Outcome(outcome) => {
                Some(handler.handle(outcome, Cx { widget, core, screen }))
            }
            Response::Handled => Some(Flow::Stay),
            Response::Ignored => None,
        }
    }

    fn view(&self, canvas: Canvas) -> Panel {
        self.1.view(canvas)
    }

    fn spoken(&self, canvas: Canvas) -> (String, Wants) {
        self.1.spoken(canvas)
    }
}
