//! Choosing a zone, a class or a number, and the time that a label holds from.

use color_eyre::eyre::{Result, eyre};
use ratatui::text::Line;
use tacit_lab::time::{self, TimeError};
use tacit_lab::{Scale, Zone};
use tacit_recording::time::{LabTime, Length};
use tacit_sink::ZoneView;

use super::nodes::no_node_selected;
use super::zones::empty_class_menu;
use crate::collector::Request;
use crate::ui::action::{Action, GivenLabel, LabelAction, ProposalAction};
use crate::ui::command::Command;
use crate::ui::dialogs::{Field, Form, Menu, NumberPad, OtherChoice, Submission};
use crate::ui::keys::as_digit;
use crate::ui::shared::Shared;
use crate::ui::theme;

/// With only one zone, it goes straight to its classes.
pub fn zone_menu(shared: &Shared) -> Command {
    match &shared.snapshot.zones[..] {
        [] => Command::refuse("There is no zone yet. `o` in Collect adds one."),
        [zone] => class_menu(zone),
        zones => {
            let mut menu = Menu::new("Label a zone");
            for zone in zones {
                let mut line = Line::from(format!("{:<20} ", zone.name));
                line.extend(theme::class_mark_and_name(
                    zone.truth.as_deref(),
                    &zone.classes,
                ));
                menu.add_numbered(line, class_menu(zone));
            }
            Command::open(menu)
        }
    }
}

pub fn class_menu(zone: &ZoneView) -> Command {
    let name = zone.name.clone();
    let give = move |label| {
        let zone = name.clone();
        Command::Do(Action::Label(LabelAction::Give { zone, label }))
    };
    let mut others = Vec::new();
    if zone.is_empty_in_doubt() {
        let menu = empty_class_menu(zone);
        others.push(OtherChoice::new('e', "say which class is empty", menu));
    } else if let Some(empty) = &zone.empty {
        let meaning = match zone.number {
            Some(_) => "empty until I return".to_owned(),
            None => format!("{empty} until I return"),
        };
        others.push(OtherChoice::new('e', meaning, give(GivenLabel::Away)));
    }
    let unwatch = give(GivenLabel::Unwatched);
    others.push(OtherChoice::new('w', "not watching", unwatch));
    let question = LabelQuestion {
        title: format!("Label {}", zone.name),
        about: None,
        present: zone.truth.as_deref(),
        others,
    };
    question.ask(zone, move |class| give(GivenLabel::Class(class)))
}

/// Asks for one of a zone's classes in a menu, or for its number on a pad.
pub struct LabelQuestion<'a> {
    pub title: String,
    pub about: Option<String>,
    /// The number that steps start from.
    pub present: Option<&'a str>,
    pub others: Vec<OtherChoice>,
}

impl LabelQuestion<'_> {
    pub fn ask(self, zone: &ZoneView, command: impl Fn(String) -> Command + 'static) -> Command {
        if let Some(scale) = &zone.number {
            let pad = NumberPad::new(self.title, scale, self.present, command);
            return Command::open(pad.question(self.about).choices(self.others));
        }
        let mut menu = Menu::new(self.title);
        if let Some(about) = self.about {
            menu = menu.question(about);
        }
        add_classes(&mut menu, zone, command);
        for other in self.others {
            menu.add(other.key, other.meaning, other.command);
        }
        Command::open(menu)
    }
}

/// Adds a choice for each class of `zone`. Where they are all counts, each is its own key, and the
/// zone can outgrow them.
fn add_classes(menu: &mut Menu, zone: &ZoneView, command: impl Fn(String) -> Command) {
    let are_counts = zone.classes.iter().all(|class| as_digit(class).is_some());
    for class in &zone.classes {
        let line = theme::class_mark_and_name(Some(class), &zone.classes);
        match as_digit(class) {
            Some(digit) if are_counts => menu.add(digit, line, command(class.clone())),
            _ => menu.add_numbered(line, command(class.clone())),
        }
    }
    if are_counts {
        let mut counted = Zone::new(&zone.name);
        counted.rule = zone.rule;
        counted.set_scale(Scale::head_count());
        let text = "another count: let this zone take any from now on";
        menu.add('c', text, Command::ask(Request::SetZone(counted)));
    }
}

/// What `command` makes of the selected node's zone, or a refusal if there is none.
pub fn with_selected_zone(shared: &Shared, command: impl FnOnce(&ZoneView) -> Command) -> Command {
    let Some(node) = shared.selected_node() else {
        return no_node_selected();
    };
    match shared.zone_of(node) {
        Some(zone) => command(zone),
        None => Command::refuse(format!(
            "{} is in no zone. `enter` in Collect puts it in one.",
            node.entry.name
        )),
    }
}

/// Asks which class one of the selected node's clusters is.
pub fn cluster_menu(cluster: u8, shared: &Shared) -> Command {
    with_selected_zone(shared, |zone| {
        let about = "Its spans become proposed labels, wherever there is none yet. Those that you \
                     accept are trained on, and never tested on.";
        let question = LabelQuestion {
            title: format!("What is cluster {cluster:x}?"),
            about: Some(about.to_owned()),
            present: None,
            others: Vec::new(),
        };
        let name = zone.name.clone();
        question.ask(zone, move |class| {
            Command::Do(Action::Proposal(ProposalAction::Propose {
                zone: name.clone(),
                cluster,
                class,
            }))
        })
    })
}

pub fn backdating_form() -> Command {
    let field = Field::text("minutes ago", "")
        .help("Minutes, as in 5, or a time, as in 14:30. Then press the label's key.");
    let form = Form::new("This happened earlier", vec![field], |answers, shared| {
        let time = parse_past(answers.text("minutes ago"), shared)?;
        Ok(Submission::Do(Action::Label(LabelAction::Backdate(time))))
    });
    Command::open(form)
}

/// Minutes, a length such as `1h 30min`, or a time of day.
pub fn parse_past(text: &str, shared: &Shared) -> Result<LabTime> {
    let now = shared.snapshot.now;
    let time = match parse_length_or_minutes(text) {
        Some(length) => Some(now - length),
        None => match time::parse(text, now, shared.time_zone()) {
            Err(TimeError::NotATime(_)) => None,
            parsed => Some(parsed?),
        },
    };
    time.filter(|&time| time <= now)
        .ok_or_else(|| eyre!("give minutes, as in 5, or a past time, as in 14:30"))
}

fn parse_length_or_minutes(text: &str) -> Option<Length> {
    let as_minutes = format!("{}min", text.replace(',', "."));
    text.parse().or_else(|_| as_minutes.parse()).ok()
}
