//! Proxies and certificate authorities, with the real binary.

use std::io::{Read, Write};
use std::net::TcpListener;

use rustls::{ServerConnection, StreamOwned};
use wych::domain::Api;

use crate::harness::Sandbox;
use crate::mock::{Provider, say, tls};

#[test]
fn a_proxy_is_used_for_every_server_but_one_on_this_machine() {
    let (proxy, server) =
        (Provider::script([say("By proxy.")]), Provider::script([say("Direct.")]));
    let sandbox = Sandbox::speaking(Api::ChatCompletions, &server).with("http_proxy", &proxy.url());
    assert_eq!(sandbox.run(&["Hi"]).stdout, "Direct.\n");
    assert_eq!(proxy.questions(), 0);

    // The same server, by an address that does not count as this machine's.
    let disguised = server.url().replace("127.0.0.1", "[::ffff:127.0.0.1]");
    assert_eq!(sandbox.with("OPENAI_BASE_URL", &disguised).run(&["Hi"]).stdout, "By proxy.\n");
}

/// Serves one reply over TLS to anyone. Returns its address and its authority's certificate.
fn secure_server() -> (String, String) {
    let (config, authority) = tls::certified();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("https://{}", listener.local_addr().unwrap());
    let body = "data: {\"choices\":[{\"delta\":{\"content\":\"Safe.\"}}]}\n\ndata: [DONE]\n\n";
    let response = format!(
        "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    );
    std::thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let mut stream =
                StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), socket);
            if stream.read(&mut [0]).is_ok() && stream.write_all(response.as_bytes()).is_ok() {
                // Closing with input unread would reset the connection.
                let _ = stream.read_to_end(&mut Vec::new());
            }
        }
    });
    (address, authority)
}

#[test]
fn a_server_is_trusted_once_its_authority_is_named() {
    let (address, authority) = secure_server();
    let run = |variable: &str, content: &str| {
        let sandbox = Sandbox::bare().with("OPENAI_BASE_URL", &address).with(variable, "ca.pem");
        sandbox.write("ca.pem", content);
        sandbox.run(&["Hi"])
    };
    let refused = run("NODE_EXTRA_CA_CERTS", "nonsense");
    assert!(refused.code != Some(0) && refused.stderr.contains("WYCH_CA_FILE"), "{refused:?}");
    let unreadable = run("WYCH_CA_FILE", "nonsense");
    assert!(unreadable.stderr.contains("ca.pem: it holds no certificate"), "{unreadable:?}");
    assert_eq!(run("WYCH_CA_FILE", &authority).stdout, "Safe.\n");
    if cfg!(target_os = "linux") {
        assert_eq!(run("SSL_CERT_FILE", &authority).stdout, "Safe.\n");
    }
    let as_windows_saves_it = format!("\u{feff}{}", authority.replace('\n', "\r\n"));
    assert_eq!(run("NODE_EXTRA_CA_CERTS", &as_windows_saves_it).stdout, "Safe.\n");
}
