//! Steps and their changes in the database.

use std::path::{Path, PathBuf};

use rusqlite::Row;

use super::db::{self, Db};
use super::state::State;
use super::{Result, Store, name, now};
use crate::domain::undo::{Checkpoint, Span};
use crate::domain::{SessionId, Stamp};

pub type StepId = i64;

const MAX_LISTED_NAMES: usize = 3;

pub struct Step {
    pub id: StepId,
    pub prompt: Stamp,
    pub label: String,
    /// Its changes were dropped to make room.
    pub is_lost: bool,
}

#[derive(Clone)]
pub struct Change {
    pub at: i64,
    pub path: PathBuf,
    pub old: State,
    pub new: State,
    /// It may be somebody else's.
    pub is_unsure: bool,
}

impl Change {
    /// From a row that starts with `at, path, old, new, is_unsure`.
    pub fn read(row: &Row) -> rusqlite::Result<Self> {
        let (at, path) = (row.get(0)?, db::path_in(row, 1)?);
        Ok(Self { at, path, old: row.get(2)?, new: row.get(3)?, is_unsure: row.get(4)? })
    }
}

impl Db<'_> {
    /// A step without a prompt is a restore.
    pub fn add_step(
        self,
        session: &SessionId,
        prompt: Option<Stamp>,
        label: &str,
    ) -> Result<StepId> {
        self.run(
            "INSERT INTO steps (session, prompt, label, began, alive, since)
             VALUES (?1, ?2, ?3, ?4, ?4, coalesce((SELECT max(at) FROM changes), 0))",
            (session.as_str(), prompt.map(|it| it.0 as i64), label, now()),
        )?;
        Ok(self.0.last_insert_rowid())
    }

    /// Leaves a gap, for a change that turns out to have come just before.
    pub fn next_at(self) -> Result<i64> {
        Ok(self.number("SELECT max(at) FROM changes", ())?.unwrap_or(0) + 2)
    }

    pub fn add_change(self, step: StepId, change: &Change) -> Result<()> {
        let Change { at, path, old, new, is_unsure } = change;
        let row = (step, at, db::bytes(path), old.encode(), new.encode(), is_unsure);
        self.run("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?)", row).map(drop)
    }

    pub fn changes(self, step: StepId) -> Result<Vec<Change>> {
        let sql = "SELECT at, path, old, new, is_unsure FROM changes WHERE step = ?";
        self.rows(sql, [step], Change::read)
    }

    /// The finished steps in `span` that have not been taken back, oldest first.
    pub fn steps(self, session: &SessionId, span: Span) -> Result<Vec<Step>> {
        let mut steps = self.rows(
            "SELECT id, prompt, label, is_lost FROM steps
             WHERE session = ? AND (prompt IS NULL) = ? AND undone_by IS NULL
             AND id NOT IN (SELECT step FROM starts) ORDER BY id",
            (session.as_str(), span == Span::Redo),
            |row| {
                let prompt = Stamp(row.get::<_, Option<i64>>(1)?.unwrap_or(0) as u64);
                Ok(Step { id: row.get(0)?, prompt, label: row.get(2)?, is_lost: row.get(3)? })
            },
        )?;
        match (span, steps.len()) {
            (Span::Nothing, _) => steps.clear(),
            (Span::Since(prompt), _) => steps.retain(|step| step.prompt >= prompt),
            (Span::Redo, 0) => return Err("There is nothing to redo.".into()),
            (Span::Redo, count) => drop(steps.drain(..count - 1)),
            (Span::From(number), count) if (1..=count).contains(&number) => {
                steps.drain(..number - 1);
            }
            (Span::From(number), _) => {
                return Err(
                    format!("There is no checkpoint {number}. /rewind list has them.").into()
                );
            }
        }
        Ok(steps)
    }
}

impl Store {
    pub fn list(&mut self, session: &SessionId, project: &Path) -> Result<Vec<Checkpoint>> {
        self.recover(session)?;
        self.transact(|db, _| {
            let listed = |step: Step| {
                let mut changes = db.changes(step.id)?;
                changes.retain(|it| it.old.hash().or(it.new.hash()).is_some());
                let names = changes.iter().take(MAX_LISTED_NAMES).map(|it| name(&it.path, project));
                let (names, files) = (names.collect(), changes.len());
                Ok(Checkpoint { prompt: step.prompt, label: step.label, names, files })
            };
            db.steps(session, Span::Since(Stamp(0)))?.into_iter().map(listed).collect()
        })
    }

    /// Copies the steps for prompts before `until`.
    pub fn share(&mut self, from: &SessionId, to: &SessionId, until: Option<Stamp>) -> Result<()> {
        if !self.path().exists() {
            return Ok(());
        }
        self.transact(|db, _| {
            let steps = db.steps(from, Span::Since(Stamp(0)))?;
            for step in steps.iter().filter(|it| until.is_none_or(|until| it.prompt < until)) {
                let copy = db.add_step(to, Some(step.prompt), &step.label)?;
                db.run("UPDATE steps SET is_lost = ? WHERE id = ?", (step.is_lost, copy))?;
                db.changes(step.id)?.iter().try_for_each(|change| db.add_change(copy, change))?;
            }
            Ok(())
        })
    }
}
