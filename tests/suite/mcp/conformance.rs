//! The official conformance suite for clients, which `.ci/with-mcp` installs. For each scenario it
//! starts a server and runs [`client`]: the real binary, with a model that uses all that is offered.

use std::collections::VecDeque;
use std::env;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::{Value, json};

use super::{describe, relayed};
use crate::harness::{Pty, Sandbox};
use crate::mock::{Answer, Provider, Request, say};

/// The scenarios that neither version of the protocol requires.
const BEYOND: [&str; 13] = [
    "json-schema-2020-12-preservation",
    "auth/2025-03-26-oauth-metadata-backcompat",
    "auth/2025-03-26-oauth-endpoint-fallback",
    "auth/client-credentials-basic",
    "auth/client-credentials-jwt",
    "auth/enterprise-managed-authorization",
    "auth/dpop",
    "auth/dpop-nonce",
    "auth/wif-jwt-bearer",
    "sep-2640-client-no-prefetch",
    "sep-2640-client-verify-digest",
    "sep-2640-client-verify-size",
    "sep-2640-client-verify-frontmatter",
];

#[test]
#[ignore = "needs the conformance suite: run .ci/with-mcp"]
fn the_suite_passes() {
    let this = env::current_exe().unwrap();
    let client = format!("{} --ignored --exact mcp::conformance::client", this.display());
    let required = ["2025-11-25", "2026-07-28"].map(|it| ["--requirements", it]);
    let mut failed = Vec::new();
    for choice in required.into_iter().chain(BEYOND.map(|it| ["--scenario", it])) {
        let mut suite = Command::new("conformance");
        suite.args(["client", "--timeout", "180000", "--command", &client]).args(choice);
        failed.extend((!suite.status().unwrap().success()).then_some(choice));
    }
    assert!(failed.is_empty(), "{failed:?}");
}

#[test]
#[ignore = "the conformance suite runs it"]
fn client() {
    let (scenario, url) = (env::var("MCP_CONFORMANCE_SCENARIO").unwrap(), env::args().next_back());
    let context = env::var("MCP_CONFORMANCE_CONTEXT").map_or(json!({}), |it| it.parse().unwrap());
    let mut oauth = json!({
        "clientId": context["client_id"],
        "clientSecret": context["client_secret"],
        "clientMetadataUrl": "https://conformance-test.local/client-metadata.json",
        "clientCredentials": scenario.contains("client-credentials"),
    });
    let loads_skills = scenario.contains("client-verify");
    let given = context.clone();
    let mut calls: Option<VecDeque<Answer>> = None;
    let provider = Provider::new(move |request| match request.tool_results().as_slice() {
        [] => describe("mcp__s"),
        [.., manual]
            if manual.text.starts_with("mcp__s__json_schema_2020_12_tool: ")
                && let Some((_, schema)) = manual.text.split_once("Schema of `arguments`: ") =>
        {
            relayed("mcp__s__json_schema_echo", json!({"schema": schema.parse::<Value>().unwrap()}))
        }
        _ => calls
            .get_or_insert_with(|| plan(request, &given, loads_skills))
            .pop_front()
            .unwrap_or_else(|| say("Done.")),
    });
    let sandbox = Sandbox::new(&provider);
    let file = |key: &str| {
        sandbox.write(key, context[key].as_str()?);
        std::fs::set_permissions(sandbox.project.join(key), PermissionsExt::from_mode(0o600))
            .ok()?;
        Some(key.to_owned())
    };
    (oauth["privateKeyFile"], oauth["assertionFile"]) =
        (file("private_key_pem").into(), file("valid_jwt").into());
    let company = file("idp_id_token").map(|file| {
        json!({"issuer": context["idp_issuer"], "clientId": context["idp_client_id"], "idTokenFile": file})
    });
    oauth["identityProvider"] = company.into();
    let browser = sandbox.project.join("browser");
    sandbox.write("browser", "#!/bin/sh\nexec curl --silent --location \"$1\"\n");
    std::fs::set_permissions(&browser, PermissionsExt::from_mode(0o755)).unwrap();
    let sandbox = sandbox.with("BROWSER", browser.to_str().unwrap());
    sandbox
        .write("../home/.wych/mcp.json", json!({ "s": {"url": url, "oauth": oauth} }).to_string());
    sandbox.write("../home/.wych/settings.json", r#"{"mcp_timeout": 120}"#);

    if scenario.starts_with("elicitation") || scenario.starts_with("sep-2322") {
        let mut pty = Pty::wych(&sandbox, &["--yolo"]);
        super::wait_until_connected(&mut pty);
        pty.submit("go");
        fill_in_forms(&mut pty);
    } else {
        let finished = sandbox.run(&["--yolo", "go"]);
        eprintln!("{finished:?}\n{:?}", super::results(&provider));
        assert_eq!(finished.code, Some(0));
    }
}

/// A call to each tool in the list that the model was just given, and to the resources.
fn plan(request: &Request, context: &Value, loads_skills: bool) -> VecDeque<Answer> {
    let given = context["toolCalls"].as_array().cloned().unwrap_or_default();
    let list = request.tool_results().remove(0).text;
    let names = list.lines().filter_map(|line| line.strip_prefix("mcp__s__")?.split(':').next());
    let call = |name: &str| {
        let arguments = match given.iter().find(|call| call["name"] == name) {
            _ if name == "json_schema_2020_12_tool" => {
                return Some(describe(&format!("mcp__s__{name}")));
            }
            _ if name == "json_schema_echo" => return None,
            _ if name == "add_numbers" => json!({"a": 2, "b": 3}),
            call => call.map_or(json!({}), |call| call["arguments"].clone()),
        };
        Some(relayed(&format!("mcp__s__{name}"), arguments))
    };
    // The model goes on to the skill's other file whatever it is told, so wych has to refuse that.
    let skills = list.lines().filter_map(|line| Some(line.split_once("SKILL.md: ")?.0));
    let files = skills.filter(|_| loads_skills).flat_map(|folder| {
        ["SKILL.md", "references/FORMS.md"].map(|file| Some(format!("{folder}{file}")))
    });
    let read = |uri| relayed("ReadMcpResource", json!({"server": "s", "uri": uri}));
    names.filter_map(call).chain(files.chain([None]).map(read)).collect()
}

/// Sends each form with its defaults, until the turn ends.
fn fill_in_forms(pty: &mut Pty) {
    loop {
        pty.wait("a form or the end", |it| {
            ["Decline", "Done."].iter().any(|word| it.contents().contains(word))
        });
        let screen = pty.screen().contents();
        let Some(row) = screen.lines().find(|row| row.trim_end().ends_with(" Send")) else {
            return;
        };
        pty.send(row.trim_matches(|c: char| !c.is_ascii_digit()));
        pty.wait("the form to go", |it| !it.contents().contains("Decline"));
    }
}
