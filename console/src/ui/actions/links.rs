//! Adding and removing the ways that nodes are reached.

use color_eyre::eyre::{Result, ensure};
use tacit_lab::Lab;
use tacit_lab::links::{ApiMode, LinkConfig, MqttConfig, SerialConfig, XbeeConfig};
use tacit_link::ports::{self, Port};
use tacit_link::text;
use tacit_protocol::frame;

use crate::collector::Request;
use crate::ui::app::App;
use crate::ui::dialog::{Answers, Field, Form, Menu};

const KINDS: [&str; 4] = ["Tacit", "sketch", "XBee AP=1", "XBee AP=2"];

impl App {
    pub fn open_links(&mut self) {
        let folder = self.lab.folder().to_owned();
        self.jobs.spawn(
            move || {
                (
                    ports::list(),
                    Lab::open(&folder).map(|lab| lab.config.links),
                )
            },
            |app, (ports, saved)| {
                let brokers = app
                    .or_complain(saved)
                    .into_iter()
                    .flatten()
                    .filter_map(|link| match link {
                        LinkConfig::Mqtt(broker) => Some(broker),
                        _ => None,
                    });
                if app.dialog.is_none() {
                    app.open_link_menu(ports, brokers.collect());
                }
            },
        );
    }

    fn open_link_menu(&mut self, mut ports: Vec<Port>, brokers: Vec<MqttConfig>) {
        let links = &self.snapshot.links;
        // A PC lists dozens of built-in ports that do not exist.
        let has_usb = ports.iter().any(|port| port.usb.is_some());
        ports.retain(|port| {
            (port.usb.is_some() || !has_usb) && links.iter().all(|link| link.name != port.path)
        });
        let mut menu = Menu::new(
            "Ports and brokers",
            if has_usb {
                ""
            } else {
                "No USB serial port is plugged in."
            },
        );
        for port in ports.into_iter().take(if has_usb { usize::MAX } else { 4 }) {
            let line = format!(
                "Add {}  {}",
                port.path,
                port.product.as_deref().unwrap_or_default()
            );
            menu.add(None, line, move |app| app.open_port_form(port));
        }
        for (position, broker) in brokers.iter().cloned().enumerate() {
            menu.add(
                (position == 0).then_some('t'),
                format!("Choose topics on {}", broker.url),
                |app| app.open_topics(broker),
            );
        }
        let unlisted = Port {
            path: String::new(),
            usb: None,
            product: None,
        };
        menu.add(Some('o'), "Add another port, by its name", |app| {
            app.open_port_form(unlisted)
        });
        menu.add(Some('b'), "Add an MQTT broker", |app| {
            app.open_broker_form(brokers)
        });
        if !links.is_empty() {
            menu.add(Some('x'), "Remove a link", Self::open_link_removal);
        }
        menu.open(self);
    }

    fn open_port_form(&mut self, listed: Port) {
        let kind_help =
            "Tacit's firmware, any sketch that prints numbers, or an XBee coordinator. ← → choose.";
        let baud_help = format!("Empty for {}, or {} for a sketch.", frame::BAUD, text::BAUD);
        let mut fields = vec![
            Field::text("port", &listed.path, "As in /dev/ttyUSB0 or COM3."),
            Field::choice("runs", KINDS[0], &KINDS, kind_help),
            Field::text("baud", "", baud_help),
        ];
        // A listed port needs no typing, so its kind comes first.
        fields.swap(0, usize::from(!listed.path.is_empty()));
        Form::new("Add a port", fields, move |_, answers| {
            Ok(Some(Request::AddLink(port_link(&listed, answers)?)))
        })
        .open(self);
    }

    fn open_broker_form(&mut self, known: Vec<MqttConfig>) {
        let help = "As in mqtt://pi.local. For a login or a certificate of your own, use tacit link add --mqtt.";
        Form::new(
            "Add an MQTT broker",
            vec![Field::text("broker", "", help)],
            move |_, answers| {
                let url = answers.parse("broker")?;
                ensure!(
                    known.iter().all(|broker| broker.url != url),
                    "the lab has this broker already"
                );
                Ok(Some(Request::AddLink(LinkConfig::Mqtt(MqttConfig::new(
                    url,
                )))))
            },
        )
        .open(self);
    }

    fn open_link_removal(&mut self) {
        let mut menu = Menu::new(
            "Remove a link",
            "Its nodes and their samples stay in the lab.",
        );
        for link in &self.snapshot.links {
            let request = Request::RemoveLink(link.name.clone());
            menu.add(None, format!("{} ({})", link.name, link.kind), |app| {
                app.ask(request)
            });
        }
        menu.open(self);
    }
}

fn port_link(listed: &Port, answers: &Answers) -> Result<LinkConfig> {
    let (port, kind) = (
        answers.text("port"),
        KINDS.iter().position(|&kind| kind == answers.text("runs")),
    );
    ensure!(!port.is_empty(), "give the port's name");
    let usual = if kind == Some(1) {
        text::BAUD
    } else {
        frame::BAUD
    };
    let baud = if answers.text("baud").is_empty() {
        usual
    } else {
        answers.count("baud")?
    };
    let serial = match port == listed.path {
        true => SerialConfig {
            port: port.to_owned(),
            baud,
            usb: listed.usb.clone(),
        },
        false => tacit_link::serial::config_for(port, baud),
    };
    Ok(match kind {
        Some(1) => LinkConfig::Text(serial),
        Some(2) => LinkConfig::Xbee(XbeeConfig {
            serial,
            mode: Some(ApiMode::Ap1),
        }),
        Some(3) => LinkConfig::Xbee(XbeeConfig {
            serial,
            mode: Some(ApiMode::Ap2),
        }),
        _ => LinkConfig::Serial(serial),
    })
}
