//! The language servers that are running. Each starts on its first use, and ends with wych.

mod client;
mod connection;
pub mod wire;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use gen_lsp_types::Uri;
use parking_lot::{Mutex, MutexGuard};
use url::Url;

pub use self::client::{Client, Findings};
use super::files;
use super::shell::Shell;
use crate::domain::lsp::LanguageServer;

/// Past this many, the one used longest ago is ended.
const MAX_RUNNING: usize = 8;
const MAX_FILE_BYTES: u64 = 4 << 20;

#[derive(Default)]
pub struct Servers(Mutex<Vec<Arc<Client>>>);

impl Servers {
    pub fn is_empty(&self) -> bool {
        self.clients().is_empty()
    }

    /// The first of `candidates` that is at work on `root`.
    pub fn running(&self, candidates: &[LanguageServer], root: &Path) -> Option<Arc<Client>> {
        let is_it =
            |it: &&Arc<Client>| it.root == root && candidates.contains(&it.server) && it.is_ready();
        self.clients().iter().find(is_it).cloned()
    }

    /// Starts `server`, unless it is running. One that has ended is started again.
    pub fn start(
        &self,
        server: &LanguageServer,
        root: &Path,
        shell: &Shell,
    ) -> Result<Arc<Client>, String> {
        let mut clients = self.clients();
        clients.retain(|client| client.is_alive());
        let client = match clients.iter().position(|it| it.root == root && it.server == *server) {
            Some(at) => clients.remove(at),
            None => Arc::new(Client::start(server.clone(), root.into(), shell)?),
        };
        let excess = (clients.len() + 1).saturating_sub(MAX_RUNNING);
        clients.drain(..excess);
        clients.push(Arc::clone(&client));
        Ok(client)
    }

    pub fn stop(&self, client: &Arc<Client>) {
        self.clients().retain(|other| !Arc::ptr_eq(other, client));
    }

    fn clients(&self) -> MutexGuard<'_, Vec<Arc<Client>>> {
        self.0.lock()
    }
}

/// A file as a server is shown it: without a byte order mark, and with LF for every line ending.
pub fn read(path: &Path) -> io::Result<String> {
    let bytes = files::read(path, MAX_FILE_BYTES)?;
    Ok(encoding_rs::UTF_8.decode(&bytes).0.replace("\r\n", "\n").replace('\r', "\n"))
}

pub fn path_of(uri: &Uri) -> Option<PathBuf> {
    Url::parse(&uri.0).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

fn uri_of(path: &Path) -> String {
    Url::from_file_path(path).map(String::from).unwrap_or_default()
}
