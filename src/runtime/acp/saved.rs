//! The sessions on disk, as an editor lists and deletes them.

use std::path::{Path, PathBuf};

use agent_client_protocol_schema::v1::ListSessionsRequest;
use serde_json::{Value, json};

use crate::domain::SessionId;
use crate::host::sessions::Store;
use crate::host::{checkpoints, paths};
use crate::ui::acp::rpc::Fault;

/// The newest first, on one page.
pub fn list(store: &Store, request: ListSessionsRequest) -> Result<Value, Fault> {
    if request.cursor.is_some() {
        return Err("wych gives no cursors.".to_owned().into());
    }
    let real = request.cwd.as_deref().map(folder).transpose()?;
    let here = real.clone().unwrap_or_default();
    let found = store.index_all().and_then(|()| store.search("", &here));
    let found = found.map_err(|error| Fault::internal(format!("Cannot list sessions: {error}")))?;
    let wanted = found.sessions.iter().filter(|it| real.is_none() || it.cwd == here);
    let sessions = wanted.map(|it| {
        json!({
            "sessionId": it.id,
            // As the editor spells it, which may be through a link.
            "cwd": request.cwd.as_ref().unwrap_or(&it.cwd).to_string_lossy(),
            "title": it.title,
            "updatedAt": it.updated.instant(),
        })
    });
    Ok(json!({ "sessions": sessions.collect::<Vec<_>>() }))
}

pub fn delete(
    store: &Store,
    checkpoints: &mut checkpoints::Store,
    id: &SessionId,
) -> Result<Value, Fault> {
    let deleted = store.delete(id).and_then(|()| store.index_all()).map_err(Into::into);
    let deleted = deleted.and_then(|()| checkpoints.forget(id));
    deleted.map_err(|error| Fault::internal(format!("Cannot delete {id}: {error}")))?;
    Ok(json!({}))
}

/// With its links resolved.
pub fn folder(path: &Path) -> Result<PathBuf, String> {
    match path.is_absolute() && path.is_dir() {
        true => Ok(paths::resolve(path)),
        false => Err(format!("`{}` is not the absolute path of a folder.", path.display())),
    }
}
