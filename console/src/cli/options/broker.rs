//! The options of every command that connects to a broker, and the passwords that they ask for.

use std::io::{self, IsTerminal};
use std::path::{self, PathBuf};

use color_eyre::eyre::{Result, bail, ensure};
use tacit_lab::Lab;
use tacit_lab::links::{LinkConfig, MqttConfig, Url};
use tacit_lab::names::printable;
use tacit_link::mqtt::{Broker, BrokerError, Connection, login, secrets};

const PASSWORD_VARIABLE: &str = "TACIT_MQTT_PASSWORD";

#[derive(clap::Args)]
pub struct BrokerArgs {
    /// An MQTT broker, as in mqtt://pi.local or mqtts://example.org:8883
    // Parsed later, since clap's error would repeat a password that it held.
    #[arg(long, alias = "broker", value_name = "URL")]
    mqtt: Option<String>,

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

    /// What the options leave out stays as the lab has it.
    pub fn config(&self, lab: Option<&Lab>) -> Result<MqttConfig> {
        let known = lab.map(brokers_of).unwrap_or_default();
        let mut config = self.choose_broker(&known)?;
        match self.mqtt_user.as_deref() {
            Some("") => config.user = None,
            Some(user) => config.user = Some(user.to_owned()),
            None => {}
        }
        if let Some(certificate) = &self.mqtt_ca {
            config.ca = Some(path::absolute(certificate)?);
        }
        login::check_downgrade(&config, &known)?;
        Ok(config)
    }

    /// The named broker, or the lab's only one.
    fn choose_broker(&self, known: &[&MqttConfig]) -> Result<MqttConfig> {
        match (&self.mqtt, known) {
            (Some(url), _) => {
                let url: Url = url.parse()?;
                let same = known.iter().copied().find(|config| config.url == url);
                Ok(same.cloned().unwrap_or_else(|| MqttConfig::new(url)))
            }
            (None, &[only]) => Ok(only.clone()),
            (None, _) => bail!("which broker? Name it, as in --mqtt mqtt://pi.local"),
        }
    }

    /// A broker that has taken the login.
    pub fn log_in(&self, lab: Option<&Lab>) -> Result<Broker> {
        log_in(&self.config(lab)?, lab)
    }
}

fn brokers_of(lab: &Lab) -> Vec<&MqttConfig> {
    let brokers = lab.config.links.iter().filter_map(|link| match link {
        LinkConfig::Mqtt(config) => Some(config),
        _ => None,
    });
    brokers.collect()
}

/// Finds a password that the broker takes, and stores it in the lab.
pub fn log_in(config: &MqttConfig, lab: Option<&Lab>) -> Result<Broker> {
    let mut broker = Broker::from_config(config, lab)?;
    let Some(user) = &config.user else {
        return Ok(broker);
    };
    let stored_password = broker.password.clone();
    if let Ok(password) = std::env::var(PASSWORD_VARIABLE) {
        broker.password = Some(password);
    }

    match Connection::try_login(&broker) {
        Err(BrokerError::LoginRefused(_)) if io::stdin().is_terminal() => {
            let prompt = format!("Password of {user} at {}", config.url);
            broker.password = Some(ask_password(&prompt)?);
            Connection::try_login(&broker)?;
        }
        attempt => attempt?,
    }

    if broker.password != stored_password
        && let Some(password) = &broker.password
        && let Some(lab) = lab
    {
        secrets::save_password(lab, &config.url, user, password)?;
    }
    Ok(broker)
}

/// From the environment's `variable`, or else from the person at the terminal.
pub fn read_password(prompt: &str, variable: &str) -> Result<String> {
    if let Ok(password) = std::env::var(variable) {
        return Ok(password);
    }
    ensure!(
        io::stdin().is_terminal(),
        "there is no terminal to ask for a password on. Set {variable}"
    );
    Ok(ask_password(prompt)?)
}

fn ask_password(prompt: &str) -> io::Result<String> {
    rpassword::prompt_password(format!("{}: ", printable(prompt)))
}
