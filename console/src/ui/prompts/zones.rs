//! Adding, changing and removing zones.

use color_eyre::eyre::{Result, ensure};
use tacit_lab::Zone;
use tacit_learn::fusion::Rule;
use tacit_sink::ZoneView;

use crate::collector::Request;
use crate::ui::command::Command;
use crate::ui::dialogs::{Answers, Field, Form, Menu, Submission};
use crate::ui::shared::Shared;

pub fn menu(shared: &Shared) -> Command {
    let zones = &shared.snapshot.zones;
    let mut menu = Menu::new("Zones")
        .question("A zone is a place with its own ground truth. The room is their sum.");
    menu.add('a', "Add a zone", new_zone_form());
    for zone in zones {
        let line = format!("Change {}: {}", zone.name, zone.classes.join(", "));
        menu.add_numbered(line, change_form(zone));
    }
    if !zones.is_empty() {
        menu.add('x', "Remove a zone", removal_menu(zones));
    }
    Command::open(menu)
}

fn new_zone_form() -> Command {
    let usual = Zone::new("");
    let fields = vec![
        Field::text("name", "").help("A desk, a room or a machine."),
        classes_field(&usual.classes),
        rule_field(usual.rule),
    ];
    Command::open(Form::new("New zone", fields, |answers, shared| {
        let name = answers.text("name");
        ensure!(
            shared.zone(name).is_none(),
            "there is a zone `{name}` already"
        );
        set_zone(name, answers)
    }))
}

fn change_form(zone: &ZoneView) -> Command {
    let name = zone.name.clone();
    let title = format!("Zone {name}");
    let fields = vec![classes_field(&zone.classes), rule_field(zone.rule)];
    let form = Form::new(title, fields, move |answers, _| set_zone(&name, answers));
    Command::open(form)
}

fn classes_field(classes: &[String]) -> Field {
    Field::text("classes", classes.join(", ")).help(
        "Two to eight names or counts, as in 0, 1, 2, 3. The first means that nobody is there.",
    )
}

fn rule_field(rule: Rule) -> Field {
    Field::choice("rule", rule.name(), &Rule::ALL.map(Rule::name))
        .help("How several nodes in the zone decide. ← → choose.")
}

fn set_zone(name: &str, answers: Answers) -> Result<Submission> {
    Ok(Submission::ask(Request::SetZone(Zone {
        name: name.to_owned(),
        classes: answers.list("classes"),
        rule: answers.parse("rule")?,
    })))
}

fn removal_menu(zones: &[ZoneView]) -> Command {
    let mut menu = Menu::new("Remove a zone")
        .question("Its labels stay in the lab, and its nodes are left without a zone.");
    for zone in zones {
        let request = Request::RemoveZone(zone.name.clone());
        menu.add_numbered(zone.name.clone(), Command::ask(request));
    }
    Command::open(menu)
}
