//! `tacit provision`

use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, bail, ensure};
use tacit_lab::links::{LinkConfig, MqttConfig, Url};
use tacit_lab::{Lab, Via};
use tacit_link::bridge::Pass;
use tacit_link::mqtt::login::{self, DeviceKind};
use tacit_link::mqtt::provision::{Reached, UsbNode, check_reach};
use tacit_link::mqtt::{Broker, Register, secrets};
use tacit_protocol::BoardId;
use tacit_recording::time::LabTime;

use super::options::broker::{self, BrokerArgs, read_password};
use crate::collector::{Request, Session};

/// Give an ESP32 or a bridge the broker and a key of this lab
///
/// Passwords are asked for, or taken from TACIT_WIFI_PASSWORD, TACIT_MQTT_PASSWORD and
/// TACIT_DEVICE_PASSWORD.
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

    /// Who the device logs in as, or "" for nobody. Without it, a bridge has the console's login
    #[arg(long, value_name = "NAME")]
    device_user: Option<String>,
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    if let Some(path) = &args.bridge {
        tacit_lab::check_destination(path, folder)?;
    }
    let lab = Lab::open(folder)?;
    let config = args.broker.config(Some(&lab))?;
    let device_url = match &args.via {
        Some(url) => url.parse()?,
        None => config.url.clone(),
    };
    if args.device_user.is_none() {
        login::check_sharing(&config, args.device_kind(), &device_url)?;
    }

    // The device is checked first, so that a mistake there changes nothing in the lab.
    match (&args.bridge, &args.port, &args.wifi) {
        (Some(file), ..) => {
            ensure!(
                !file.exists(),
                "{} exists, and each bridge needs a file of its own",
                file.display()
            );
            let pass = args.issue_pass(&lab, config, device_url)?;
            write_pass(&lab, &pass, file)
        }
        (None, Some(port), Some(network)) => {
            check_reach(&device_url)?;
            let node = UsbNode::open(port)?;
            let console_url = config.url.clone();
            let pass = args.issue_pass(&lab, config, device_url)?;
            provision_node(&lab, node, network, pass, console_url)
        }
        _ => bail!("name an ESP32's port and its --wifi, or a file with --bridge"),
    }
}

impl Args {
    fn device_kind(&self) -> DeviceKind {
        match self.bridge {
            Some(_) => DeviceKind::Bridge,
            None => DeviceKind::Esp32,
        }
    }

    /// A login and a new key for a device. The lab listens on that broker from now on.
    fn issue_pass(&self, lab: &Lab, config: MqttConfig, device_url: Url) -> Result<Pass> {
        let mut broker = broker::log_in(&config, Some(lab))?;
        broker.url = device_url;
        match self.device_user.as_deref() {
            Some("") => {
                broker.user = None;
                broker.password = None;
            }
            Some(user) => {
                let prompt = format!("Password of {user}");
                broker.password = Some(read_password(&prompt, "TACIT_DEVICE_PASSWORD")?);
                broker.user = Some(user.to_owned());
            }
            None => {}
        }
        let identity = secrets::new_device(lab)?;

        let link = LinkConfig::Mqtt(config);
        if !lab.config.links.contains(&link) {
            Session::open(lab.folder())?.request(Request::AddLink(link))?;
        }
        Ok(Pass { broker, identity })
    }
}

fn provision_node(
    lab: &Lab,
    mut node: UsbNode,
    network: &str,
    pass: Pass,
    console_url: Url,
) -> Result<()> {
    let prompt = format!("Password of the network {network}");
    let password = read_password(&prompt, "TACIT_WIFI_PASSWORD")?;
    node.provision(network, &password, &pass.broker, pass.identity.clone())?;
    register(lab, &pass, "ESP32")?;
    move_known_board(lab, node.board, Via::Device(pass.identity.device))?;
    eprint_line!("Stored. Waiting for the node to connect.");

    let url = &pass.broker.url;
    let from_console = Broker {
        url: console_url,
        ..pass.broker.clone()
    };
    match node.wait_until_connected(network, url, &from_console)? {
        Reached::Console => print_line!("The node has reached this lab through {url}."),
        Reached::Broker => print_line!("The node is on {url}. `tacit run` collects from it."),
    }
    Ok(())
}

fn write_pass(lab: &Lab, pass: &Pass, file: &Path) -> Result<()> {
    let url = &pass.broker.url;
    if url.is_loopback() {
        eprint_line!("{url} serves only a bridge on this machine. For another, give --via.");
    }
    pass.write(file)?;

    let file = file.display();
    register(lab, pass, &format!("bridge {file}"))?;
    print_line!(
        "Wrote {file}, which is secret. \
         Copy it to the bridge, and run `tacit bridge {file} --serial PORT`."
    );
    Ok(())
}

fn register(lab: &Lab, pass: &Pass, what: &str) -> Result<()> {
    let when = LabTime::wall_clock().readable(&lab.config.time_zone);
    Ok(Register::of(lab)?.add(pass.identity.device, &format!("{when}, {what}"))?)
}

/// The board is on this machine's cable, so its move needs nobody's word.
fn move_known_board(lab: &Lab, id: BoardId, via: Via) -> Result<()> {
    let mut session = Session::open(lab.folder())?;
    let mut entries = session.snapshot()?.nodes.into_iter().map(|node| node.entry);
    let known = entries.find(|entry| entry.board.as_ref().is_some_and(|board| board.id == id));
    if let Some(entry) = known {
        let nodes = vec![entry.name];
        print_line!("{}", session.request(Request::AcceptNodes { via, nodes })?);
    }
    Ok(())
}
