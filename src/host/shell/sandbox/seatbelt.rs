//! macOS: a Seatbelt profile, given to the system's own `sandbox-exec`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use super::Wrapper;
use crate::domain::sandbox::{Access, Layout};

const PROGRAM: &str = "/usr/bin/sandbox-exec";

/// Of two rules that match, the later one wins.
const BASE: &str = r#"(version 1)
(deny default)
(allow process-exec process-fork sysctl-read file-read* user-preference-read)
(allow signal process-info* (target same-sandbox))
(allow ipc-posix-sem ipc-posix-shm pseudo-tty)
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-write-data file-ioctl (regex #"^/dev/(ptmx|ttys[0-9]+|fd/[0-9]+|dtracehelper)$"))
(allow network-bind network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))
"#;

const NETWORK: &str = r#"(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow system-socket)
(allow mach-lookup (global-name "com.apple.trustd.agent" "com.apple.networkd"
  "com.apple.SystemConfiguration.configd" "com.apple.SystemConfiguration.DNSConfiguration"))
"#;

/// The profile, and the paths that it names as `(param "P0")` and so on. As parameters, they can
/// hold any character.
pub fn profile(layout: &Layout) -> (String, Vec<&Path>) {
    let mut text = [BASE, if layout.has_network { NETWORK } else { "" }].concat();
    let forbidden = layout.forbidden.iter().map(|path| (path, &Access::Read));
    let mut paths = Vec::new();
    for (number, (path, access)) in layout.places.iter().chain(forbidden).enumerate() {
        let [below, itself] =
            ["subpath", "literal"].map(|it| format!("({it} (param \"P{number}\"))"));
        text += &match access {
            Access::Write => {
                format!(
                    "(allow file-read* file-write* {below})\n(deny file-write-unlink {itself})\n"
                )
            }
            Access::Read => format!("(allow file-read* {below})\n(deny file-write* {below})\n"),
            Access::Hidden => format!("(deny file-read-data file-write* {below})\n"),
        };
        paths.push(path.as_path());
    }
    (text, paths)
}

fn arguments(layout: &Layout) -> Vec<String> {
    let (text, paths) = profile(layout);
    let parameters = paths.iter().enumerate().map(|(at, it)| format!("-DP{at}={}", it.display()));
    ["-p".into(), text].into_iter().chain(parameters).chain(["--".into()]).collect()
}

#[derive(Debug, Default)]
pub struct Sandbox(());

impl Sandbox {
    /// Says what enforces it, or why nothing can.
    pub fn probe(&self) -> Result<String, String> {
        let mut trial = Command::new(PROGRAM);
        match trial.args(arguments(&Layout::default())).arg("/usr/bin/true").output() {
            Ok(output) if output.status.success() => {
                Ok("Seatbelt. Services on this machine's loopback stay within reach.".into())
            }
            Ok(output) => Err(String::from_utf8_lossy(&output.stderr).trim().into()),
            Err(error) => Err(format!("{PROGRAM}: {error}.")),
        }
    }

    pub fn wrap(
        &self,
        layout: &Layout,
        environment: BTreeMap<OsString, OsString>,
    ) -> Result<Wrapper, String> {
        let argv = [PROGRAM.into()].into_iter().chain(arguments(layout)).map(String::into_bytes);
        Ok(Wrapper { argv: argv.collect(), environment, fd: None })
    }
}

/// Seatbelt needs no helper.
pub fn run_helper() -> Option<u8> {
    None
}
