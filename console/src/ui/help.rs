//! The keys that work on the present screen, and what the marks mean.

use ratatui::text::{Line, Span};

use super::app::App;
use super::widgets::{faint, title};
use super::{keys, theme};

const COLUMN_WIDTH: usize = 54;

const MARKS: [(&str, &str); 6] = [
    ("▁ ▄ ▇", "A class, by its place among the zone's"),
    ("·", "Unknown: not watched, or not heard"),
    ("×", "Excluded from training and scores"),
    ("▒", "Labelled from a cluster"),
    ("▲", "Model and label disagree"),
    ("★", "Recommended"),
];

fn entry(key: &str, meaning: &'static str) -> Line<'static> {
    Line::from_iter([
        Span::styled(format!("{key:>9}  "), theme::KEY),
        Span::raw(meaning),
    ])
}

/// In two columns if `width` holds them.
pub fn lines(app: &App, width: u16) -> Vec<Line<'static>> {
    let section = |heading: &str, entries: Vec<Line<'static>>| {
        [vec![title(heading).into()], entries].concat()
    };
    let groups = keys::active(app).map(|group| {
        section(
            group.title,
            group
                .bindings
                .iter()
                .map(|it| entry(it.name, it.help))
                .collect(),
        )
    });
    let mut sections: Vec<_> = groups.collect();
    sections.push(section(
        "Marks",
        MARKS
            .iter()
            .map(|(mark, meaning)| entry(mark, meaning))
            .collect(),
    ));
    if usize::from(width) < 2 * COLUMN_WIDTH {
        return sections.join(&Line::default());
    }
    let right = sections
        .split_off(sections.len() - 2)
        .join(&Line::default());
    let mut left = sections.join(&Line::default());
    left.resize(left.len().max(right.len()), Line::default());
    for (line, right) in left.iter_mut().zip(right) {
        line.push_span(faint(" ".repeat(COLUMN_WIDTH.saturating_sub(line.width()))));
        line.extend(right.spans);
    }
    left
}
