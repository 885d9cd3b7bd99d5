//! Adding and removing the ways that nodes are reached.

use std::path::PathBuf;

use color_eyre::eyre::{Result, ensure};
use tacit_lab::links::{ApiMode, LinkConfig, MqttConfig, SerialConfig, XbeeConfig};
use tacit_link::ports::Port;
use tacit_link::{serial, text};
use tacit_protocol::frame;

use crate::collector::{LinkView, Request};
use crate::ui::command::Command;
use crate::ui::dialogs::{Answers, Field, Form, Menu, Submission};
use crate::ui::jobs::{Job, LinkChoices, SurveyOrder};
use crate::ui::shared::Shared;

/// What may be on a port.
const FIRMWARE: &str = "Tacit";
const SKETCH: &str = "sketch";
const XBEE_AP1: &str = "XBee AP=1";
const XBEE_AP2: &str = "XBee AP=2";

/// A PC lists dozens of built-in ports that do not exist, so these few are offered, and only if
/// there is no USB port.
const BUILT_IN_PORTS: usize = 4;

/// Ports can be added even if the lab's brokers cannot be read.
pub fn menu(choices: LinkChoices, shared: &Shared) -> Vec<Command> {
    let LinkChoices { ports, brokers } = choices;
    let links = &shared.snapshot.links;
    match brokers {
        Ok(brokers) => vec![links_menu(ports, brokers, links)],
        Err(error) => vec![
            Command::report(&error),
            links_menu(ports, Vec::new(), links),
        ],
    }
}

fn links_menu(mut ports: Vec<Port>, brokers: Vec<MqttConfig>, links: &[LinkView]) -> Command {
    let mut menu = Menu::new("Ports and brokers");
    let has_usb = ports.iter().any(|port| port.usb.is_some());
    ports.retain(|port| links.iter().all(|link| link.name != port.path));
    if has_usb {
        ports.retain(|port| port.usb.is_some());
    } else {
        ports.truncate(BUILT_IN_PORTS);
        menu = menu.question("No USB serial port is plugged in.");
    }

    for port in ports {
        let product = port.product.as_deref().unwrap_or_default();
        let line = format!("Add {}  {product}", port.path);
        menu.add_numbered(line, port_form(Some(port)));
    }
    add_surveys(&mut menu, &brokers, links);
    menu.add('o', "Add another port, by its name", port_form(None));
    menu.add('b', "Add an MQTT broker", broker_form(brokers));
    if !links.is_empty() {
        menu.add('x', "Remove a link", removal_menu(links));
    }
    Command::open(menu)
}

/// A choice for each broker and each sketch's port. The first has the key `t`.
fn add_surveys(menu: &mut Menu, brokers: &[MqttConfig], links: &[LinkView]) {
    let sketches = links.iter().filter(|link| link.kind == "text").map(|link| {
        let order = SurveyOrder::Sketch {
            port: link.name.clone(),
            baud: None,
            family: None,
        };
        (link.name.clone(), order)
    });
    let of_brokers = brokers.iter().map(|broker| {
        let order = SurveyOrder::Broker(Box::new(broker.clone()));
        (broker.url.to_string(), order)
    });
    for (position, (name, order)) in of_brokers.chain(sketches).enumerate() {
        let line = format!("Choose nodes and channels on {name}");
        let survey = Command::Run(Job::StartSurvey(order));
        if position == 0 {
            menu.add('t', line, survey);
        } else {
            menu.add_numbered(line, survey);
        }
    }
}

fn port_form(listed: Option<Port>) -> Command {
    let path = listed.as_ref().map_or("", |port| &port.path);
    let port = Field::text("port", path).help("As in /dev/ttyUSB0 or COM3.");
    let kind = Field::choice("runs", FIRMWARE, &[FIRMWARE, SKETCH, XBEE_AP1, XBEE_AP2]).help(
        "Tacit's firmware, any sketch that prints numbers, or an XBee coordinator. ← → choose.",
    );
    let baud = Field::text("baud", "").help(format!(
        "Empty for {}, or {} for a sketch.",
        frame::BAUD,
        text::BAUD
    ));
    // A listed port needs no typing, so its kind comes first.
    let fields = match listed {
        Some(_) => vec![kind, port, baud, family_field()],
        None => vec![port, kind, baud, family_field()],
    };
    Command::open(Form::new("Add a port", fields, move |answers, _| {
        read_port_form(listed.as_ref(), answers)
    }))
}

fn family_field() -> Field {
    Field::text("family", "")
        .help("Empty, or a file of rules for your own devices. tacit family prints some.")
}

/// The collector may run in another folder.
fn read_family(answers: Answers) -> Result<Option<PathBuf>> {
    let given = Some(answers.text("family")).filter(|path| !path.is_empty());
    Ok(given.map(std::path::absolute).transpose()?)
}

fn start_survey(order: SurveyOrder) -> Submission {
    Submission::Run(Box::new(Job::StartSurvey(order)))
}

fn read_port_form(listed: Option<&Port>, answers: Answers) -> Result<Submission> {
    let path = answers.text("port");
    ensure!(!path.is_empty(), "give the port's name");
    let kind = answers.text("runs");
    let baud = match answers.text("baud") {
        "" => None,
        _ => Some(answers.whole_number("baud")?),
    };
    let family = read_family(answers)?;
    if kind == SKETCH {
        let port = path.to_owned();
        return Ok(start_survey(SurveyOrder::Sketch { port, baud, family }));
    }
    ensure!(
        family.is_none(),
        "only a sketch's lines are read by a family"
    );

    let baud = baud.unwrap_or(frame::BAUD);
    let serial = match listed {
        Some(port) if port.path == path => SerialConfig {
            port: port.path.clone(),
            baud,
            usb: port.usb.clone(),
        },
        _ => serial::config_for(path, baud),
    };
    Ok(Submission::ask(Request::AddLink(match kind {
        XBEE_AP1 => xbee_link(serial, ApiMode::Ap1),
        XBEE_AP2 => xbee_link(serial, ApiMode::Ap2),
        _ => LinkConfig::Serial(serial),
    })))
}

fn xbee_link(serial: SerialConfig, mode: ApiMode) -> LinkConfig {
    let mode = Some(mode);
    LinkConfig::Xbee(XbeeConfig { serial, mode })
}

fn broker_form(known: Vec<MqttConfig>) -> Command {
    let field = Field::text("broker", "").help(
        "As in mqtt://pi.local. For a login or a certificate of your own, use tacit link add \
         --mqtt.",
    );
    let fields = vec![field, family_field()];
    let form = Form::new("Add an MQTT broker", fields, move |answers, _| {
        let url = answers.parse("broker")?;
        let same = known.iter().find(|broker| broker.url == url);
        let mut broker = same.cloned().unwrap_or_else(|| MqttConfig::new(url));
        broker.family = read_family(answers)?.or(broker.family);
        Ok(start_survey(SurveyOrder::Broker(Box::new(broker))))
    });
    Command::open(form)
}

fn removal_menu(links: &[LinkView]) -> Command {
    let mut menu =
        Menu::new("Remove a link").question("Its nodes and their samples stay in the lab.");
    for link in links {
        let line = format!("{} ({})", link.name, link.kind);
        menu.add_numbered(line, Command::ask(Request::RemoveLink(link.name.clone())));
    }
    Command::open(menu)
}
