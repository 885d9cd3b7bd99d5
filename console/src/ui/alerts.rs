//! All that needs a person.

use std::time::Duration;

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use tacit_lab::names;
use tacit_recording::time::LabTime;
use tacit_sink::ZoneView;

use super::screen::Screen;
use super::shared::Shared;
use super::widgets::text;
use super::{format, theme};
use crate::health;

/// A collector that takes longer over a snapshot is in trouble.
const LONGEST_SILENCE: Duration = Duration::from_secs(4);

/// The gravest first, each on one line of any length.
pub fn lines(shared: &Shared) -> Vec<Line<'static>> {
    if let Some(why) = &shared.disconnection {
        // The client's advice, in its second sentence, is for the command line.
        let why = why.split(". ").next().unwrap_or(why);
        let alert = format!("NOT COLLECTING: {why}. `S` starts it again");
        return vec![line(theme::BAD, &alert)];
    }

    let snapshot = &shared.snapshot;
    let mut lines = Vec::new();
    let silence = shared.last_contact.elapsed();
    if silence > LONGEST_SILENCE {
        let alert = format!("the collector has not answered for {}s", silence.as_secs());
        lines.push(line(theme::BAD, &alert));
    }
    for alert in &snapshot.alerts {
        lines.push(line(theme::BAD, alert));
    }
    for alert in snapshot.nodes.iter().filter_map(health::failed_upload) {
        lines.push(line(theme::BAD, &alert));
    }
    for zone in snapshot.zones.iter().filter(|zone| zone.is_doubtful) {
        lines.push(line(theme::WARNING, &label_query(zone, snapshot.now)));
    }
    for link in &snapshot.links {
        if let Some(why) = &link.last_refusal {
            let count = format::count(link.refused);
            let alert = format!("{count} refused on {}, the last: {why}", link.name);
            lines.push(line(theme::FAINT, &alert));
        }
    }
    lines
}

/// The alerts of [`lines`], and then what those only count or leave to the nodes' rows.
pub fn in_full(shared: &Shared) -> Vec<Line<'static>> {
    let mut lines = lines(shared);
    let particulars = shared.snapshot.particulars();
    lines.extend(particulars.iter().map(|alert| line(theme::WARNING, alert)));
    lines
}

/// Whether anything needs a person, for when no alert stands above the screen to say so.
pub fn in_short(shared: &Shared) -> Line<'static> {
    if !lines(shared).is_empty() {
        Line::default()
    } else if !shared.snapshot.particulars().is_empty() {
        Span::styled("! a node needs you", theme::WARNING).into()
    } else if shared.screen == Screen::Live && shared.upkeep.has_questions() {
        text::with_keys("`Q` questions wait")
    } else {
        text::faint("Nothing needs you").into()
    }
}

fn label_query(zone: &ZoneView, now: LabTime) -> String {
    let name = &zone.name;
    let class = zone.truth.as_deref().unwrap_or_default();
    let length = (now - zone.truth_since.unwrap_or(now)).roughly();
    format!("{name} has been {class} for {length}. Still so? `Y` confirms, `m` backdates a change")
}

/// Only the finding stands out, and not the advice after it.
fn line(style: Style, alert: &str) -> Line<'static> {
    let alert = format!("! {}", names::printable(alert));
    let (finding, advice) = alert.split_at(alert.find(". ").map_or(alert.len(), |end| end + 1));
    let mut line = text::with_keys(finding);
    for span in &mut line.spans {
        span.style = style.patch(span.style);
    }
    line.extend(text::with_keys(advice));
    line
}
