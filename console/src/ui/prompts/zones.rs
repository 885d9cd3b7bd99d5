//! Adding, changing and removing zones.

use color_eyre::eyre::{Result, ensure};
use tacit_lab::{Scale, Zone};
use tacit_learn::fusion::Rule;
use tacit_sink::ZoneView;

use crate::collector::Request;
use crate::ui::command::Command;
use crate::ui::dialogs::{Answers, Field, Form, Menu, Submission};
use crate::ui::shared::Shared;

const CLASSES: &str = "classes";
const COUNT: &str = "a count";
const NUMBER: &str = "a number";

pub fn menu(shared: &Shared) -> Command {
    let zones = &shared.snapshot.zones;
    let mut menu = Menu::new("Zones")
        .question("A zone is a place with its own ground truth. The room is their sum.");
    menu.add('a', "Add a zone", new_zone_form());
    for zone in zones {
        let line = format!("Change {}: {}", zone.name, zone.describe_labels(", "));
        menu.add_numbered(line, change_form(zone));
    }
    if !zones.is_empty() {
        menu.add('x', "Remove a zone", removal_menu(zones));
    }
    Command::open(menu)
}

fn new_zone_form() -> Command {
    let usual = Zone::new("");
    let mut fields = vec![Field::text("name", "").help("A desk, a room or a machine.")];
    fields.extend(zone_fields(&usual.classes, None, usual.rule));
    Command::open(Form::new("New zone", fields, move |answers, shared| {
        let name = answers.text("name");
        ensure!(
            shared.zone(name).is_none(),
            "there is a zone `{name}` already"
        );
        set_zone(Zone::new(name), answers)
    }))
}

fn change_form(zone: &ZoneView) -> Command {
    let name = zone.name.clone();
    let title = format!("Zone {name}");
    let fields = zone_fields(&zone.classes, zone.number.as_ref(), zone.rule);
    let shown = Zone {
        classes: zone.classes.clone(),
        empty: zone.empty_is,
        ..Zone::new(&name)
    };
    let form = Form::new(title, fields, move |answers, _| {
        set_zone(shown.clone(), answers)
    });
    Command::open(form)
}

fn zone_fields(classes: &[String], scale: Option<&Scale>, rule: Rule) -> Vec<Field> {
    let holds = match scale {
        None => CLASSES,
        Some(scale) if scale.count => COUNT,
        Some(_) => NUMBER,
    };
    let scale = scale.cloned().unwrap_or_default();
    vec![
        Field::text("classes", classes.join(", ")).help(
            "Two to eight names or counts, as in 0, 1, 2, 3. The first means that nobody is there.",
        ),
        Field::choice("rule", rule.name(), &Rule::ALL.map(Rule::name)).help(
            "How several nodes in the zone decide: of numbers, the highest, the lowest or the \
             median. ← → choose.",
        ),
        Field::choice("holds", holds, &[CLASSES, COUNT, NUMBER]).help(
            "Those classes, a head count of any size, or any number, such as a temperature. \
             ← → choose.",
        ),
        Field::text("step", scale.step)
            .help("What + adds to a count or a number, and - takes away."),
        Field::text("unit", scale.unit).help("Of a count or a number, as in °C. It may be empty."),
    ]
}

/// `zone` has the classes that the form began with.
fn set_zone(mut zone: Zone, answers: Answers) -> Result<Submission> {
    let classes = answers.list("classes");
    ensure!(
        answers.text("holds") == CLASSES || classes.is_empty() || classes == zone.classes,
        "a zone of numbers has no classes. Clear them, or let it hold classes"
    );
    zone.rule = answers.parse("rule")?;
    match answers.text("holds") {
        // Leaving them as they were does not say which is empty.
        CLASSES if classes == zone.classes => {}
        CLASSES => zone.set_classes(classes),
        holds => zone.set_scale(Scale {
            count: holds == COUNT,
            step: answers.parse("step")?,
            unit: answers.text("unit").to_owned(),
        }),
    }
    Ok(Submission::ask(Request::SetZone(zone)))
}

pub fn empty_class_menu(zone: &ZoneView) -> Command {
    let mut menu = Menu::new(format!("Zone {}", zone.name))
        .question("Which class means that nobody is there? `e` gives that label from then on.");
    for class in &zone.classes {
        let mut answered = Zone::new(&zone.name);
        answered.rule = zone.rule;
        answered.set_classes(zone.classes.clone());
        if answered.set_empty(class).is_ok() {
            menu.add_numbered(class.clone(), Command::ask(Request::SetZone(answered)));
        }
    }
    Command::open(menu)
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
