//! Writing a note, and finding or removing one.

use tacit_lab::{Note, time};
use tacit_recording::time::LabTime;

use crate::collector::{NoteOrder, Request};
use crate::giver;
use crate::ui::action::{Action, Move, ReviewAction};
use crate::ui::command::Command;
use crate::ui::dialogs::{Field, Form, Menu, Submission};
use crate::ui::shared::Shared;
use crate::ui::widgets::time_axis::TimeAxis;

const NOW: &str = "now";
const WHOLE_LAB: &str = "the lab";
const ZONE: &str = "zone ";
const NODE: &str = "node ";

/// About `time`, or else about the present.
pub fn form(time: Option<LabTime>, shared: &Shared) -> Command {
    let mut subjects = vec![WHOLE_LAB.to_owned()];
    if let Some(node) = shared.selected_node() {
        subjects.extend(node.entry.zone.iter().map(|zone| format!("{ZONE}{zone}")));
        subjects.push(format!("{NODE}{}", node.entry.name));
    }
    let when = time.map_or(NOW.to_owned(), |time| time.readable(shared.time_zone()));
    let fields = vec![
        Field::text("note", "").help("As in: moved the lamp. Review and the reports show it."),
        Field::choice("about", WHOLE_LAB.to_owned(), &subjects)
            .help("The whole lab, or the selected node or its zone."),
        Field::text("time", when).help("now, or as in 14:30 or 2026-03-14 14:30."),
    ];
    Command::open(Form::new("Note", fields, |answers, shared| {
        let time = match answers.text("time") {
            "" | NOW => None,
            text => Some(time::parse(text, shared.snapshot.now, shared.time_zone())?),
        };
        let subject = answers.text("about");
        Ok(Submission::ask(Request::AddNote(NoteOrder {
            text: answers.text("note").to_owned(),
            time,
            node: subject.strip_prefix(NODE).map(str::to_owned),
            zone: subject.strip_prefix(ZONE).map(str::to_owned),
            by: giver::user(),
        })))
    }))
}

/// The form for the `cursor`'s time. If its cell has notes, they are first shown whole.
pub fn at_cursor(cursor: LabTime, axis: TimeAxis, shared: &Shared) -> Command {
    let form = form(Some(cursor), shared);
    let mut here = of_selected_node(shared);
    here.retain(|note| axis.column(note.time) == axis.column(cursor));
    if here.is_empty() {
        return form;
    }
    let whole = here.iter().map(|note| {
        let subject = note.subject.name().unwrap_or(WHOLE_LAB);
        format!("{} (on {subject}, by {})", describe(note, shared), note.by)
    });
    let mut menu = Menu::new("Notes here").question(Vec::from_iter(whole).join("\n"));
    menu.add('j', "Add another", form);
    for note in here {
        let removal = Command::ask(Request::RemoveNote(note.number));
        menu.add_numbered(format!("Remove: {}", note.text), removal);
    }
    Command::open(menu)
}

/// The newest first. Choosing one takes Review's cursor there.
pub fn menu(shared: &Shared) -> Command {
    let notes = of_selected_node(shared);
    if notes.is_empty() {
        return Command::say("No note is about this node, its zone or the lab. `j` adds one.");
    }
    let mut menu = Menu::new("Go to a note");
    for note in notes.into_iter().rev() {
        let go = Action::Review(ReviewAction::Move(Move::To(note.time)));
        menu.add_numbered(describe(note, shared), Command::Do(go));
    }
    Command::open(menu)
}

fn of_selected_node(shared: &Shared) -> Vec<&Note> {
    let node = shared.selected_node();
    node.map_or_else(Vec::new, |node| shared.notes.concerning(&node.entry))
}

fn describe(note: &Note, shared: &Shared) -> String {
    let time = note.time.unambiguous(shared.time_zone(), "%a %-d %b %H:%M");
    format!("{time}  {}", note.text)
}
