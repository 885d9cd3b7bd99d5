//! The facts of a scored model, and the wait for them, as Train and Study both show them.

use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::text::Line;
use tacit_study::report::captions;
use tacit_study::{Cost, Errors, Score, text as figure};

use crate::ui::results::ScoredModel;
use crate::ui::widgets::panel::Panel;
use crate::ui::widgets::text::{self, bold, faint};
use crate::ui::{format, theme};

const FACT_NAME_WIDTH: usize = 9;
const PROGRESS_BAR_WIDTH: u16 = 60;

/// Its title, scores, facts and behaviour, as one paragraph with line ends in it.
pub fn summary(model: &ScoredModel) -> Line<'static> {
    let mut lines = vec![
        fact("reads", model.reads.clone()),
        fact("shown", captions::shown(model.features)),
    ];
    lines.extend(model.score.iter().flat_map(score_facts));
    lines.extend(model.errors.iter().map(error_fact));
    lines.extend(facts(model));
    if let Some(behaviour) = &model.behaviour {
        lines.push(Line::raw(behaviour.clone()));
    }

    let mut paragraph = Line::from(bold(&model.title));
    for line in lines {
        paragraph.push_span("\n");
        paragraph.extend(line);
    }
    paragraph
}

/// The whole cost, a fact to a line.
pub fn facts(model: &ScoredModel) -> Vec<Line<'static>> {
    let mut facts = cost_facts(&model.cost);
    if let Some(score) = &model.score {
        if let Some(packets) = model.paper_packets {
            facts.extend(paper_facts(score, packets));
        }
        facts.extend(event_facts(score));
    }
    facts
}

pub fn fact(name: &str, fact: String) -> Line<'static> {
    Line::from_iter([faint(format!("{name:<FACT_NAME_WIDTH$}")), fact.into()])
}

fn score_facts(score: &Score) -> Vec<Line<'static>> {
    let mut f1 = format!("{:.3} {}", score.deciding_f1(), score.deciding_test());
    if let Some(expected) = score.expected() {
        f1 += &format!("; expect {}", figure::range(&expected));
    }
    let mut right = format::percent(score.deciding_accuracy());
    if let Some(unusual) = score.off_routine() {
        let accuracy = format::percent(unusual.accuracy);
        right += &format!(
            ", and {accuracy} on {}",
            figure::counted(unusual.days, "unusual day")
        );
    }
    vec![fact("F1", f1), fact("accuracy", right)]
}

fn error_fact(errors: &Errors) -> Line<'static> {
    let mut error = format!(
        "{} {}, and within one on {}",
        figure::error(errors.mae),
        errors.test(),
        figure::share(errors.within_one)
    );
    if let Some(expected) = &errors.expected {
        error += &format!("; expect {}", figure::error_range(expected));
    }
    fact("error", error)
}

fn paper_facts(score: &Score, packets: usize) -> Vec<Line<'static>> {
    let packets = figure::counted(packets, "packet");
    let mut facts = vec![
        Line::default(),
        bold("In the reproduction of the paper").into(),
        fact(
            "F1",
            format!("{:.3} on ten folds, for {packets}", score.macro_f1),
        ),
    ];
    facts.extend(
        score
            .macro_f1_by_day
            .map(|f1| fact("", format!("{f1:.3} on days left out"))),
    );
    facts
}

fn cost_facts(cost: &Cost) -> Vec<Line<'static>> {
    let packets = figure::count(cost.traffic.packets);
    let ideal = figure::count(cost.ideal_packets);
    let heartbeats = figure::count(cost.packets_with_heartbeats);
    let acks = figure::count(cost.packets_with_acknowledgements);
    let life = figure::battery_life(cost.battery_days);
    let current = cost.current_ua;
    let bytes = figure::count(cost.model_bytes);
    let boards = if cost.fits.is_empty() {
        "no board".to_owned()
    } else {
        figure::list(&cost.fits)
    };
    vec![
        fact("packets", format!("{packets}, where {ideal} is ideal")),
        fact(
            "",
            format!("{heartbeats} with heartbeats, {acks} with acks"),
        ),
        fact("battery", format!("{life}, estimated at {current:.1} µA")),
        fact("size", format!("{bytes} bytes; fits {boards}")),
    ]
}

fn event_facts(score: &Score) -> [Line<'static>; 2] {
    let events = format!(
        "{} of {} missed, {} false changes",
        score.missed_events, score.events, score.false_changes
    );
    let median = figure::delay(score.median_delay_s);
    let worst = figure::delay(score.worst_delay_s);
    [
        fact("events", events),
        fact("delay", format!("{median} typically, {worst} at worst")),
    ]
}

pub fn draw_progress(frame: &mut Frame, area: Rect, doing: &str, share_done: f64) {
    let heading = if share_done > 0.0 {
        format!("{doing}: {:.0}%", 100.0 * share_done)
    } else {
        "Reading the log".to_owned()
    };
    let inside = Panel::untitled().draw(frame, area);
    let place = inside.centered_horizontally(Constraint::Max(PROGRESS_BAR_WIDTH));
    let lines = vec![
        bold(heading).into(),
        Line::default(),
        text::bar(share_done, place.width.into(), theme::KEY),
        Line::default(),
        text::with_keys("`esc` cancels"),
    ];
    text::draw_centred(frame, place, lines);
}
