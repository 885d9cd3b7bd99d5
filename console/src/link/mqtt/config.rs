//! A broker as `lab.toml` holds it, which is without its password.

use std::path::PathBuf;

use color_eyre::eyre::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::broker::read_authority;
use super::{Broker, Url, secrets};
use crate::lab::Lab;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MqttConfig {
    pub url: Url,
    pub user: Option<String>,
    /// The file of the authority that signed the broker's certificate.
    pub ca: Option<PathBuf>,
    /// Filters for the topics of sensors without our firmware.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub topics: Vec<String>,
    pub label_topic: Option<String>,
    /// Publish each zone's state, and tell Home Assistant of it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub publish_zones: bool,
}

impl MqttConfig {
    pub fn new(url: Url) -> Self {
        Self {
            url,
            user: None,
            ca: None,
            topics: Vec::new(),
            label_topic: None,
            publish_zones: false,
        }
    }

    /// With the password that the lab has stored, if there is a lab.
    pub fn broker(&self, lab: Option<&Lab>) -> Result<Broker> {
        let Self { url, user, ca, .. } = self;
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
        Ok(Broker {
            url: url.clone(),
            user: user.clone(),
            password: password.transpose()?.flatten(),
            authority: ca.as_deref().map(read_authority).transpose()?,
        })
    }
}
