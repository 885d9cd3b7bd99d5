//! `tacit device`

use std::path::Path;

use color_eyre::eyre::{Result, eyre};
use serde::Serialize;
use tacit_lab::{Lab, Roster, Via, names};
use tacit_link::mqtt::Register;
use tacit_net::identity::Id;

use super::node::roster_of;
use super::output::table::{Table, left, or_dash};
use super::output::{self, Format};
use crate::collector::{Request, Session};

/// List the ESP32s and bridges that have a key, shut one out, or let one take over nodes
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit device revoke window             the device that the node `window` is heard through
  tacit device accept 3fa2c81b09de       after nodes were carried to that bridge")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,

    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the devices, with their nodes. This is the default
    List,
    /// Shut a device out for good. The others keep their keys
    Revoke {
        /// The device's id, or the name of one of its nodes
        device: String,
    },
    /// Hear nodes through this device from now on, and through no other
    Accept {
        /// The device's id, or `local` for the lab's own ports and stand-ins
        device: Via,
        /// [default: those that it has spoken for]
        nodes: Vec<String>,
    },
}

#[derive(Serialize)]
struct DeviceView {
    id: String,
    description: Option<String>,
    revoked: bool,
    nodes: Vec<String>,
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    let mut session = Session::open(folder)?;
    let register = Register::of(&Lab::open(folder)?)?;
    match args.action.unwrap_or(Action::List) {
        Action::List => list(&roster_of(session.snapshot()?), &register, args.format),
        Action::Revoke { device } => revoke(
            &device,
            &roster_of(session.snapshot()?),
            &register,
            args.format,
        ),
        Action::Accept { device, nodes } => {
            let request = Request::AcceptNodes { via: device, nodes };
            args.format.print_done(&session.request(request)?)
        }
    }
}

fn view_of(device: Id, roster: &Roster, register: &Register) -> Result<DeviceView> {
    let nodes = roster.nodes.iter();
    let own_nodes = nodes.filter(|node| node.via() == Some(Via::Device(device)));
    Ok(DeviceView {
        id: device.to_string(),
        description: register.description(device),
        revoked: register.revoked()?.contains(&device),
        nodes: own_nodes.map(|node| node.name.clone()).collect(),
    })
}

fn list(roster: &Roster, register: &Register, format: Format) -> Result<()> {
    let mut views = Vec::new();
    for device in register.provisioned()?.union(&register.revoked()?) {
        views.push(view_of(*device, roster, register)?);
    }
    if format.json {
        return output::print_json(&views);
    }
    if views.is_empty() {
        eprint_line!("No device has a key of this lab. `tacit provision` gives one.");
        return Ok(());
    }

    let mut table = Table::new([
        left("device"),
        left("key"),
        left("provisioned"),
        left("nodes"),
    ]);
    for view in views {
        let key = if view.revoked { "revoked" } else { "valid" };
        let nodes = (!view.nodes.is_empty()).then(|| view.nodes.join(", "));
        table.add_row([
            view.id,
            key.to_owned(),
            or_dash(view.description),
            or_dash(nodes),
        ]);
    }
    table.print();
    Ok(())
}

fn revoke(name: &str, roster: &Roster, register: &Register, format: Format) -> Result<()> {
    let device = find_device(name, roster)?;
    if !register.provisioned()?.contains(&device) {
        eprint_line!("{device} was not in the list. Check with `tacit device` that you meant it.");
    }
    register.revoke(device)?;

    let view = view_of(device, roster, register)?;
    if format.json {
        return output::print_json(&view);
    }
    print_line!("Revoked {device}. If it had a login, change that on the broker.");
    if !view.nodes.is_empty() {
        print_line!(
            "It spoke for {}. Give another device the nodes that you still have with \
             `tacit device accept`.",
            names::listed(view.nodes.iter().map(String::as_str))
        );
    }
    Ok(())
}

/// A node goes first, since one may be named after an address that looks like an id.
fn find_device(name: &str, roster: &Roster) -> Result<Id> {
    match roster.node(name) {
        Ok(node) => node.via().and_then(Via::device).ok_or_else(|| {
            eyre!("`{name}` has not been heard through an ESP32 or a bridge. See `tacit device`")
        }),
        Err(_) => Id::parse(name).ok_or_else(|| {
            eyre!("`{name}` is neither a device nor a node. `tacit device` lists both")
        }),
    }
}
