//! The options of every command that connects to a broker.

use std::io::IsTerminal;
use std::path::PathBuf;

use color_eyre::eyre::{Result, bail, ensure};
use tacit_lab::Lab;
use tacit_lab::links::{LinkConfig, MqttConfig, Url};
use tacit_link::mqtt::{Broker, Connection, LoginRefused, secrets};

const PASSWORD_VARIABLE: &str = "TACIT_MQTT_PASSWORD";

#[derive(clap::Args, Default)]
pub struct BrokerArgs {
    /// An MQTT broker, as in mqtt://pi.local or mqtts://example.org:8883
    // Parsed later, since clap would repeat a password that it held.
    #[arg(long, alias = "broker", value_name = "URL")]
    pub mqtt: Option<String>,
    /// Who to log in as. The password is asked for, or taken from TACIT_MQTT_PASSWORD
    #[arg(long, value_name = "NAME")]
    mqtt_user: Option<String>,
    /// The certificate of the authority that signed the broker's [default: the system's]
    #[arg(long, value_name = "FILE")]
    mqtt_ca: Option<PathBuf>,
}

impl BrokerArgs {
    pub fn is_given(&self) -> bool {
        self.mqtt.is_some() || self.mqtt_user.is_some() || self.mqtt_ca.is_some()
    }

    /// The named broker, or the lab's only one. What the options leave out stays as the lab has it.
    pub fn config(&self, lab: Option<&Lab>) -> Result<MqttConfig> {
        let links = lab.iter().flat_map(|lab| &lab.config.links);
        let mut known = links.filter_map(|link| {
            if let LinkConfig::Mqtt(mqtt) = link {
                Some(mqtt)
            } else {
                None
            }
        });
        let mut config = match self.mqtt.as_deref().map(str::parse::<Url>).transpose()? {
            Some(url) => known
                .find(|known| known.url == url)
                .cloned()
                .unwrap_or(MqttConfig::new(url)),
            None => match (known.next(), known.next()) {
                (Some(only), None) => only.clone(),
                _ => bail!("which broker? Name it, as in --mqtt mqtt://pi.local"),
            },
        };
        if let Some(user) = &self.mqtt_user {
            config.user = Some(user.clone()).filter(|user| !user.is_empty());
        }
        config.ca = self
            .mqtt_ca
            .as_ref()
            .map(std::path::absolute)
            .transpose()?
            .or(config.ca);
        Ok(config)
    }

    /// A broker that has taken the login.
    pub fn broker(&self, lab: Option<&Lab>) -> Result<Broker> {
        log_in(&self.config(lab)?, lab)
    }
}

/// Finds a password that the broker takes, and stores it in the lab.
pub fn log_in(config: &MqttConfig, lab: Option<&Lab>) -> Result<Broker> {
    let mut broker = Broker::of(config, lab)?;
    let Some(user) = &config.user else {
        return Ok(broker);
    };
    let stored = broker.password.clone();
    broker.password = std::env::var(PASSWORD_VARIABLE).ok().or(broker.password);

    match Connection::try_login(&broker) {
        Err(error) if error.is::<LoginRefused>() && std::io::stdin().is_terminal() => {
            broker.password = Some(ask(&format!("Password of {user} at {}", config.url))?);
            Connection::try_login(&broker)?;
        }
        attempted => attempted?,
    }
    if let Some((lab, password)) = lab
        .zip(broker.password.as_ref())
        .filter(|_| broker.password != stored)
    {
        secrets::save_password(lab, &config.url, user, password)?;
    }
    Ok(broker)
}

/// From the environment, or else from the person at the terminal.
pub fn secret(what: &str, variable: &str) -> Result<String> {
    std::env::var(variable).or_else(|_| {
        ensure!(
            std::io::stdin().is_terminal(),
            "there is no terminal to ask for a password on. Set {variable}"
        );
        ask(what)
    })
}

fn ask(what: &str) -> Result<String> {
    Ok(rpassword::prompt_password(format!(
        "{}: ",
        tacit_lab::names::printable(what)
    ))?)
}
