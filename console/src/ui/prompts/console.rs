//! Searching, the alerts in full, and quitting.

use ratatui::text::Line;
use tacit_lab::names;

use crate::collector::{LinkView, When};
use crate::health;
use crate::ui::action::{Action, ConsoleAction, GivenLabel};
use crate::ui::command::{Command, DialogRole};
use crate::ui::dialogs::{Field, Form, Menu, Page, Submission};
use crate::ui::message::Purpose;
use crate::ui::shared::{Mode, Shared};
use crate::ui::{alerts, format};

pub fn search(shared: &Shared) -> Command {
    let field = Field::text("find", shared.node_list.search())
        .help("Part of a name, a zone, an address or a state, such as stale or retired.");
    let form = Form::new("Search nodes", vec![field], |answers, _| {
        let search = ConsoleAction::Search(answers.text("find").to_owned());
        Ok(Submission::Do(Action::Console(search)))
    });
    Command::open(form.with_role(DialogRole::Search))
}

pub fn alerts(shared: &Shared) -> Command {
    let mut paragraphs = alerts::in_full(shared);
    if paragraphs.is_empty() {
        paragraphs.push("Nothing needs you.".into());
    }
    paragraphs.extend(health::blind_spots(&shared.snapshot.nodes).map(Line::from));
    paragraphs.extend(shared.snapshot.links.iter().map(describe_link));
    Command::open(Page::new("Alerts and links", paragraphs))
}

fn describe_link(link: &LinkView) -> Line<'static> {
    let LinkView { name, kind, .. } = link;
    let state = if link.is_up { "up" } else { "down" };
    let received = format::count(link.received);
    let refused = format::count(link.refused);
    format!("{name} ({kind}) is {state}: {received} received, {refused} refused.").into()
}

/// It asks only if there is a collector that could go on.
pub fn quit(shared: &Shared) -> Command {
    if shared.mode == Mode::Demo || !shared.is_connected() {
        return Command::Quit;
    }
    let zones = shared.snapshot.zones.iter();
    let watched: Vec<_> = zones
        .filter(|zone| zone.truth.is_some() && !zone.is_away)
        .map(|zone| zone.name.clone())
        .collect();

    let mut menu = Menu::new("Quit").with_role(DialogRole::Quit);
    let fact = "The collector can go on without this screen.";
    if watched.is_empty() {
        menu = menu.question(fact);
        menu.add('k', "Keep collecting", Command::Quit);
    } else {
        let zones = names::listed(watched.iter().map(String::as_str));
        menu = menu.question(format!("{fact} What of the labels of {zones}?"));
        let unwatch = label_and_quit(watched, GivenLabel::Unwatched);
        menu.add('w', "Keep collecting; I am not watching", unwatch);
        let all_away = label_and_quit(Vec::new(), GivenLabel::Away);
        menu.add(
            'e',
            "Keep collecting; all is empty until I return",
            all_away,
        );
        menu.add(
            'k',
            "Keep collecting; keep the labels as they are",
            Command::Quit,
        );
    }
    menu.add('s', "Stop collecting", Command::StopCollectorAndQuit);
    Command::open(menu)
}

fn label_and_quit(zones: Vec<String>, label: GivenLabel) -> Command {
    Command::ask_for(Purpose::Quit, label.request(zones, When::Now))
}
