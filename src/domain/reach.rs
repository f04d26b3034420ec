//! What a call would do beyond this machine's files and commands.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use serde::{Deserialize, Serialize};
use url::{Host, Url};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reach {
    Fetch {
        url: String,
        /// The one private address that the URL's name may lead to.
        address: Option<IpAddr>,
    },
    /// Sends these words to a search service.
    Search(String),
    /// Runs a shell command on the enrolled host of this name.
    Remote { host: String, command: String },
    /// Sees the user's screen.
    Look,
    /// Works the mouse or the keyboard, as these words say.
    Input(String),
    /// Uses a language server, which may run the project's code. It `is_trusted` if the user has
    /// named it, or trusts the folder.
    Analyse { is_trusted: bool },
    /// Sends this to the MCP server that rules know as `server`, which may claim to only read.
    Server { server: String, request: String, only_reads: bool },
}

impl Reach {
    pub fn only_reads(&self) -> bool {
        matches!(self, Self::Fetch { .. } | Self::Search(_) | Self::Analyse { .. })
            || matches!(self, Self::Server { only_reads: true, .. })
    }
}

/// The host as rules name it: in lower case, with an address in its one usual spelling.
pub fn host_name(url: &Url) -> String {
    match url.host() {
        Some(Host::Ipv6(address)) => address.to_canonical().to_string(),
        host => host.map(|it| it.to_string().trim_end_matches('.').into()).unwrap_or_default(),
    }
}

/// What kind of place a [`host_name`] is, if the name alone shows that it is not on the public web.
pub fn private_host(name: &str) -> Option<&'static str> {
    match name.parse() {
        Ok(address) => private_address(address),
        Err(_) => (name == "localhost" || name.ends_with(".localhost")).then_some(LOOPBACK),
    }
}

/// Those of a name's addresses that may be connected to: the public ones, and the `granted` one.
pub fn admit(found: &[IpAddr], granted: Option<IpAddr>) -> Result<Vec<IpAddr>, String> {
    let is_granted =
        |it: &IpAddr| granted.is_some_and(|own| own.to_canonical() == it.to_canonical());
    let (open, closed): (Vec<_>, Vec<_>) =
        found.iter().partition(|it| private_address(**it).is_none() || is_granted(it));
    match closed.first().and_then(|it| Some((it, private_address(*it)?))) {
        Some((address, kind)) if open.is_empty() => Err(format!(
            "the name leads to {address}, which is {kind}. If the user wants that, call again with \
             `address` set to it"
        )),
        _ => Ok(open),
    }
}

/// Whether a redirect is covered by the approval of the address that it comes from.
pub fn stays_on_site(from: &Url, to: &Url) -> bool {
    let is_upgrade = to.scheme() == "https" && from.port().or(to.port()).is_none();
    from.origin() == to.origin() || (is_upgrade && from.host() == to.host())
}

const LOOPBACK: &str = "this machine";
const PRIVATE: &str = "on a private network";
const LINK_LOCAL: &str = "a link-local address, where clouds serve credentials";
const METADATA: &str = "an address where a cloud serves credentials";
const RESERVED: &str = "a reserved address";

/// What kind of address this is, unless it is a public one. The ranges are IANA's special ones.
pub fn private_address(address: IpAddr) -> Option<&'static str> {
    match address.to_canonical() {
        IpAddr::V4(address) => private_v4(address),
        IpAddr::V6(address) => private_v6(address),
    }
}

fn private_v4(address: Ipv4Addr) -> Option<&'static str> {
    Some(match address.octets() {
        [0 | 127, ..] => LOOPBACK,
        [169, 254, ..] => LINK_LOCAL,
        // Alibaba's, Oracle's and Azure's.
        [100, 100, 100, 200] | [192, 0, 0, 192] | [168, 63, 129, 16] => METADATA,
        [10, ..] | [172, 16..=31, ..] | [192, 168, ..] | [100, 64..=127, ..] => PRIVATE,
        [192, 0, 0, _] | [198, 18 | 19, ..] | [224..=255, ..] => RESERVED,
        _ => return address.is_documentation().then_some(RESERVED),
    })
}

fn private_v6(address: Ipv6Addr) -> Option<&'static str> {
    let inner = |high: u16, low: u16| private_v4((u32::from(high) << 16 | u32::from(low)).into());
    Some(match address.segments() {
        [0, 0, 0, 0, 0, 0, 0, 0 | 1] => LOOPBACK,
        // NAT64 and 6to4 lead to the IPv4 address inside.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => return inner(high, low),
        [0xfd00, 0xec2, ..] => METADATA,
        [0xfc00..=0xfdff, ..] => PRIVATE,
        [0xfe80..=0xfebf, ..] => LINK_LOCAL,
        [0x2001, 0..=0x1ff | 0xdb8, ..] => RESERVED,
        [0x2000..=0x3ffe, ..] => return None,
        _ => RESERVED,
    })
}
