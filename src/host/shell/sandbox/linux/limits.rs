//! What mounts and namespaces leave open: capabilities, pipes and sockets that are files, other
//! commands' memory, and the kernel's keyrings.

use std::collections::BTreeMap;

use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr, RulesetCreatedAttr,
    Scope,
};
use rustix::fs::{FileType, fstat};
use rustix::thread::{
    CapabilitiesSecureBits as Bits, CapabilitySet, CapabilitySets, set_capabilities,
    set_capabilities_secure_bits,
};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp as Op,
    SeccompCondition, SeccompFilter, SeccompRule,
};

use super::During;
use super::mounts::locate;
use crate::domain::sandbox::{Access, Layout};

/// The first that lets files move between folders.
const OLDEST: ABI = ABI::V2;
/// The same calls under x86-64's other numbering.
const X32: i64 = 0x4000_0000;
/// The bits of a socket's type that are not flags.
const SOCKET_TYPE: u64 = 0xf;

fn strict() -> Ruleset {
    Ruleset::default().set_compatibility(CompatLevel::HardRequirement)
}

pub fn check() -> Result<(), String> {
    let supported = strict().handle_access(AccessFs::from_write(OLDEST));
    supported.map(drop).map_err(|_| "The sandbox needs Linux 5.19 or later, with Landlock.".into())
}

/// Whether Landlock can tell a command's own Unix sockets from the host's.
fn sorts_sockets() -> bool {
    strict().handle_access(AccessFs::ResolveUnix).is_ok()
}

pub fn describe() -> String {
    let sockets = " This kernel's Landlock cannot sort Unix sockets, so only socket pairs work.";
    format!("Namespaces, Landlock and seccomp.{}", if sorts_sockets() { "" } else { sockets })
}

pub fn impose(layout: &Layout) -> Result<(), String> {
    let sorts_sockets = sorts_sockets();
    landlock(layout, sorts_sockets).during("apply Landlock")?;
    let none = CapabilitySet::empty();
    let capabilities = CapabilitySets { effective: none, permitted: none, inheritable: none };
    set_capabilities_secure_bits(Bits::NO_ROOT | Bits::NO_ROOT_LOCKED)
        .and_then(|()| set_capabilities(None, capabilities))
        .during("drop its capabilities")?;
    let filter = filter(sorts_sockets).during("build its seccomp filter")?;
    seccompiler::apply_filter(&filter).during("apply seccomp")
}

fn landlock(layout: &Layout, sorts_sockets: bool) -> Result<(), Box<dyn std::error::Error>> {
    let writing = AccessFs::from_write(OLDEST);
    let mut ruleset = strict().handle_access(writing)?;
    if sorts_sockets {
        ruleset = ruleset.handle_access(AccessFs::ResolveUnix)?;
        // Abstract sockets belong to a network, so the host's come with the host's.
        if layout.has_network {
            ruleset = ruleset.scope(Scope::AbstractUnixSocket)?;
        }
    }
    let mut ruleset = ruleset.create()?;
    let writable = layout.places.iter().filter(|(_, access)| **access == Access::Write);
    for place in writable.filter_map(|(path, _)| locate(path).ok()) {
        let rights = match FileType::from_raw_mode(fstat(&place)?.st_mode) {
            FileType::Directory => writing,
            FileType::Socket if sorts_sockets => AccessFs::ResolveUnix.into(),
            _ => AccessFs::WriteFile.into(),
        };
        ruleset = ruleset.add_rule(PathBeneath::new(place, rights))?;
    }
    Ok(ruleset.restrict_self().map(drop)?)
}

fn filter(allows_unix_sockets: bool) -> Result<BpfProgram, BackendError> {
    let argument = |at, op, value: i32| {
        SeccompCondition::new(at, SeccompCmpArgLen::Dword, op, value.cast_unsigned().into())
    };
    // Other families, such as a virtual machine's line to its host, belong to no network.
    let families = [libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK].into_iter();
    let families = families.chain(allows_unix_sockets.then_some(libc::AF_UNIX));
    let is_other = families.map(|family| argument(0, Op::Ne, family)).collect::<Result<_, _>>()?;
    let mut refused = BTreeMap::from([(libc::SYS_socket, vec![SeccompRule::new(is_other)?])]);
    if !allows_unix_sockets {
        // One of a pair of datagram sockets can still send to any address.
        let is = |kind| SeccompRule::new(vec![argument(1, Op::MaskedEq(SOCKET_TYPE), kind)?]);
        refused.insert(libc::SYS_socketpair, vec![is(libc::SOCK_DGRAM)?, is(libc::SOCK_RAW)?]);
    }
    // A ring could make sockets without the calls above.
    let always = [libc::SYS_io_uring_setup, libc::SYS_keyctl, libc::SYS_add_key];
    refused.extend(always.into_iter().chain([libc::SYS_request_key]).map(|it| (it, Vec::new())));
    if cfg!(target_arch = "x86_64") {
        refused.extend(refused.clone().into_iter().map(|(call, rules)| (call | X32, rules)));
    }
    let (refusal, machine) = (SeccompAction::Errno(libc::EPERM as u32), std::env::consts::ARCH);
    SeccompFilter::new(refused, SeccompAction::Allow, refusal, machine.try_into()?)?.try_into()
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;
    use std::os::unix::net::{UnixDatagram, UnixStream};

    #[test]
    fn an_older_kernel_gets_no_unix_socket_but_a_connected_pair() {
        let in_a_thread_of_its_own = || {
            seccompiler::apply_filter(&super::filter(false).unwrap()).unwrap();
            assert!(UnixDatagram::unbound().is_err() && UnixDatagram::pair().is_err());
            assert!(UnixStream::pair().is_ok() && TcpListener::bind("127.0.0.1:0").is_ok());
        };
        std::thread::spawn(in_a_thread_of_its_own).join().unwrap();
    }
}
