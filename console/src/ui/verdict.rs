//! Whether the lab's beliefs are right, beside a constant answer. A model that never speaks scores
//! just what that answer does.

use ratatui::text::{Line, Span};
use tacit_recording::time::Length;
use tacit_sink::{Score, ZoneView};
use tacit_study::text as figure;

use super::node_status::runs_model;
use super::shared::Shared;
use super::widgets::text::{self, bold, faint};
use super::{format, theme};
use crate::standing::Standing;

const LONGEST_NAME: usize = 14;

pub struct Verdict {
    /// Of the worst zone.
    pub conclusion: Span<'static>,
    pub figures: Option<Figures>,
}

pub struct Figures {
    /// The zone, if they are those of one among several.
    pub zone: Option<String>,
    /// The F1, or the error of a number.
    pub main: Measure,
    /// The share of the time that was right, or within one.
    pub share: Measure,
    pub judged: Length,
    /// Only one class has been true.
    lacks_f1: bool,
}

pub struct Measure {
    pub name: &'static str,
    pub of_models: String,
    pub of_constant: String,
}

impl Verdict {
    pub fn of(shared: &Shared) -> Self {
        let zones = Vec::from_iter(shared.snapshot.zones.iter().filter(|zone| zone.nodes > 0));
        let standings = zones
            .iter()
            .filter_map(|&zone| Some((Standing::of_zone(zone)?, zone)));
        let Some((standing, worst)) = standings.clone().min_by_key(|&(standing, _)| standing)
        else {
            return Self::unscored(shared);
        };

        let figures = Figures::of(&zones, worst, standing, shared);
        let name = text::clip(&worst.name, LONGEST_NAME);
        let alike = standings.filter(|&(own, _)| own == standing).count();
        let warning = |words: String| Span::styled(words, theme::WARNING);
        let praise = |words: String| Span::styled(words, theme::GOOD);
        let conclusion = match (standing, doubted_node(shared)) {
            (Standing::NoBetter, _) => {
                warning(format!("✗ {name} is no better than a constant answer"))
            }
            (Standing::OftenWrong, _) => warning(format!("✗ {name} is often wrong")),
            (_, Some(node)) => warning(format!("? {node} may have gone wrong")),
            (Standing::Better, _) if alike < zones.len() => praise(format!(
                "✓ beats a constant answer in {alike} of {} zones",
                zones.len()
            )),
            (Standing::Better, _) => praise("✓ beats a constant answer".to_owned()),
            (Standing::Untested, _) if figures.as_ref().is_some_and(|own| own.lacks_f1) => {
                faint("? only one class so far")
            }
            (Standing::Untested, _) => faint("? too early to tell"),
        };
        Self {
            conclusion,
            figures,
        }
    }

    fn unscored(shared: &Shared) -> Self {
        let snapshot = &shared.snapshot;
        let conclusion = if !snapshot.unretired_nodes().any(runs_model) {
            "no model runs yet"
        } else if snapshot.zones.iter().any(|zone| zone.truth.is_some()) {
            "? not scored yet"
        } else {
            "? not scored, for want of labels"
        };
        Self {
            conclusion: faint(conclusion),
            figures: None,
        }
    }

    pub fn is_good(&self) -> bool {
        self.conclusion.style == theme::GOOD
    }

    /// The conclusion, and as many of the figures as fit.
    pub fn line(&self, width: u16) -> Line<'static> {
        let mut parts = vec![Line::from(self.conclusion.clone())];
        if let Some(figures) = &self.figures {
            let Figures { main, share, .. } = figures;
            if !figures.lacks_f1 {
                parts.push(Line::from_iter([
                    faint(format!("  {} ", main.name)),
                    bold(&main.of_models),
                    faint(format!(" against {}", main.of_constant)),
                ]));
            }
            parts.push(faint(format!("  {} {}", share.of_models, share.name)).into());
            parts.push(faint(format!(" over {}", figures.judged.roughly())).into());
        }
        text::fitting(parts, width)
    }
}

impl Figures {
    /// Of one of the `zones` alone, or their mean. `standing` is that of the `worst`.
    fn of(
        zones: &[&ZoneView],
        worst: &ZoneView,
        standing: Standing,
        shared: &Shared,
    ) -> Option<Self> {
        // A mean would hide a poor zone, and errors in different units have none.
        let alone = match shared.selected_zone() {
            _ if standing.is_poor() => Some(worst),
            Some(zone) if zone.number_score.is_some() => Some(zone),
            _ => worst.number_score.and(Some(worst)),
        };
        match alone {
            Some(zone) => Self::of_zone(zone, zones.len() > 1),
            None => mean_score(zones).map(Self::of_classes),
        }
    }

    fn of_zone(zone: &ZoneView, has_others: bool) -> Option<Self> {
        let figures = match zone.number_score {
            Some(score) => Self {
                zone: None,
                main: Measure {
                    name: "error",
                    of_models: figure::error(score.mae),
                    of_constant: figure::error(score.constant_mae),
                },
                share: Measure {
                    name: "within 1",
                    of_models: format::percent(score.within_one),
                    of_constant: String::new(),
                },
                judged: score.judged,
                lacks_f1: false,
            },
            None => Self::of_classes(zone.score?),
        };
        Some(Self {
            zone: has_others.then(|| text::clip(&zone.name, LONGEST_NAME)),
            ..figures
        })
    }

    fn of_classes(score: Score) -> Self {
        Self {
            zone: None,
            main: Measure {
                name: "F1",
                of_models: figure::score(score.macro_f1),
                of_constant: figure::score(score.constant_f1),
            },
            share: Measure {
                name: "right",
                of_models: format::percent(score.accuracy),
                of_constant: format::percent(score.constant_accuracy),
            },
            judged: score.judged,
            lacks_f1: score.macro_f1.is_none(),
        }
    }
}

/// A node whose alert may be newer than the labels that scored it.
fn doubted_node(shared: &Shared) -> Option<String> {
    let mut alerts = shared.snapshot.health.iter();
    let alert = alerts.find(|alert| alert.kind.puts_model_in_doubt())?;
    Some(text::clip(&alert.node, LONGEST_NAME))
}

/// Of the zones that have an F1, or else of all that have a score.
fn mean_score(zones: &[&ZoneView]) -> Option<Score> {
    let mut scores = Vec::from_iter(zones.iter().filter_map(|zone| zone.score));
    if scores.iter().any(|score| score.macro_f1.is_some()) {
        scores.retain(|score| score.macro_f1.is_some());
    }
    let mean = |figure: fn(&Score) -> Option<f64>| {
        Some(scores.iter().map(figure).sum::<Option<f64>>()? / scores.len() as f64)
    };
    Some(Score {
        judged: scores.iter().map(|score| score.judged).max()?,
        accuracy: mean(|score| Some(score.accuracy))?,
        macro_f1: mean(|score| score.macro_f1),
        constant_accuracy: mean(|score| Some(score.constant_accuracy))?,
        constant_f1: mean(|score| score.constant_f1),
    })
}
