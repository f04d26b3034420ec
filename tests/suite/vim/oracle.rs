//! What Vim and wych each make of a case.

use std::process::{Command, Stdio};

use serde::{Deserialize, Serialize};
use wych::ui::composer::Buffer;
use wych::ui::vim::{Pane, Shape, View, Vim, stroke};

/// The registers that are compared. `oracle.vim` has the same list.
const REGISTERS: &str = "\"01a-";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Case {
    pub text: String,
    pub cursor: usize,
    /// In Vim's notation, starting in Normal mode.
    pub keys: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    pub text: String,
    pub cursor: usize,
    /// Each starts with the key that selects its shape.
    pub registers: Vec<String>,
}

impl Case {
    /// Vim cannot be made to forget what `;` and `.` repeat, so each case starts by setting them.
    fn strokes(&self) -> String {
        stroke::parse(&format!("f§a<Esc>Yma{}<Esc><Esc>", self.keys))
    }
}

pub fn ask_wych(case: &Case) -> Answer {
    let (mut vim, mut buffer) = (Vim::default(), Buffer::from(case.text.clone()));
    vim.focus(Pane::Prompt);
    buffer.move_to(case.cursor);
    for stroke in case.strokes().chars() {
        vim.press(stroke, &mut buffer, &View { width: 1000, ..View::default() });
    }
    let read = |name| match vim.register(name).filter(|it| !it.text.is_empty()) {
        None => String::new(),
        Some(register) => match register.shape {
            Shape::Chars => format!("v{}", register.text),
            Shape::Lines => format!("V{}", register.text),
            Shape::Block => format!("{}{}", stroke::CTRL_V, register.text),
        },
    };
    let registers = REGISTERS.chars().map(read).collect();
    Answer { text: buffer.text().into(), cursor: buffer.caret(), registers }
}

pub fn ask_vim(cases: &[Case]) -> Vec<Answer> {
    let home = tempfile::tempdir().unwrap();
    let path = |name| home.path().join(name);
    let line = |case: &Case| {
        serde_json::to_string(&Case { keys: case.strokes(), ..case.clone() }).unwrap() + "\n"
    };
    std::fs::write(path("cases"), cases.iter().map(line).collect::<String>()).unwrap();
    std::fs::write(path("oracle.vim"), include_str!("oracle.vim")).unwrap();
    let status = Command::new("vim")
        .args(["-N", "-u", "NONE", "-i", "NONE", "-n", "--not-a-term", "-S", "oracle.vim"])
        .current_dir(home.path())
        .env_clear()
        .envs([("TERM", "dumb"), ("LANG", "C.UTF-8"), ("CASES", "cases"), ("ANSWERS", "answers")])
        .env("PATH", std::env::var_os("PATH").unwrap())
        .env("HOME", home.path())
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .status()
        .expect("vim is on the PATH");
    assert!(status.success(), "Vim ended with {status}");
    let answers = std::fs::read_to_string(path("answers")).unwrap();
    let answers: Vec<Answer> =
        answers.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(answers.len(), cases.len());
    answers
}
