//! Reaching a broker and logging in, and what to tell the user when that fails.

use std::io;
use std::path::Path;
use std::sync::Arc;

use bytes::BytesMut;
use color_eyre::eyre::{Report, Result, WrapErr, bail, ensure, eyre};
use rumqttc::tokio_rustls::TlsConnector;
use rumqttc::{Connect, ConnectReturnCode, Login, Packet};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::{CertificateError, ClientConfig, RootCertStore};
use serde::{Deserialize, Serialize};
use tacit_lab::Lab;
use tacit_lab::links::{MqttConfig, Url};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;

use super::secrets;

/// It has no `Debug`, so that the password cannot end up in a message.
#[derive(Clone, Serialize, Deserialize)]
pub struct Broker {
    pub url: Url,
    pub user: Option<String>,
    pub password: Option<String>,
    /// The certificates to trust, as PEM. Without them, the system's.
    pub authority: Option<String>,
}

#[derive(Debug, thiserror::Error)]
#[error(
    "{0} refused the login. Check --mqtt-user and its password, which is asked for or taken from TACIT_MQTT_PASSWORD"
)]
pub struct LoginRefused(Url);

pub(super) trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}
impl<S: AsyncRead + AsyncWrite + Unpin + Send> Stream for S {}

/// The bytes, inside TLS if there is any, and the socket that carries them.
pub(super) type Wire = (Box<dyn Stream>, std::net::TcpStream);

impl Broker {
    /// With the password that the lab has stored, if there is a lab.
    pub fn of(config: &MqttConfig, lab: Option<&Lab>) -> Result<Self> {
        let MqttConfig { url, user, ca, .. } = config;
        ensure!(
            url.tls || ca.is_none(),
            "a certificate is of no use without TLS. Write the broker as mqtts://"
        );
        let password = lab
            .zip(user.as_ref())
            .map(|(lab, user)| secrets::password(lab, url, user));
        let ca = ca
            .as_ref()
            .map(|ca| lab.map_or(ca.clone(), |lab| lab.folder().join(ca)));
        Ok(Self {
            url: url.clone(),
            user: user.clone(),
            password: password.transpose()?.flatten(),
            authority: ca.as_deref().map(read_authority).transpose()?,
        })
    }

    pub fn anonymous(url: Url) -> Self {
        Self {
            url,
            user: None,
            password: None,
            authority: None,
        }
    }

    pub(super) async fn log_in(&self, mut connect: Connect) -> Result<Wire> {
        let url = &self.url;
        let (mut stream, socket) = self.reach().await?;
        connect.login = self
            .user
            .as_ref()
            .map(|user| Login::new(user, self.password.clone().unwrap_or_default()));
        let mut bytes = BytesMut::new();
        connect.write(&mut bytes)?;
        let mut answer = [0; 4];
        let exchange = async {
            stream.write_all(&bytes).await?;
            stream.flush().await?;
            stream.read_exact(&mut answer).await
        };
        let answer = exchange
            .await
            .ok()
            .and_then(|_| Packet::read(&mut answer[..].into(), 2).ok());
        let Some(Packet::ConnAck(answer)) = answer else {
            bail!(
                "{url} did not answer as an MQTT broker. Check the port, and whether it needs mqtts://"
            );
        };
        match answer.code {
            ConnectReturnCode::Success => Ok((stream, socket)),
            ConnectReturnCode::BadUserNamePassword | ConnectReturnCode::NotAuthorized => {
                Err(LoginRefused(url.clone()).into())
            }
            code => bail!("{url} refused the connection ({code:?}). Its log says why"),
        }
    }

    async fn reach(&self) -> Result<Wire> {
        let Url { tls, host, port } = &self.url;
        let stream = TcpStream::connect((host.as_str(), *port))
            .await
            .map_err(|error| {
                eyre!(
                    "cannot reach {} ({error}). Check the address, and that the broker runs",
                    self.url
                )
            })?;
        stream.set_nodelay(true)?;
        let socket = stream.into_std()?;
        let stream = TcpStream::from_std(socket.try_clone()?)?;
        if !tls {
            return Ok((Box::new(stream), socket));
        }
        #[allow(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but is far quicker to build"
        )]
        let provider = rustls::crypto::ring::default_provider();
        let config = ClientConfig::builder_with_provider(provider.into())
            .with_safe_default_protocol_versions()?
            .with_root_certificates(self.roots()?)
            .with_no_client_auth();
        let secured = TlsConnector::from(Arc::new(config))
            .connect(ServerName::try_from(host.clone())?, stream);
        Ok((
            Box::new(secured.await.map_err(|error| self.explain_tls(&error))?),
            socket,
        ))
    }

    fn roots(&self) -> Result<RootCertStore> {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(match &self.authority {
            Some(pem) => CertificateDer::pem_slice_iter(pem.as_bytes())
                .flatten()
                .collect(),
            None => rustls_native_certs::load_native_certs().certs,
        });
        Ok(roots)
    }

    fn explain_tls(&self, error: &io::Error) -> Report {
        let url = &self.url;
        match error.get_ref().and_then(|inner| inner.downcast_ref()) {
            Some(rustls::Error::InvalidCertificate(
                CertificateError::UnknownIssuer | CertificateError::BadSignature,
            )) => eyre!(
                "the certificate of {url} is not signed by a trusted authority. Give the authority's own with --mqtt-ca FILE"
            ),
            Some(rustls::Error::InvalidCertificate(why)) => eyre!(
                "the certificate of {url} is refused ({why}). It must be in date, be no authority's own, and have `{}` as a subjectAltName",
                url.host
            ),
            _ => {
                eyre!(
                    "{url} did not agree on TLS ({error}). Check the port, or use mqtt:// if it has no TLS"
                )
            }
        }
    }
}

/// The text of a PEM file. It is copied to bridges, so it must hold no key.
pub fn read_authority(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).wrap_err_with(|| format!("cannot read {}", path.display()))?;
    let text = encoding_rs::UTF_8.decode(&bytes).0.into_owned();
    ensure!(
        CertificateDer::pem_slice_iter(text.as_bytes())
            .flatten()
            .next()
            .is_some(),
        "{} holds no certificate. Give the authority's, in PEM format",
        path.display()
    );
    ensure!(
        !text.contains("PRIVATE KEY"),
        "{} holds a private key. Give the certificate alone",
        path.display()
    );
    Ok(text)
}
