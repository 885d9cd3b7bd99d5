use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, ensure};
use tacit_lab::Lab;
use tacit_lab::links::LinkConfig;
use tacit_link::bridge::Pass;
use tacit_link::mqtt::provision::{UsbNode, check_reach};
use tacit_link::mqtt::{Broker, secrets};

use super::broker::{self, BrokerArgs};
use crate::collector::{Request, Session};

/// Give an ESP32 or a bridge the broker and a key of this lab
///
/// Passwords are asked for, or taken from TACIT_WIFI_PASSWORD, TACIT_MQTT_PASSWORD and TACIT_DEVICE_PASSWORD.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit provision /dev/ttyACM0 --wifi Lab --mqtt mqtt://192.168.1.10
  tacit provision --bridge floor2.pass")]
pub struct Args {
    /// The ESP32's USB port
    #[arg(required_unless_present = "bridge", requires = "wifi")]
    port: Option<String>,
    /// The Wi-Fi network's name
    #[arg(long, value_name = "NAME")]
    wifi: Option<String>,
    /// Write this file for `tacit bridge`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["port", "wifi"])]
    bridge: Option<PathBuf>,
    #[command(flatten)]
    broker: BrokerArgs,
    /// The broker as the device reaches it, if not as the console does
    #[arg(long, value_name = "URL")]
    via: Option<String>,
    /// Who the device logs in as, if not as the console does
    #[arg(long, value_name = "NAME")]
    device_user: Option<String>,
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    let lab = Lab::open(folder)?;
    let config = args.broker.config(Some(&lab))?;
    let url = args
        .via
        .as_deref()
        .map_or(Ok(config.url.clone()), str::parse)?;
    match &args.bridge {
        Some(file) => {
            ensure!(
                !file.exists(),
                "{} exists, and each bridge needs a file of its own",
                file.display()
            )
        }
        None => check_reach(&url)?,
    }
    let mut node = args.port.as_deref().map(UsbNode::open).transpose()?;
    let mut broker = Broker {
        url,
        ..broker::log_in(&config, Some(&lab))?
    };
    if let Some(user) = args.device_user {
        broker.password = Some(broker::secret(
            &format!("Password of {user}"),
            "TACIT_DEVICE_PASSWORD",
        )?);
        broker.user = Some(user);
    }
    let (identity, link) = (secrets::new_device(&lab)?, LinkConfig::Mqtt(config));
    if !lab.config.links.contains(&link) {
        Session::open(folder)?.request(Request::AddLink(link))?;
    }
    if let Some((node, ssid)) = node.as_mut().zip(args.wifi) {
        let password = broker::secret(
            &format!("Password of the network {ssid}"),
            "TACIT_WIFI_PASSWORD",
        )?;
        node.provision(&ssid, &password, &broker, identity)?;
        note!("Stored. Waiting for the node to connect.");
        if node.wait_until_connected(&ssid, &broker.url)? {
            say!("The node has reached this lab through {}.", broker.url);
        } else {
            say!(
                "The node is on {}. `tacit run` collects from it.",
                broker.url
            );
        }
    } else if let Some(file) = args.bridge {
        if broker.url.is_loopback() {
            note!(
                "{} serves only a bridge on this machine. For another, give --via.",
                broker.url
            );
        }
        Pass { broker, identity }.write(&file)?;
        let file = file.display();
        say!(
            "Wrote {file}, which is secret. Copy it to the bridge, and run `tacit bridge {file} --serial PORT`."
        );
    }
    Ok(())
}
