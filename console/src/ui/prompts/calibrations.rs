//! Setting and removing the calibrations of a node's channels.

use tacit_lab::NodeEntry;

use crate::calibration::{self, ALWAYS, parse_number};
use crate::collector::{Request, Since};
use crate::ui::command::Command;
use crate::ui::dialogs::{Field, Form, Menu, Submission};
use crate::ui::shared::Shared;

/// The form, or first a menu if the node has calibrations.
pub fn open(node: &NodeEntry, shared: &Shared) -> Command {
    let name = &node.name;
    if node.calibrations.is_empty() {
        return form(node);
    }
    let mut menu = Menu::new(format!("Calibrations of {name}"));
    menu.add('c', "Calibrate a channel", form(node));
    for entry in node.calibrations.entries() {
        let since = calibration::describe_since(entry, shared.time_zone());
        let line = format!(
            "Remove {} = {}, {since}",
            entry.channel,
            entry.calibration()
        );
        let request = Request::RemoveCalibration {
            node: name.clone(),
            channel: entry.channel.clone(),
            since: Some(
                entry
                    .since
                    .map_or(Since::Always, |_| Since::Time(entry.start())),
            ),
        };
        menu.add_numbered(line, Command::ask(request));
    }
    Command::open(menu)
}

fn form(node: &NodeEntry) -> Command {
    let name = node.name.clone();
    let channels = Vec::from_iter(node.channels.iter().map(|channel| &channel.name));
    let Some(&first) = channels.first() else {
        return Command::refuse(format!("{name} has sent no reading yet."));
    };
    let fields = vec![
        Field::choice("channel", first, &channels),
        Field::text("gain", 1).help("What the raw value is multiplied by."),
        Field::text("offset", 0).help("What is then added, in the channel's unit."),
        Field::text("from", ALWAYS).help(
            "always, if the sensor was never right. Or since it changed: now, 14:30 or 2026-03-14.",
        ),
    ];
    let form = Form::new(
        format!("Calibrate {name}"),
        fields,
        move |answers, shared| {
            let now = shared.snapshot.now;
            let entry = calibration::entry(
                answers.text("channel"),
                calibration::parse_since(answers.text("from"), now, shared.time_zone())?,
                parse_number(answers.text("gain"))?,
                parse_number(answers.text("offset"))?,
            );
            let node = name.clone();
            Ok(Submission::ask(Request::SetCalibration { node, entry }))
        },
    );
    let about = "The value is raw * gain + offset. The log stays raw, so this can be taken back.";
    Command::open(form.about(about.to_owned()))
}
