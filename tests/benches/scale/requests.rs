//! Many requests, and the connection that they go over.

use std::io;
use std::net::{self, TcpListener};

use serde_json::json;
use tokio::io::copy_bidirectional;
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;

use crate::harness::Sandbox;
use crate::mock::{Answer, call, tls};
use crate::table::Table;
use crate::trial::{Front, Trial};

pub fn time(table: &Table) {
    let group = table.group("20 or 200 tool calls", 20, plant);
    for (name, tool) in [("`Read`, one after another", "Read"), ("`Glob`, likewise", "Glob")] {
        group.case(name, Front::ALL, |it| {
            (0..it.size).for_each(|n| it.expect(call(tool, input(tool, n))));
            it.open().turn("Go on").told(r#""tool_result""#, "file");
        });
    }
    group.case("`Read`, all in one reply", Front::ALL, |it| {
        it.expect((0..it.size).fold(Answer::new(), |all, n| all.call("Read", input("Read", n))));
        it.open().turn("Go on").told(r#""tool_result""#, "file");
    });

    let group = table.group("A start and 1 or 10 requests", 1, plant);
    group.case("Without TLS", Front::ALL, converse);
    group.case("With TLS, and the system's root certificates", Front::ALL, |it| {
        secure(it);
        converse(it);
    });
}

fn input(tool: &str, n: usize) -> serde_json::Value {
    json!({ if tool == "Read" { "file_path" } else { "pattern" }: format!("file{n}.txt") })
}

fn converse(it: &mut Trial) {
    (1..it.size).for_each(|n| it.expect(call("Read", input("Read", n))));
    it.start(None).turn("Go on");
}

/// Puts a TLS server before the model.
fn secure(it: &mut Trial) {
    let ((config, authority), listener) =
        (tls::certified(), TcpListener::bind("127.0.0.1:0").unwrap());
    it.sandbox.write("../ca.pem", authority);
    it.env.push(("WYCH_CA_FILE", "../ca.pem".into()));
    it.env.push(("ANTHROPIC_BASE_URL", format!("https://{}", listener.local_addr().unwrap())));
    let model = it.provider.url().replace("http://", "");
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let (acceptor, model) = (TlsAcceptor::from(config.clone()), model.clone());
            std::thread::spawn(move || pass_on(socket, &acceptor, &model));
        }
    });
}

fn pass_on(socket: net::TcpStream, acceptor: &TlsAcceptor, model: &str) -> io::Result<(u64, u64)> {
    socket.set_nodelay(true)?;
    socket.set_nonblocking(true)?;
    tokio::runtime::Builder::new_current_thread().enable_io().build()?.block_on(async {
        let mut wych = acceptor.accept(TcpStream::from_std(socket)?).await?;
        let mut model = TcpStream::connect(model).await?;
        model.set_nodelay(true)?;
        copy_bidirectional(&mut wych, &mut model).await
    })
}

fn plant(sandbox: &Sandbox, files: usize) {
    for n in 0..files {
        sandbox.write(
            &format!("file{n}.txt"),
            "One line of a file, of the usual length.\n".repeat(50),
        );
    }
}
