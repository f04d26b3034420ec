//! A server whose messages travel as plain data.

use std::sync::{Arc, mpsc};

use serde_json::json;
use wych::domain::mcp::{Done, Entry, Job, Origin, Status};
use wych::domain::{OpIds, Settings};
use wych::host::mcp::{Hub, SignIn, Surroundings};
use wych::host::shell::Shell;

use super::fake::Fake;

#[test]
fn its_messages_go_out_as_news_and_come_back_as_jobs() {
    let (dir, fake, (tell, news)) =
        (tempfile::tempdir().unwrap(), Fake::with("echo"), mpsc::channel());
    let around = Surroundings {
        roots: tokio::sync::watch::Sender::default(),
        home: Default::default(),
        shell: Arc::new(Shell::new(dir.path().into(), Default::default())),
        credentials: Default::default(),
        configs: Default::default(),
        project: dir.path().into(),
        wych_home: dir.path().into(),
        sign_in: SignIn::Never,
        tell: Box::new(move |done| drop(tell.send(done))),
    };
    let mut hub = Hub::start(around, mpsc::channel().1).unwrap();
    let origin = Origin::Given(json!({"type": "sdk", "name": "s"}));
    let entry = Entry { name: "s".into(), origin, is_disabled: false };
    let (link, limits) = (OpIds::default().fresh(), (&Settings::default()).into());
    hub.run(Job::Connect { link, entry, limits, signs_in_anew: false });
    let mut tools = Vec::new();
    for done in news {
        match done {
            Done::Outgoing { server, message } => {
                // The Python SDK answers even a notification, in this way.
                let message = fake.answer(&message).unwrap().pop();
                let message = message.unwrap_or(json!({"jsonrpc": "2.0", "result": {}}));
                hub.run(Job::Deliver { server, message });
            }
            Done::Offered(_, offer) => {
                tools.extend(offer.tools.iter().map(|it| it.spec.name.clone()))
            }
            other => {
                assert_eq!(other, Done::Status(link, Status::Connected));
                break;
            }
        }
    }
    assert_eq!(tools, ["mcp__s__echo"]);
    assert!(fake.heard("server/discover").is_empty());
}
