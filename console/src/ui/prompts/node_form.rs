//! Naming, placing and configuring a node.

use color_eyre::eyre::Result;
use itertools::Itertools;
use tacit_lab::{NodeEntry, NodeSettings, XbeeMode, names};
use tacit_recording::time::Length;
use tacit_sink::NodeView;

use super::labels::parse_past;
use crate::collector::{NodeEdit, Request, Since};
use crate::ui::command::Command;
use crate::ui::dialogs::{Answers, Field, Form, Submission};
use crate::ui::node_status::is_audit_suspended;
use crate::ui::shared::Shared;
use crate::{history, vitals};

pub fn open(node: &NodeView, shared: &Shared) -> Command {
    let entry = node.entry.clone();
    let zones = names::listed(shared.snapshot.zones.iter().map(|zone| zone.name.as_str()));
    let mut fields = vec![
        Field::text("name", &entry.name).help("Its samples and models follow it."),
        Field::text("zone", zone_name(&entry)).help(format!(
            "Whose label it learns. A new name adds a zone. The lab has {zones}."
        )),
        Field::text("there since", "").help(
            "A time, as in 14:30, or: always. If empty, a move counts from now, and a first zone \
             for all samples.",
        ),
    ];
    if let Some(settings) = entry.settings() {
        fields.extend(setting_fields(settings));
        fields.push(Field::text("history", &entry.history.tolerances).help(
            "How closely it keeps its samples while it is quiet: auto, off, or as in Light=10, \
             Temp=0.1.",
        ));
    }
    if entry.vitals.is_some() {
        fields.push(Field::text("battery", entry.battery).help(
            "When to warn: auto, usb, li-ion, regulated, 2xaa, off, or below a voltage, as in 3.5V.",
        ));
    }

    let title = format!("Node {}", entry.name);
    let form = Form::new(title, fields, move |answers, shared| {
        let edit = read_edit(&entry, answers, shared)?;
        if edit == NodeEdit::default() {
            return Ok(Submission::NoChange);
        }
        let nodes = vec![entry.name.clone()];
        Ok(Submission::ask(Request::EditNodes { nodes, edit }))
    });
    Command::open(form.about(describe(node, shared)))
}

/// Empty for a node in no zone.
fn zone_name(node: &NodeEntry) -> &str {
    node.zone.as_deref().unwrap_or_default()
}

fn describe(node: &NodeView, shared: &Shared) -> String {
    let mut text = match (&node.hardware, &node.entry.source) {
        (Some(hardware), _) => hardware.clone(),
        (None, Some(_)) => "A board without Tacit's firmware".to_owned(),
        (None, None) => "No board is heard".to_owned(),
    };
    if let Some(link) = node.link.and_then(|link| shared.snapshot.links.get(link)) {
        text += format!(" on {} {}", link.name, node.address).trim_end();
    }
    text += ".";
    if let Some(moved) = node.entry.last_move() {
        text += &format!(" It moved at {}.", moved.readable(shared.time_zone()));
    }
    if let Some(cause) = &node.last_reset {
        text += &format!(" Last reset: {cause}.");
    }
    for sentence in vitals::describe(&node.entry)
        .into_iter()
        .chain(history::describe(&node.entry))
    {
        text += &format!(" {sentence}");
    }
    if let Some(trouble) = &node.trouble {
        text += &format!(" Trouble: {trouble}.");
    }
    if is_audit_suspended(node) {
        text += " Its audit is suspended: a sample was lost, so labels cannot be checked. Turn \
                 it off and on again.";
    }
    names::printable(&text)
}

fn setting_fields(settings: &NodeSettings) -> [Field; 9] {
    [
        Field::text("period", settings.period).help("The time between samples, as in 30s."),
        Field::text("heartbeat", settings.heartbeat)
            .help("How often a quiet node repeats its label, as in 1h."),
        Field::switch("audit", settings.audit)
            .help("Stream every sample beside the model's label. ← → choose."),
        Field::switch("sleep", settings.sleep).help(
            "Turn the radio off and power down between samples. Uploads then wait until it speaks.",
        ),
        Field::choice(
            "xbee",
            settings.xbee.name(),
            &XbeeMode::ALL.map(XbeeMode::name),
        )
        .help("The API mode (AP) of the XBee on the board, or off for USB only. Set it over USB."),
        Field::text("analog pins", pin_list(&settings.analog_pins))
            .help("Analog inputs to read, as in 0, 1."),
        Field::text("digital pins", pin_list(&settings.digital_pins))
            .help("Digital pins to read, as in 2, 3."),
        Field::text("pulse inputs", pin_list(&settings.pulse_inputs))
            .help("Count a PIR's or a contact's pulses between samples: 0, 1 or both."),
        Field::switch("fed", settings.fed)
            .help("Take samples from the console instead of sensors."),
    ]
}

fn pin_list(pins: &[u8]) -> String {
    pins.iter().join(", ")
}

/// Only what the user changed, so that an edit made elsewhere meanwhile stands.
fn read_edit(node: &NodeEntry, answers: Answers, shared: &Shared) -> Result<NodeEdit> {
    let since = match answers.text("there since") {
        "" => None,
        text if text.eq_ignore_ascii_case("always") => Some(Since::Always),
        text => Some(Since::Time(parse_past(text, shared)?)),
    };
    let zone = answers.text("zone");
    let battery = node.vitals.map(|_| answers.parse("battery")).transpose()?;
    let placement = NodeEdit {
        battery: battery.filter(|&battery| battery != node.battery),
        name: if_changed(answers.text("name"), &node.name.as_str()).map(str::to_owned),
        zone: (since.is_some() || zone != zone_name(node)).then(|| zone.to_owned()),
        since,
        ..NodeEdit::default()
    };
    let Some(old) = node.settings() else {
        return Ok(placement);
    };
    Ok(NodeEdit {
        period: length_if_changed(answers, "period", old.period)?,
        heartbeat: length_if_changed(answers, "heartbeat", old.heartbeat)?,
        audit: if_changed(answers.is_on("audit"), &old.audit),
        sleep: if_changed(answers.is_on("sleep"), &old.sleep),
        xbee: if_changed(answers.parse("xbee")?, &old.xbee),
        fed: if_changed(answers.is_on("fed"), &old.fed),
        analog: if_changed(answers.whole_numbers("analog pins")?, &old.analog_pins),
        digital: if_changed(answers.whole_numbers("digital pins")?, &old.digital_pins),
        history: if_changed(answers.parse("history")?, &node.history.tolerances),
        pulses: if_changed(answers.whole_numbers("pulse inputs")?, &old.pulse_inputs),
        ..placement
    })
}

fn if_changed<T: PartialEq>(new: T, old: &T) -> Option<T> {
    (new != *old).then_some(new)
}

/// A length prints rounded, so only its text tells whether it was touched.
fn length_if_changed(answers: Answers, name: &str, old: Length) -> Result<Option<Length>> {
    if answers.text(name) == old.to_string() {
        return Ok(None);
    }
    answers.parse(name).map(Some)
}
