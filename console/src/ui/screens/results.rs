//! Scored models, as Train and Study both show them.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span, Text};
use tacit_learn::Scheme;
use tacit_study::{Cost, Score, text as figure};

use crate::ui::jobs::Task;
use crate::ui::theme;
use crate::ui::widgets::table::Column;
use crate::ui::widgets::{self, faint, text, title};

/// One model under one scheme.
#[derive(Clone)]
pub struct Figures {
    pub title: String,
    pub scheme: Scheme,
    /// The channels that it reads, or its thresholds.
    pub reads: String,
    pub behaviour: Option<String>,
    pub score: Option<Score>,
    pub cost: Cost,
    pub is_recommended: bool,
    pub is_best_trade_off: bool,
}

pub const COLUMNS: [Column; 10] = [
    ("  model", 0),
    (">accuracy", 2),
    (">macro F1", 0),
    (">by day", 3),
    (">packets", 0),
    (">bytes", 1),
    (">est. life", 4),
    (">missed", 6),
    (">delay", 7),
    ("reads", 0),
];

impl Figures {
    /// What choices go by.
    pub fn f1(&self) -> f64 {
        self.score.as_ref().map_or(0.0, Score::deciding_f1)
    }

    pub fn name(&self) -> Line<'static> {
        let mark = match (self.is_recommended, self.is_best_trade_off) {
            (true, _) => Span::styled("★ ", theme::GOOD),
            (false, true) => Span::styled("◆ ", theme::ACCENT),
            (false, false) => Span::raw("  "),
        };
        Line::from_iter([mark, Span::raw(self.title.clone())])
    }

    /// For [`COLUMNS`].
    pub fn cells(&self) -> Vec<Line<'static>> {
        let (score, cost) = (self.score.as_ref(), &self.cost);
        let figures = [
            score.map_or("-".to_owned(), |score| text::percent(score.accuracy)),
            figure::score(score.map(|score| score.macro_f1)),
            figure::score(score.and_then(|score| score.macro_f1_by_day)),
            figure::count(cost.traffic.packets),
            figure::count(cost.model_bytes),
            figure::life(cost.battery_days),
            score.map_or("-".to_owned(), |score| {
                format!("{} of {}", score.missed_events, score.events)
            }),
            figure::delay(score.and_then(|score| score.median_delay_s)),
        ];
        [self.name()]
            .into_iter()
            .chain(figures.map(Line::from))
            .chain([faint(&self.reads).into()])
            .collect()
    }

    /// Its name, behaviour and facts, as one paragraph of several lines.
    pub fn summary(&self) -> Line<'static> {
        let heading = [
            title(format!("{}\n", self.title)),
            faint(format!("{:<9}", "reads")),
            self.reads.clone().into(),
        ];
        let behaviour = self
            .behaviour
            .iter()
            .map(|behaviour| Line::raw(behaviour.clone()));
        let lines = self.facts().into_iter().chain(behaviour);
        heading
            .into_iter()
            .chain(lines.flat_map(|line| [Span::raw("\n")].into_iter().chain(line.spans)))
            .collect()
    }

    /// The whole cost, a fact a line.
    pub fn facts(&self) -> Vec<Line<'static>> {
        let cost = &self.cost;
        let [packets, beating, acknowledged, ideal] = [
            cost.traffic.packets,
            cost.packets_with_heartbeats,
            cost.packets_with_acknowledgements,
            cost.ideal_packets,
        ]
        .map(figure::count);
        let boards = if cost.fits.is_empty() {
            "no board".to_owned()
        } else {
            figure::list(&cost.fits)
        };
        let mut facts = vec![
            ("packets", format!("{packets}, where {ideal} is ideal")),
            (
                "",
                format!("{beating} with heartbeats, {acknowledged} with acks"),
            ),
            (
                "battery",
                format!(
                    "{}, estimated at {:.1} µA",
                    figure::life(cost.battery_days),
                    cost.current_ua
                ),
            ),
            (
                "size",
                format!("{} bytes; fits {boards}", figure::count(cost.model_bytes)),
            ),
        ];
        if let Some(Score {
            events,
            missed_events,
            false_changes,
            median_delay_s,
            worst_delay_s,
            ..
        }) = self.score
        {
            let [median, worst] = [median_delay_s, worst_delay_s].map(figure::delay);
            facts.push((
                "events",
                format!("{missed_events} of {events} missed, {false_changes} false changes"),
            ));
            facts.push(("delay", format!("{median} typically, {worst} at worst")));
        }
        facts
            .into_iter()
            .map(|(name, fact)| Line::from_iter([faint(format!("{name:<9}")), fact.into()]))
            .collect()
    }
}

pub fn draw_progress(frame: &mut Frame, area: Rect, doing: &str, task: &Task) {
    let inside = widgets::panel(frame, area, "", "");
    let (place, share) = (
        inside.centered(Constraint::Max(60), Constraint::Length(5)),
        task.share_done(),
    );
    let lines = [
        title(if share > 0.0 {
            format!("{doing}: {:.0}%", 100.0 * share)
        } else {
            "Reading the log".to_owned()
        })
        .into(),
        Line::default(),
        Line::from_iter(widgets::bar(share, place.width.into(), theme::KEY)),
        Line::default(),
        text::with_keys("`esc` cancels"),
    ];
    frame.render_widget(Text::from_iter(lines).centered(), place);
}

/// Draws the recommendation at the bottom of `area`, in up to `most` lines, and gives the space above it.
pub fn draw_sentence(
    frame: &mut Frame,
    area: Rect,
    sentence: &str,
    notes: &[String],
    most: usize,
) -> Rect {
    let width = area.width.saturating_sub(4);
    let mut lines = text::wrap_within(&Line::raw(sentence), width, most);
    lines.extend(
        notes
            .iter()
            .flat_map(|note| text::paragraph(note, theme::FAINT, width)),
    );
    let is_cut = lines.len() > most;
    lines.truncate(most);
    let heights = [
        Constraint::Fill(1),
        Constraint::Length(lines.len() as u16 + 2),
    ];
    let [above, place] = area.layout(&Layout::vertical(heights));
    let remark = if is_cut {
        format!("`i` {}", figure::counted(notes.len(), "note"))
    } else {
        String::new()
    };
    let inside = widgets::panel(
        frame,
        place,
        title("Recommendation"),
        text::with_keys(&remark),
    );
    frame.render_widget(Text::from(lines), inside);
    above
}
