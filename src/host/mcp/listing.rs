//! Reads a server's lists item by item, so that one bad item costs only itself.

use std::collections::HashSet;
use std::sync::Arc;

use rmcp::model::{
    ClientRequest, ListPromptsRequest, ListResourceTemplatesRequest, ListResourcesRequest,
    ListSkillsRequest, ListToolsRequest, PaginatedRequestParams,
};
use rmcp::{Peer, RoleClient, ServiceError};
use serde_json::{Value, json};

use super::connection::{Connection, Fault};
use super::skills::{self, Manifest};
use crate::domain::ToolSpec;
use crate::domain::mcp::{Offer, Prompt, Tool, plain};

const MAX_PAGES: usize = 100;

/// `prefix` is the server's `mcp__name`.
pub async fn offer(
    connection: &Connection,
    prefix: &str,
) -> Result<(Offer, Vec<Arc<Manifest>>), Fault> {
    let peer = connection.peer();
    let info = peer.peer_info().ok_or_else(|| "it did not say what it can do".to_owned())?;
    let mut offer = Offer {
        version: info.protocol_version.as_str().into(),
        instructions: info.instructions.clone().unwrap_or_default(),
        has_resources: info.capabilities.resources.is_some(),
        ..Offer::default()
    };
    // Some servers have tools without saying so.
    let tools = match list(peer, "tools", |it| ListToolsRequest::with_param(it).into()).await {
        Ok(tools) => tools,
        Err(error) => match connection.fault(error).await {
            Fault::Other(_) if info.capabilities.tools.is_none() => Vec::new(),
            fault => return Err(fault),
        },
    };
    for (name, own_name, item) in named(prefix, "tool", &tools, &mut offer.skipped) {
        let schema = item.get("inputSchema").cloned().unwrap_or_else(|| json!({"type": "object"}));
        if !schema.is_object() {
            offer.skipped.push(format!("the tool {own_name}: its `inputSchema` is no object"));
            continue;
        }
        let spec = ToolSpec { name, description: description(item), schema };
        let only_reads = item["annotations"]["readOnlyHint"] == true;
        offer.tools.push(Tool { spec, own_name, only_reads });
    }
    if info.capabilities.prompts.is_some() {
        let prompts = list(peer, "prompts", |it| ListPromptsRequest::with_param(it).into()).await;
        offer.skipped.extend(prompts.as_ref().err().map(|why| format!("its prompts: {why}")));
        let prompts = prompts.unwrap_or_default();
        let prompts = named(prefix, "prompt", &prompts, &mut offer.skipped);
        offer.prompts = prompts.into_iter().map(prompt).collect();
    }
    let mut manifests = Vec::new();
    if info.capabilities.supports_skills() {
        let items = list(peer, "skills", |it| ListSkillsRequest::with_param(it).into()).await;
        offer.skipped.extend(items.as_ref().err().map(|why| format!("its skills: {why}")));
        manifests = skills::manifests(prefix, items.unwrap_or_default(), &mut offer.skipped);
        offer.skills = manifests.iter().map(|it| it.skill.clone()).collect();
        offer.has_resources |= !manifests.is_empty();
    }
    Ok((offer, manifests))
}

/// Resources, then the templates for more.
pub async fn resources(peer: &Peer<RoleClient>) -> Result<Vec<Value>, ServiceError> {
    let plain = list(peer, "resources", |it| ListResourcesRequest::with_param(it).into()).await?;
    let request = |it| ListResourceTemplatesRequest::with_param(it).into();
    // Many servers have no such method.
    Ok([plain, list(peer, "resourceTemplates", request).await.unwrap_or_default()].concat())
}

async fn list(
    peer: &Peer<RoleClient>,
    key: &str,
    request: fn(PaginatedRequestParams) -> ClientRequest,
) -> Result<Vec<Value>, ServiceError> {
    let (mut items, mut cursor) = (Vec::new(), None);
    for _ in 0..MAX_PAGES {
        let request = request(PaginatedRequestParams::default().with_cursor(cursor));
        let page = json!(peer.send_request(request).await?);
        items.extend_from_slice(page[key].as_array().ok_or(ServiceError::UnexpectedResponse)?);
        cursor = page["nextCursor"].as_str().filter(|it| !it.is_empty()).map(str::to_owned);
        if cursor.is_none() {
            return Ok(items);
        }
    }
    Err(ServiceError::ListPaginationExceeded { max_pages: MAX_PAGES })
}

/// Each item with its full name and its own. A name that had to be changed never takes the place of
/// one that did not, or a rule for one tool would come to allow another.
fn named<'a>(
    prefix: &str,
    kind: &str,
    items: &'a [Value],
    skipped: &mut Vec<String>,
) -> Vec<(String, String, &'a Value)> {
    let own_name = |item: &'a Value| item["name"].as_str().filter(|name| !name.is_empty());
    let mut taken: HashSet<String> = items.iter().filter_map(own_name).map(Into::into).collect();
    let (mut seen, mut named) = (HashSet::new(), Vec::new());
    for (index, item) in items.iter().enumerate() {
        match own_name(item) {
            None => skipped.push(format!("{kind} number {}: it has no name", index + 1)),
            Some(own) if !seen.insert(own) => skipped.push(format!("a second {kind} named {own}")),
            Some(own) => {
                let mut name = plain(own);
                while name != own && !taken.insert(name.clone()) {
                    name.push('_');
                }
                named.push((format!("{prefix}__{name}"), own.into(), item));
            }
        }
    }
    named
}

fn description(item: &Value) -> String {
    item["description"].as_str().or(item["title"].as_str()).unwrap_or_default().trim().into()
}

fn prompt((name, own_name, item): (String, String, &Value)) -> Prompt {
    let argument = |it: &Value| Some((it["name"].as_str()?.to_owned(), it["required"] == true));
    let arguments = item["arguments"].as_array().into_iter().flatten().filter_map(argument);
    Prompt { name, own_name, description: description(item), arguments: arguments.collect() }
}
