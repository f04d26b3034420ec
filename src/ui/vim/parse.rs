//! The grammar of Normal and Visual mode: `["x][count] command`, or `operator [count] motion`.

use std::str::Chars;

use super::command::Side::{After, Before};
use super::command::Way::{Back, Forward};
use super::command::*;
use super::marks::JUMP;
use super::register;
use super::stroke::*;

/// A greater count is taken as this one.
pub const MAX_COUNT: usize = 999_999;

/// Why keys are not a command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unparsed {
    Unfinished,
    /// A `:`, `/` or `?` line is being typed, and is this many bytes long with that sign.
    Line(usize),
    Unknown,
}

/// What the meaning of keys depends on.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub is_visual: bool,
    pub is_recording: bool,
    pub pane: Pane,
}

type Parsed<T> = Result<T, Unparsed>;

pub fn command(keys: &str, setting: Setting) -> Parsed<Command> {
    let mut parser = Parser { keys: keys.chars(), count: None, setting };
    let mut register = None;
    let mut key = parser.counted()?;
    while key == '"' {
        register = Some(parser.name(register::is_name)?);
        key = parser.counted()?;
    }
    let name = parser.spell(key)?;
    let action = if setting.is_visual { parser.visual(name) } else { parser.normal(name) }?;
    Ok(Command { register, count: parser.count, action })
}

/// A command's key, with the prefix that it has, if any.
type Name = (Option<char>, char);
const G: Option<char> = Some('g');

struct Parser<'a> {
    keys: Chars<'a>,
    count: Option<usize>,
    setting: Setting,
}

