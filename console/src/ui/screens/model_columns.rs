//! The columns of Train's and Study's tables. All figures in a row come from the test that decides.

use ratatui::text::{Line, Span};
use tacit_study::{Baseline, Errors, OffRoutine, Score, text as figure};

use crate::ui::results::ScoredModel;
use crate::ui::widgets::table::Column;
use crate::ui::widgets::text::faint;
use crate::ui::{format, theme};

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Title,
    F1,
    Expected,
    UnusualDays,
    Accuracy,
    Error,
    ExpectedError,
    WithinOne,
    Packets,
    Bytes,
    Life,
    Missed,
    Delay,
    Shown,
    Reads,
}

pub struct ModelColumns {
    fields: Vec<Field>,
    f1_title: String,
}

impl ModelColumns {
    /// Those that any of `models` can fill.
    pub fn of<'a>(models: impl Iterator<Item = &'a ScoredModel>) -> Self {
        let models: Vec<_> = models.collect();
        let mut fields = Field::ALL.to_vec();
        fields.retain(|field| models.iter().any(|model| field.applies_to(model)));
        if fields.is_empty() {
            fields.push(Field::Title);
        }

        let scores = models.iter().filter_map(|model| model.score.as_ref());
        let mut tests: Vec<_> = scores.map(Score::deciding_test).collect();
        tests.dedup();
        let f1_title = match tests[..] {
            [test] => format!("F1 {test}"),
            _ => "F1".to_owned(),
        };
        Self { fields, f1_title }
    }

    pub fn without_reads(mut self) -> Self {
        self.fields.retain(|&field| field != Field::Reads);
        self
    }

    pub fn columns(&self) -> Vec<Column<'_>> {
        let column = |field: &Field| match field {
            Field::Title => Column::left("  model"),
            Field::F1 => Column::right(&self.f1_title),
            Field::Expected => Column::right("F1 to expect").optional(2),
            Field::UnusualDays => Column::right("unusual days").optional(5),
            Field::Accuracy => Column::right("accuracy").optional(6),
            Field::Error => Column::right("mean error"),
            Field::ExpectedError => Column::right("error to expect").optional(2),
            Field::WithinOne => Column::right("within one").optional(5),
            Field::Packets => Column::right("packets"),
            Field::Bytes => Column::right("bytes").optional(3),
            Field::Life => Column::right("est. life").optional(1),
            Field::Missed => Column::right("missed").optional(7),
            Field::Delay => Column::right("delay").optional(8),
            Field::Shown => Column::left("shown").optional(4),
            Field::Reads => Column::left("reads"),
        };
        self.fields.iter().map(column).collect()
    }

    pub fn cells(&self, model: &ScoredModel) -> Vec<Line<'static>> {
        self.fields
            .iter()
            .map(|field| field.of_model(model))
            .collect()
    }

    pub fn baseline_cells(&self, baseline: &Baseline) -> Vec<Line<'static>> {
        let cell = |field: &Field| faint(field.of_baseline(baseline)).into();
        self.fields.iter().map(cell).collect()
    }
}

impl Field {
    const ALL: [Self; 15] = [
        Self::Title,
        Self::F1,
        Self::Expected,
        Self::UnusualDays,
        Self::Accuracy,
        Self::Error,
        Self::ExpectedError,
        Self::WithinOne,
        Self::Packets,
        Self::Bytes,
        Self::Life,
        Self::Missed,
        Self::Delay,
        Self::Shown,
        Self::Reads,
    ];

    fn applies_to(self, model: &ScoredModel) -> bool {
        let score = model.score.as_ref();
        match self {
            Self::Expected => score.and_then(Score::expected).is_some(),
            Self::UnusualDays => score.and_then(Score::off_routine).is_some(),
            Self::Error | Self::WithinOne => model.errors.is_some(),
            Self::ExpectedError => model.errors.and_then(|errors| errors.expected).is_some(),
            Self::F1 | Self::Accuracy | Self::Missed | Self::Delay if model.errors.is_some() => {
                false
            }
            // A study counts events only in its reproduction of the paper.
            Self::Missed | Self::Delay => model.paper_packets.is_none(),
            _ => true,
        }
    }

    fn of_model(self, model: &ScoredModel) -> Line<'static> {
        let score = model.score.as_ref();
        let of_errors = |text: fn(Errors) -> Option<String>| {
            model.errors.and_then(text).map_or("-".into(), Line::from)
        };
        match self {
            Self::Title => marked_title(model),
            Self::F1 => figure::score(score.map(Score::deciding_f1)).into(),
            Self::Expected => figure::range_or_dash(score.and_then(Score::expected)).into(),
            Self::UnusualDays => share_right(score.and_then(Score::off_routine)).into(),
            Self::Accuracy => format::percent_or_dash(score.map(Score::deciding_accuracy)).into(),
            Self::Error => of_errors(|errors| Some(figure::error(errors.mae))),
            Self::ExpectedError => {
                of_errors(|errors| errors.expected.as_ref().map(figure::error_range))
            }
            Self::WithinOne => of_errors(|errors| Some(figure::share(errors.within_one))),
            Self::Packets => figure::count(model.packets()).into(),
            Self::Bytes => figure::count(model.cost.model_bytes).into(),
            Self::Life => figure::battery_life(model.cost.battery_days).into(),
            Self::Missed => match score {
                Some(score) => format!("{} of {}", score.missed_events, score.events).into(),
                None => "-".into(),
            },
            Self::Delay => figure::delay(score.and_then(|score| score.median_delay_s)).into(),
            Self::Shown => faint(model.features.to_string()).into(),
            Self::Reads => faint(&model.reads).into(),
        }
    }

    fn of_baseline(self, baseline: &Baseline) -> String {
        match self {
            Self::Title => format!("  {}", baseline.name),
            Self::F1 => figure::score(Some(baseline.macro_f1)),
            Self::UnusualDays => share_right(baseline.off_routine),
            Self::Accuracy => format::percent(baseline.accuracy),
            Self::Packets => baseline.packets.map(figure::count).unwrap_or_default(),
            Self::Shown => "(baseline)".to_owned(),
            _ => String::new(),
        }
    }
}

fn share_right(days: Option<OffRoutine>) -> String {
    match days {
        Some(days) => format!("{} right", format::percent(days.accuracy)),
        None => "-".to_owned(),
    }
}

fn marked_title(model: &ScoredModel) -> Line<'static> {
    let mark = if model.is_recommended {
        Span::styled("★ ", theme::GOOD)
    } else if model.is_best_trade_off {
        Span::styled("◆ ", theme::ACCENT)
    } else {
        Span::raw("  ")
    };
    Line::from_iter([mark, Span::raw(model.title.clone())])
}
