//! A lab's page: what happened in the room, what people noted, and what the nodes did.

use serde_json::json;

use super::deployment_page::add_deployment;
use super::figures::{MAX_NODES, heat_map_svg};
use super::files::{Report, ReportError};
use super::grid::Grid;
use super::page::{Page, SIMULATED_NOTE};
use super::tables::{DAY_LEGEND, note_grid, use_day_grid, use_grid, visit_grid};
use crate::Provenance;
use crate::account::{Account, NoteOutcome};
use crate::room_use::{PlaceUse, RoomUse};

/// The rest are in the table that is saved beside the page.
const MOST_DAYS: usize = 31;

pub fn of_account(account: &Account, provenance: &Provenance) -> Result<Report, ReportError> {
    let Account {
        deployment,
        room_use,
        notes,
    } = account;
    let mut page = Page::new("deployment", "What happened in this lab?");
    if let Some(deployment) = deployment {
        page.lead(&deployment.summary());
    }
    if deployment.iter().any(|own| own.simulated) || room_use.iter().any(|own| own.simulated) {
        page.note(SIMULATED_NOTE);
    }
    if let Some(room_use) = room_use {
        add_room_use(&mut page, room_use)?;
    }
    add_notes(&mut page, notes);
    if let Some(deployment) = deployment {
        add_deployment(&mut page, deployment)?;
    }
    Ok(page.finish(provenance))
}

fn add_room_use(page: &mut Page, room_use: &RoomUse) -> Result<(), ReportError> {
    let introduction = format!(
        "{} Any other time is unknown, and counts neither as empty nor as in use. A visit lasts from \
         the first person's coming to the last one's going.",
        room_use.summary()
    );
    page.section("Use", &introduction);
    page.table(&use_grid(room_use));
    for remark in &room_use.remarks {
        page.note(remark);
    }
    let known = room_use
        .places()
        .filter(|place| place.total.share().is_some());
    for (number, place) in (1..).zip(known.take(MAX_NODES)) {
        add_place(page, room_use, place, number)?;
    }

    let table = |rows| Grid::of_json(room_use.rows_of_all(rows)).csv();
    page.attach("use-hours.csv", table(RoomUse::hours_json));
    page.attach("use-days.csv", table(RoomUse::days_json));
    if room_use.places().any(|place| !place.visits.all.is_empty()) {
        page.attach("use-visits.csv", table(RoomUse::visits_json));
    }
    Ok(())
}

fn add_place(
    page: &mut Page,
    room_use: &RoomUse,
    place: &PlaceUse,
    number: usize,
) -> Result<(), ReportError> {
    let caption = "The share of each hour's known time in which it was in use, in per cent.";
    let sentences = [
        Some(caption.to_owned()),
        place.people_sentence(),
        place.class_sentence(),
    ];
    page.subsection(
        &place.name,
        &Vec::from_iter(sentences.into_iter().flatten()).join(" "),
    );
    page.figure(
        &format!("use-{number}"),
        heat_map_svg(place, room_use.simulated)?,
    );

    page.paragraph(&place.visit_sentence());
    page.table(&visit_grid(place));

    let (days, has_more) = use_day_grid(place, &room_use.scope.time_zone, MOST_DAYS);
    let more = " These are the latest days, and deployment-use-days.csv has them all.";
    page.paragraph(&format!("{DAY_LEGEND}{}", if has_more { more } else { "" }));
    page.table(&days);
    Ok(())
}

fn add_notes(page: &mut Page, notes: &[NoteOutcome]) {
    if notes.is_empty() {
        return;
    }
    page.section("Notes", "What people noted on the time line.");
    page.table(&note_grid(notes));
    page.attach(
        "notes.csv",
        Grid::of_json(notes.iter().map(|note| json!(note))).csv(),
    );
}
