//! What the model is told of the servers: a line for each, and later only the lines that change.
//! Together they stay under 4 KB, however many tools there are.

use std::collections::BTreeMap;

use super::{View, line};
use crate::domain::mcp::{Offer, READ_RESOURCE, Server};

const FIRST: &str = "MCP servers are connected. Call their tools through Tool, each by the name \
    mcp__SERVER__TOOL and with `arguments`, after reading its schema with the name alone. As \
    `name`, mcp__SERVER lists a server's tools, and a few words search them all.";
const LATER: &str = "MCP servers have changed:";
const GONE: &str = "no longer available.";
/// For all lines together.
const MAX_BYTES: usize = 3_200;
const MAX_SERVERS: usize = 50;

/// What is said of each server, by its `mcp__name`.
pub type Lines = BTreeMap<String, String>;

pub fn lines(view: View) -> Lines {
    // By all that are configured, so that a line does not change as others connect.
    let share = MAX_BYTES / view.servers.all.len().clamp(1, MAX_SERVERS);
    let line = |(server, offer): (&Server, _)| {
        let prefix = server.entry.prefix();
        let text = describe(view, server, offer, share.saturating_sub(prefix.len() + 5))?;
        Some((prefix, text))
    };
    view.servers.offers().filter_map(line).take(MAX_SERVERS).collect()
}

fn describe(view: View, server: &Server, offer: &Offer, room: usize) -> Option<String> {
    let skip = server.entry.prefix().len() + 2;
    let names: Vec<_> = view.tools_in(offer).map(|tool| &tool.spec.name[skip..]).collect();
    let has_resources = view.has_resources(server);
    if names.is_empty() && !has_resources {
        return None;
    }
    let mut text = super::super::text::count(names.len(), "tool");
    if has_resources {
        text += &format!(", resources through {READ_RESOURCE}");
    }
    let skills: Vec<_> = view.skills_of(server).iter().map(|it| &*it.command.own_name).collect();
    if !skills.is_empty() {
        text += &format!(", skills in its list ({})", line(&skills.join(", "), room / 4));
    }
    let says = line(&offer.instructions, room / 3);
    let says = if says.is_empty() { says } else { format!(" It says: {says}") };
    for (index, name) in names.iter().enumerate() {
        text += if index == 0 { ": " } else { ", " };
        if text.len() + name.len() + says.len() + ", ….".len() > room {
            text.push('…');
            break;
        }
        text += name;
    }
    Some(line(&format!("{text}.{says}"), room))
}

/// What these earlier notices, oldest first, add up to. `None` if none was about servers.
pub fn told<'a>(notices: impl Iterator<Item = &'a str>) -> Option<Lines> {
    let mut told = None;
    for notice in notices {
        let rest = match notice.strip_prefix(FIRST) {
            Some(rest) => Some((told.insert(Lines::new()), rest)),
            None => told.as_mut().zip(notice.strip_prefix(LATER)),
        };
        let Some((told, rest)) = rest else { continue };
        let rows = rest.lines().filter_map(|row| row.strip_prefix("- ")?.split_once(": "));
        told.extend(rows.map(|(server, text)| (server.to_owned(), text.to_owned())));
        told.retain(|_, text| text != GONE);
    }
    told
}

pub fn whole(lines: &Lines) -> String {
    lines.iter().fold(FIRST.into(), |all, (server, text)| format!("{all}\n- {server}: {text}"))
}

/// What takes the model from `told` to `now`, if they differ.
pub fn change(told: Option<&Lines>, now: &Lines) -> Option<String> {
    let Some(told) = told else { return (!now.is_empty()).then(|| whole(now)) };
    let new = now.iter().filter(|(server, text)| told.get(*server) != Some(text));
    let gone = told.keys().filter(|server| !now.contains_key(*server)).map(|it| (it, GONE));
    let rows = new.map(|(server, text)| (server, text.as_str())).chain(gone);
    let rows: String = rows.map(|(server, text)| format!("\n- {server}: {text}")).collect();
    (!rows.is_empty()).then(|| format!("{LATER}{rows}"))
}
