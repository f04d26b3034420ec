//! What the tools that write share: a file's encoding, its line endings, the diff, and the checks
//! that come before any write.

mod diff;
pub mod encoding;
pub mod endings;
pub mod run;

use super::{Args, Place, Plan};
use crate::domain::{Effect, Fact, Outcome};

pub fn plan(args: Args, place: Place) -> Result<Plan, String> {
    let path = args.required("file_path")?;
    if path.ends_with('/') {
        return Err("`file_path` ends with `/`, but must name a file.".to_owned());
    }
    Ok(Plan::Run(vec![Effect::Write(place.path(path))]))
}

pub fn gist(outcome: &Outcome) -> String {
    let counts = outcome.facts.iter().filter_map(|fact| match fact {
        Fact::Changed(change) => Some((change.added, change.removed)),
        _ => None,
    });
    let total = counts.reduce(|sum, more| (sum.0 + more.0, sum.1 + more.1));
    total.map(|(added, removed)| format!("+{added} -{removed}")).unwrap_or_default()
}
