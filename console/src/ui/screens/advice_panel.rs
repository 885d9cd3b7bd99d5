//! The recommendation and what to expect of it, as Train and Study both show them.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span, Text};
use tacit_study::report::captions;
use tacit_study::{Baseline, text as figure};

use super::model_panels;
use crate::ui::results::{Advice, ScoredModel};
use crate::ui::theme;
use crate::ui::widgets::layout;
use crate::ui::widgets::panel::{self, BORDER_ROWS, Panel};
use crate::ui::widgets::text::{self, bold, faint};

/// Draws it at the bottom of `area`, and gives the space above it. The sentence and the notes take
/// up to `most_lines`, and any `baselines` one more.
pub fn draw(
    frame: &mut Frame,
    area: Rect,
    advice: &Advice,
    baselines: &[Baseline],
    most_lines: usize,
) -> Rect {
    let width = panel::inside(area).width;
    let sentence = Line::raw(&advice.sentence);
    let is_sentence_cut = text::wrap(&sentence, width).len() > most_lines;
    let mut lines = text::wrap_within(&sentence, width, most_lines);
    for note in &advice.notes {
        lines.extend(text::paragraph(note, theme::FAINT, width));
    }

    // The heading has the promise, since a small screen cuts the sentence short of it.
    let mut panel = Panel::new(vec![bold("Recommendation"), faint("  "), promise(advice)]);
    if is_sentence_cut || lines.len() > most_lines {
        lines.truncate(most_lines);
        let rest = match advice.notes.len() {
            0 => "more".to_owned(),
            count => figure::counted(count, "note"),
        };
        panel = panel.remark(text::with_keys(&format!("`i` {rest}")));
    }
    lines.extend(baselines_line(baselines));

    let [above, place] = layout::split_bottom(area, lines.len() as u16 + BORDER_ROWS);
    let inside = panel.draw(frame, place);
    frame.render_widget(Text::from(lines), inside);
    above
}

/// All of it, with how the models were tested and all about the `selected` one.
pub fn paragraphs(advice: &Advice, selected: Option<&ScoredModel>) -> Vec<Line<'static>> {
    let mut paragraphs = vec![Line::raw(advice.sentence.clone())];
    paragraphs.extend(baselines_line(&advice.baselines));
    paragraphs.extend(advice.notes.iter().cloned().map(Line::raw));
    paragraphs.extend(selected.map(model_panels::summary));
    if let Some(score) = selected.and_then(|model| model.score.as_ref()) {
        paragraphs.push(Line::raw(captions::test(score)));
        paragraphs.extend(captions::unusual_days(score).map(Line::raw));
    }
    if advice.number.is_some() {
        paragraphs.push(Line::raw(captions::NUMBERS.join(" ")));
    }
    paragraphs
}

fn promise(advice: &Advice) -> Span<'static> {
    if let Some(expected) = advice.number.as_ref().and_then(|number| number.expected) {
        return Span::raw(format!(
            "expect a mean error of {}",
            figure::error_range(&expected)
        ));
    }
    let Some(expected) = &advice.expected else {
        let days = figure::counted(advice.days_needed.max(1), "more day");
        return Span::styled(
            format!("too early to forecast: needs {days}"),
            theme::WARNING,
        );
    };
    let roughly = if expected.is_rough { "roughly " } else { "" };
    Span::raw(format!(
        "expect an F1 of {roughly}{}",
        figure::range(expected)
    ))
}

fn baselines_line(baselines: &[Baseline]) -> Option<Line<'static>> {
    let scores: Vec<_> = baselines
        .iter()
        .map(|baseline| {
            format!(
                "{} {}",
                baseline.name,
                figure::score(Some(baseline.macro_f1))
            )
        })
        .collect();
    (!scores.is_empty()).then(|| Line::from_iter([faint("F1 to beat: "), scores.join(", ").into()]))
}
