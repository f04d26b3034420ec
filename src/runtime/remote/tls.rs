//! A listener that speaks TLS, under a certificate that is made for it and never stored.

use std::error::Error;
use std::io;
use std::net::IpAddr;
use std::sync::Arc;

use axum::serve::Listener;
use rustls::ServerConfig;
use rustls::pki_types::PrivatePkcs8KeyDer;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

use super::client::PATIENCE;
use super::site::sha256;

const MAX_HANDSHAKES: usize = 64;

type Accepted<L> = (TlsStream<<L as Listener>::Io>, <L as Listener>::Addr);

pub struct Secured<L: Listener> {
    inner: L,
    acceptor: TlsAcceptor,
    /// Side by side, so that one that stalls holds up no other.
    handshakes: JoinSet<Option<Accepted<L>>>,
}

impl<L: Listener> Secured<L> {
    /// Also gives the certificate's fingerprint.
    pub fn new(inner: L, ip: IpAddr) -> Result<(Self, String), String> {
        let (config, fingerprint) =
            config(ip).map_err(|why| format!("Cannot set up TLS: {why}"))?;
        let acceptor = Arc::new(config).into();
        Ok((Self { inner, acceptor, handshakes: JoinSet::new() }, fingerprint))
    }
}

fn config(ip: IpAddr) -> Result<(ServerConfig, String), Box<dyn Error>> {
    let made = rcgen::generate_simple_self_signed([ip.to_string()])?;
    let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    let config = ServerConfig::builder_with_provider(crate::host::http::cryptography().into())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(vec![made.cert.der().clone()], key.into())?;
    Ok((config, sha256(made.cert.der())))
}

impl<L: Listener<Addr: 'static>> Listener for Secured<L> {
    type Io = TlsStream<L::Io>;
    type Addr = L::Addr;

    async fn accept(&mut self) -> (Self::Io, Self::Addr) {
        loop {
            tokio::select! {
                (stream, peer) = self.inner.accept(), if self.handshakes.len() < MAX_HANDSHAKES => {
                    let handshake = timeout(PATIENCE, self.acceptor.accept(stream));
                    self.handshakes.spawn(async { Some((handshake.await.ok()?.ok()?, peer)) });
                }
                Some(ended) = self.handshakes.join_next() => {
                    if let Ok(Some(secured)) = ended {
                        return secured;
                    }
                }
            }
        }
    }

    fn local_addr(&self) -> io::Result<Self::Addr> {
        self.inner.local_addr()
    }
}