impl Parser<'_> {
    fn normal(&mut self, name: Name) -> Parsed<Action> {
        let operate = |operator, motion| Action::Operate(operator, Scope::Motion(motion, None));
        if let Some(operator) = operator(name) {
            return Ok(Action::Operate(operator, self.scope(name)?));
        }
        Ok(match name {
            (None, 'x' | DELETE) => operate(Operator::Delete, Motion::Char(Forward)),
            (None, 'X') => operate(Operator::Delete, Motion::Char(Back)),
            (None, 'D') => operate(Operator::Delete, Motion::LineEnd),
            (None, 's') => operate(Operator::Change, Motion::Char(Forward)),
            (None, 'S') => operate(Operator::Change, Motion::Lines),
            (None, 'C') => operate(Operator::Change, Motion::LineEnd),
            (None, 'Y') => operate(Operator::Yank, Motion::Lines),
            (None, 'i') => Action::Insert(Entry::Cursor(Before)),
            (None, 'a') => Action::Insert(Entry::Cursor(After)),
            (None, 'I') => Action::Insert(Entry::FirstNonBlank),
            (None, 'A') => Action::Insert(Entry::LineEnd),
            (None, 'O') => Action::Insert(Entry::NewLine(Before)),
            (None, 'o') => Action::Insert(Entry::NewLine(After)),
            (None, 'R') => Action::Insert(Entry::Replace),
            (G, 'I') => Action::Insert(Entry::LineStart),
            (G, 'i') => Action::Insert(Entry::LastInsert),
            (None, 'r') => Action::Overwrite(self.name(|key| is_text(key) || key == ENTER)?),
            (None, '~') => Action::FlipCase,
            (None, 'P') => Action::Put(Before),
            (None, 'p') => Action::Put(After),
            (None, 'J') => Action::Join(Gap::Space),
            (G, 'J') => Action::Join(Gap::Nothing),
            (None, key @ (CTRL_A | CTRL_X)) => Action::Add(step(key, false)),
            (None, 'u') => Action::Undo,
            (None, CTRL_R) => Action::Redo,
            (None, '.') => Action::Repeat,
            _ => return self.shared(name),
        })
    }

    fn visual(&mut self, name: Name) -> Parsed<Action> {
        let (operator, stretch) = match name {
            (None, key @ ('i' | 'a')) => return self.object(key).map(Action::Select),
            (None, 'o') => return Ok(Action::OtherEnd),
            (None, 'O') => return Ok(Action::OtherCorner),
            (None, 'x' | DELETE) => (Operator::Delete, Stretch::None),
            (None, 'X') => (Operator::Delete, Stretch::LinesUnlessBlock),
            (None, 'D') => (Operator::Delete, Stretch::LineEnds),
            (None, 's') => (Operator::Change, Stretch::None),
            (None, 'S' | 'R') => (Operator::Change, Stretch::Lines),
            (None, 'C') => (Operator::Change, Stretch::LineEnds),
            (None, 'Y') => (Operator::Yank, Stretch::LinesUnlessBlock),
            (None, 'u') => (Operator::Case(Case::Lower), Stretch::None),
            (None, 'U') => (Operator::Case(Case::Upper), Stretch::None),
            (None, '~') => (Operator::Case(Case::Flip), Stretch::None),
            (None, 'J') => (Operator::Join(Gap::Space), Stretch::None),
            (G, 'J') => (Operator::Join(Gap::Nothing), Stretch::None),
            (None, 'r') => (Operator::Fill(self.name(is_text)?), Stretch::None),
            (None, 'I') => (Operator::Insert(Before), Stretch::LinesUnlessBlock),
            (None, 'A') => (Operator::Insert(After), Stretch::None),
            (None, 'P') => (Operator::Put(Before), Stretch::None),
            (None, 'p') => (Operator::Put(After), Stretch::None),
            (None | G, key @ (CTRL_A | CTRL_X)) => {
                (Operator::Add(step(key, name.0 == G)), Stretch::None)
            }
            _ => match operator(name) {
                Some(operator) => (operator, Stretch::None),
                None => return self.shared(name),
            },
        };
        Ok(Action::Operate(operator, Scope::Selection(stretch)))
    }

    /// The commands that both modes have.
    fn shared(&mut self, name: Name) -> Parsed<Action> {
        let Setting { is_recording, pane, .. } = self.setting;
        if let Some(shape) = shape(name.1).filter(|_| name.0.is_none()) {
            return Ok(Action::Visual(shape));
        }
        Ok(match name {
            (None, ESC) => Action::Escape,
            (G, 'v') => Action::Reselect,
            (None, 'm') => {
                Action::Mark(self.mark(|name| name.is_ascii_alphabetic() || name == JUMP)?)
            }
            (None, 'q') if is_recording => Action::StopRecording,
            (None, 'q') if pane == Pane::Transcript => Action::Focus(Pane::Prompt),
            (None, 'q') => Action::Record(self.name(|key| key.is_ascii_alphanumeric())?),
            (None, '@') => Action::Play(self.name(|key| key == '@' || register::is_name(key))?),
            (None, ':') => Action::Ex(self.line()?),
            (Some('Z'), 'Z') => Action::Ex("write".into()),
            (Some('Z'), 'Q') => Action::Ex("quit!".into()),
            (None, CTRL_U) => Action::Scroll(-1),
            (None, CTRL_D) => Action::Scroll(1),
            (None, CTRL_B) => Action::Scroll(-2),
            (None, CTRL_F) => Action::Scroll(2),
            (Some(CTRL_W), 'k' | UP) => Action::Focus(Pane::Transcript),
            (Some(CTRL_W), 'w' | CTRL_W) if pane == Pane::Prompt => Action::Focus(Pane::Transcript),
            (Some(CTRL_W), 'j' | DOWN | 'w' | CTRL_W) => Action::Focus(Pane::Prompt),
            _ => Action::Move(self.motion(name)?),
        })
    }

    fn scope(&mut self, operator: Name) -> Parsed<Scope> {
        let mut forced = None;
        let mut key = self.counted()?;
        while let Some(shape) = shape(key) {
            forced = Some(shape);
            key = self.counted()?;
        }
        Ok(match self.spell(key)? {
            (None, 'i' | 'a') => Scope::Object(self.object(key)?),
            name if name == operator || name == (None, operator.1) => {
                Scope::Motion(Motion::Lines, forced)
            }
            name => Scope::Motion(self.motion(name)?, forced),
        })
    }

    fn motion(&mut self, name: Name) -> Parsed<Motion> {
        let way = |is_forward| if is_forward { Forward } else { Back };
        let word = |key: char| if key.is_lowercase() { Word::Small } else { Word::Big };
        Ok(match name {
            (None, 'h' | LEFT) => Motion::Char(Back),
            (None, 'l' | RIGHT) => Motion::Char(Forward),
            (None, BACKSPACE) => Motion::WrappingChar(Back),
            (None, ' ') => Motion::WrappingChar(Forward),
            (None, 'k' | UP) => Motion::Line(Back),
            (None, 'j' | DOWN | '\n') => Motion::Line(Forward),
            (G, 'k' | UP) => Motion::Row(Back),
            (G, 'j' | DOWN) => Motion::Row(Forward),
            (None, '-') => Motion::LineText(Back),
            (None, '+' | ENTER) => Motion::LineText(Forward),
            (None, '_') => Motion::Lines,
            (None, '0' | HOME) => Motion::LineStart,
            (None, '^') => Motion::FirstNonBlank,
            (G, '_') => Motion::LastNonBlank,
            (None, '$' | END) => Motion::LineEnd,
            (None, '|') => Motion::Column,
            (G, 'g') => Motion::Edge(Back),
            (None, 'G') => Motion::Edge(Forward),
            (None, key @ ('w' | 'W')) => Motion::WordStart(Forward, word(key)),
            (None, key @ ('b' | 'B')) => Motion::WordStart(Back, word(key)),
            (None | G, key @ ('e' | 'E')) => Motion::WordEnd(way(name.0 != G), word(key)),
            (None, key @ ('f' | 'F' | 't' | 'T')) => Motion::Find(Find {
                way: way(key.is_lowercase()),
                target: self.name(is_text)?,
                stops_short: matches!(key, 't' | 'T'),
            }),
            (None, key @ (';' | ',')) => Motion::FindAgain { reversed: key == ',' },
            (None, '%') => Motion::Pair,
            (None, key @ ('(' | ')')) => Motion::Sentence(way(key == ')')),
            (None, key @ ('{' | '}')) => Motion::Paragraph(way(key == '}')),
            (None, key @ ('`' | '\'')) => {
                Motion::Mark { name: self.mark(is_text)?, exact: key == '`' }
            }
            (None, key @ ('/' | '?')) => Motion::Search(way(key == '/'), self.line()?),
            (None, key @ ('n' | 'N')) => Motion::SearchAgain { reversed: key == 'N' },
            (None | G, key @ ('*' | '#')) => {
                Motion::SearchWord { way: way(key == '*'), whole: name.0 != G }
            }
            (Some(side @ ('[' | ']')), key) if key == side || key == 'm' => {
                Motion::Landmark(way(side == ']'), Landmark::Message)
            }
            (Some(side @ ('[' | ']')), 'c') => Motion::Landmark(way(side == ']'), Landmark::Code),
            _ => return Err(Unparsed::Unknown),
        })
    }

    fn object(&mut self, article: char) -> Parsed<Object> {
        let kind = match self.key()? {
            'w' => Kind::Word(Word::Small),
            'W' => Kind::Word(Word::Big),
            's' => Kind::Sentence,
            'p' => Kind::Paragraph,
            quote @ ('"' | '\'' | '`') => Kind::Quote(quote),
            '(' | ')' | 'b' => Kind::Brackets('(', ')'),
            '{' | '}' | 'B' => Kind::Brackets('{', '}'),
            '[' | ']' => Kind::Brackets('[', ']'),
            '<' | '>' => Kind::Brackets('<', '>'),
            't' => Kind::Tag,
            'm' => Kind::Landmark(Landmark::Message),
            'c' => Kind::Landmark(Landmark::Code),
            _ => return Err(Unparsed::Unknown),
        };
        Ok(Object { kind, around: article == 'a' })
    }

    fn key(&mut self) -> Parsed<char> {
        self.keys.next().ok_or(Unparsed::Unfinished)
    }

    /// The key after a count, if one comes. The counts of a command multiply.
    fn counted(&mut self) -> Parsed<char> {
        let mut number = 0;
        loop {
            let key = self.key()?;
            match key.to_digit(10).filter(|&digit| digit > 0 || number > 0) {
                Some(digit) => number = MAX_COUNT.min(number * 10 + digit as usize),
                None if number == 0 => return Ok(key),
                None => {
                    self.count =
                        Some(MAX_COUNT.min(number.saturating_mul(self.count.unwrap_or(1))));
                    return Ok(key);
                }
            }
        }
    }

    fn spell(&mut self, key: char) -> Parsed<Name> {
        let is_prefix = matches!(key, 'g' | 'z' | 'Z' | '[' | ']' | CTRL_W);
        Ok(if is_prefix { (Some(key), self.key()?) } else { (None, key) })
    }

    fn name(&mut self, is_valid: fn(char) -> bool) -> Parsed<char> {
        Some(self.key()?).filter(|&key| is_valid(key)).ok_or(Unparsed::Unknown)
    }

    fn mark(&mut self, is_valid: fn(char) -> bool) -> Parsed<char> {
        let name = self.key().map(|name| if name == '`' { JUMP } else { name })?;
        is_valid(name).then_some(name).ok_or(Unparsed::Unknown)
    }

    fn line(&mut self) -> Parsed<String> {
        let rest = self.keys.as_str();
        rest.strip_suffix(ENTER).map(str::to_owned).ok_or(Unparsed::Line(1 + rest.len()))
    }
}

fn operator(name: Name) -> Option<Operator> {
    Some(match name {
        (None, 'd') => Operator::Delete,
        (None, 'c') => Operator::Change,
        (None, 'y') => Operator::Yank,
        (None, '<') => Operator::Shift(Back),
        (None, '>') => Operator::Shift(Forward),
        (G, 'u') => Operator::Case(Case::Lower),
        (G, 'U') => Operator::Case(Case::Upper),
        (G, '~') => Operator::Case(Case::Flip),
        _ => return None,
    })
}

fn shape(key: char) -> Option<Shape> {
    match key {
        'v' => Some(Shape::Chars),
        'V' => Some(Shape::Lines),
        CTRL_V => Some(Shape::Block),
        _ => None,
    }
}

fn step(key: char, grows: bool) -> Step {
    Step { sign: if key == CTRL_A { 1 } else { -1 }, grows }
}
