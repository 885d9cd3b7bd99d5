//! A question over its history, and what the answers show when none is left.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span, Text};
use tacit_recording::NodeLog;
use tacit_recording::time::LabTime;

use super::Questions;
use super::answer_keys::AnswerKeys;
use crate::ui::dialogs::popup::{self, Popup};
use crate::ui::jobs::{OpenQuestions, PosedQuestion};
use crate::ui::shared::Shared;
use crate::ui::theme;
use crate::ui::widgets::chart::{self, Chart, NamedStrip};
use crate::ui::widgets::layout::{row, split_bottom, split_top};
use crate::ui::widgets::text::{self, bold, faint};
use crate::ui::widgets::time_axis::TimeAxis;
use crate::workflow::questions::{self, EXTRA_COUNT};

const CLOSE: &str = "`esc` close";

impl Questions {
    pub(super) fn draw_question(
        &self,
        frame: &mut Frame,
        area: Rect,
        posed: &PosedQuestion,
        count: usize,
        shared: &Shared,
    ) {
        // It covers the whole screen, which may show what the sink believed.
        let popup = Popup {
            title: &format!("Question {} of {count}", self.done + 1),
            keys: CLOSE,
            width: popup::widest_text(area),
            lines: area.height.into(),
        };
        let inside = popup.draw(frame, area);

        let PosedQuestion {
            question,
            zone,
            samples,
        } = posed;
        let sentence = questions::sentence(question, zone, shared.snapshot.now, shared.time_zone());
        let mut heading = text::paragraph(&sentence, theme::STRONG, inside.width);
        let answer_keys = match self.typed {
            Some(_) => AnswerKeys::Typing,
            None => super::keys_of(posed, shared),
        };
        let answers = text::with_keys(&format!("{}  `s` skip", answer_keys.help()));
        heading.extend(text::wrap(&answers, inside.width));
        let field_row = heading.len() as u16;
        heading.push(Line::styled(
            self.typed.as_ref().map_or("", |_| theme::POINTER),
            theme::KEY,
        ));

        let [top, rest] = split_top(inside, heading.len() as u16);
        let [history, bottom] = split_bottom(rest, 1);
        frame.render_widget(Text::from(heading), top);
        let nodes = if samples.len() > 1 {
            "`↑ ↓` node  "
        } else {
            ""
        };
        let keys = format!("`> <` zoom  {nodes}{}", other_keys());
        frame.render_widget(text::with_keys(&keys), bottom);
        let none = NodeLog::default();
        self.draw_history(
            frame,
            history,
            samples.get(self.node).unwrap_or(&none),
            question.start,
            shared,
        );
        if let Some(field) = &self.typed {
            let line = row(top, field_row);
            let x = line.x + text::width(theme::POINTER) as u16;
            field.draw_focused(frame, Rect { x, ..line }.intersection(line));
        }
    }

    fn draw_history(
        &self,
        frame: &mut Frame,
        area: Rect,
        samples: &NodeLog,
        time: LabTime,
        shared: &Shared,
    ) {
        let axis = TimeAxis::showing(
            time + self.window / 2,
            self.window,
            chart::time_area(area).width,
        );
        let chart = Chart {
            samples,
            longest_step: samples.period().unwrap_or_default().longest_step(),
            axis,
            read_at: time,
            time_zone: shared.time_zone(),
            if_empty: "The samples of that time are gone.",
        };
        let indent = " ".repeat(axis.column(time).unwrap_or(0).into());
        let mark = Line::from_iter([
            Span::styled(format!("{indent}▲ "), theme::KEY),
            bold(time.format(shared.time_zone(), "%H:%M")),
        ]);
        let channels = chart.draw(
            frame,
            area,
            vec![NamedStrip::new(faint(&samples.name), mark)],
        );
        chart::draw_line_behind(frame, chart::time_area(channels), axis, time, "│");
    }

    pub(super) fn draw_summary(&self, frame: &mut Frame, area: Rect, shared: &Shared) {
        let paragraphs = match &self.questions {
            Some(read) => self.summary(read, shared),
            None => vec![faint("Reading the history").into()],
        };
        let width = popup::paragraph_width(area);
        let wrapped = Vec::from_iter(paragraphs.iter().map(|line| text::wrap(line, width)));
        let lines = wrapped.join(&Line::default());
        let popup = Popup {
            title: "Questions",
            keys: CLOSE,
            width,
            lines: lines.len(),
        };
        let inside = popup.draw(frame, area);
        frame.render_widget(Text::from(lines), inside);
    }

    fn summary(&self, read: &OpenQuestions, shared: &Shared) -> Vec<Line<'static>> {
        let standings = read.standings.iter();
        let warnings = standings
            .clone()
            .filter_map(|zone| zone.warning(shared.snapshot.now, shared.time_zone()));
        let mut paragraphs =
            Vec::from_iter(warnings.map(|warning| Span::styled(warning, theme::WARNING).into()));
        paragraphs.push(text::with_keys(&read.why_none));
        paragraphs.push(text::with_keys(&other_keys()));
        paragraphs.extend(
            standings
                .filter_map(|zone| zone.outcome.estimate_sentence())
                .map(Line::raw),
        );
        paragraphs
    }
}

fn other_keys() -> String {
    format!("`z` undo  `m` {EXTRA_COUNT} more  `r` retrain")
}
