//! What a run of keys in Normal or Visual mode asks for.

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    pub register: Option<char>,
    pub count: Option<usize>,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    Move(Motion),
    Operate(Operator, Scope),
    Insert(Entry),
    /// `r`
    Overwrite(char),
    /// `~`
    FlipCase,
    Put(Side),
    Join(Gap),
    Add(Step),
    Undo,
    Redo,
    Repeat,
    Visual(Shape),
    Select(Object),
    /// `gv`
    Reselect,
    /// `o`
    OtherEnd,
    /// `O`
    OtherCorner,
    Mark(char),
    Record(char),
    StopRecording,
    Play(char),
    /// What was typed after `:`.
    Ex(String),
    /// By this many half screens; up is negative.
    Scroll(isize),
    Focus(Pane),
    Escape,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pane {
    #[default]
    Prompt,
    Transcript,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Delete,
    Change,
    Yank,
    Shift(Way),
    Case(Case),
    // The rest work on a selection only.
    Join(Gap),
    Fill(char),
    Add(Step),
    Insert(Side),
    Put(Side),
}

/// What an operator works on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    /// With the shape that `v`, `V` or Ctrl+V forced on it.
    Motion(Motion, Option<Shape>),
    Object(Object),
    Selection(Stretch),
}

/// How a capital such as `D` enlarges a selection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stretch {
    None,
    Lines,
    LinesUnlessBlock,
    /// A block to the ends of its lines, and anything else to whole lines.
    LineEnds,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Motion {
    Char(Way),
    /// Space and Backspace, which go on to the next line.
    WrappingChar(Way),
    Line(Way),
    /// `gj` and `gk`
    Row(Way),
    /// `+` and `-`
    LineText(Way),
    /// `_`, and an operator typed twice.
    Lines,
    LineStart,
    FirstNonBlank,
    LastNonBlank,
    LineEnd,
    Column,
    /// To the line of the count, else to the first or last.
    Edge(Way),
    WordStart(Way, Word),
    WordEnd(Way, Word),
    Find(Find),
    FindAgain {
        reversed: bool,
    },
    Pair,
    Sentence(Way),
    Paragraph(Way),
    Mark {
        name: char,
        exact: bool,
    },
    Search(Way, String),
    SearchAgain {
        reversed: bool,
    },
    SearchWord {
        way: Way,
        whole: bool,
    },
    Landmark(Way, Landmark),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Find {
    pub way: Way,
    pub target: char,
    pub stops_short: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Object {
    pub kind: Kind,
    /// `a` rather than `i`.
    pub around: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word(Word),
    Sentence,
    Paragraph,
    Quote(char),
    Brackets(char, char),
    Tag,
    Landmark(Landmark),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Landmark {
    Message,
    Code,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    /// A run of letters, or of punctuation.
    Small,
    /// A run of anything but blanks.
    Big,
}

/// Where typing begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    Cursor(Side),
    FirstNonBlank,
    LineStart,
    LineEnd,
    NewLine(Side),
    /// `gi`
    LastInsert,
    /// `R`
    Replace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Chars,
    Lines,
    Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    Lower,
    Upper,
    Flip,
}

/// What joining puts between lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gap {
    Space,
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub sign: i8,
    /// Whether each number of a selection gets one step more than the last.
    pub grows: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Before,
    After,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    Back,
    Forward,
}

impl Way {
    pub fn reversed_if(self, reversed: bool) -> Self {
        if (self == Self::Forward) == reversed { Self::Back } else { Self::Forward }
    }
}

impl Motion {
    /// Whether `''` comes back from it.
    pub fn is_jump(&self) -> bool {
        matches!(self, Self::Edge(_) | Self::Mark { .. } | Self::Landmark(..)) || self.is_far()
    }

    /// Whether moves up and down aim for the cursor's own column even after it has failed.
    pub fn forgets_column(&self) -> bool {
        matches!(
            self,
            Self::Sentence(_) | Self::Paragraph(_) | Self::Search(..) | Self::SearchAgain { .. }
        )
    }

    /// Whether what it deletes goes to register 1, however little that is.
    pub fn is_far(&self) -> bool {
        matches!(
            self,
            Self::Pair
                | Self::Sentence(_)
                | Self::Paragraph(_)
                | Self::Mark { exact: true, .. }
                | Self::Search(..)
                | Self::SearchAgain { .. }
                | Self::SearchWord { .. }
        )
    }
}

impl Action {
    /// Whether it would change the text.
    pub fn writes(&self) -> bool {
        match self {
            Self::Operate(operator, _) => *operator != Operator::Yank,
            Self::Insert(_) | Self::Overwrite(_) | Self::FlipCase | Self::Put(_) => true,
            Self::Join(_) | Self::Add(_) | Self::Undo | Self::Redo | Self::Repeat => true,
            _ => false,
        }
    }
}
