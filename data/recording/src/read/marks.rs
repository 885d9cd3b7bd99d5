//! Columns of labels, and the zones that they describe.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use tacit_protocol::GAP_PERIODS;

use super::part::Part;
use super::sheet::Cells;
use crate::align::LONE_PERIOD;
use crate::names::{key, words};
use crate::number::is_missing;
use crate::read::Millis;
use crate::recording::median_step;
use crate::time::LabTime;
use crate::{NodeLog, Origin, Span, ZoneLog};

pub(super) type Class = Option<Arc<str>>;

/// A column's cells, and the number of rows that each lasts.
pub(super) type Runs = Vec<(String, usize)>;

pub(super) fn runs(cells: &Cells, rows: &[u32]) -> Runs {
    let runs = rows.chunk_by(|&a, &b| cells.get(a as usize) == cells.get(b as usize));
    runs.map(|run| (cells.get(run[0] as usize).to_owned(), run.len()))
        .collect()
}

/// One label column on the rows of one part.
pub(super) struct Marks {
    pub name: String,
    /// A class, and the number of rows that it lasts.
    pub runs: Vec<(Class, usize)>,
    /// Each lasts until the next, however long that is.
    pub held: bool,
}

impl Marks {
    pub fn new(name: &str, runs: &Runs) -> Self {
        let mut known = HashMap::new();
        let runs = runs.iter().map(|(cell, rows)| {
            (
                Class::clone(
                    known
                        .entry(cell)
                        .or_insert_with(|| class(cell).map(Arc::from)),
                ),
                *rows,
            )
        });
        Self {
            name: name.to_owned(),
            runs: runs.collect(),
            held: false,
        }
    }

    /// Each row's class.
    pub fn classes(&self) -> impl Iterator<Item = &Class> {
        self.runs
            .iter()
            .flat_map(|(class, rows)| std::iter::repeat_n(class, *rows))
    }
}

/// A label in its one spelling: `Occupied.` is `occupied`, and `1.0` is `1`.
pub(super) fn class(cell: &str) -> Option<String> {
    let lower = cell.trim_end_matches('.').to_lowercase();
    // `none` is a fair name for a class.
    if is_missing(&lower) && lower != "none" && lower != "error" {
        return None;
    }
    let number = lower
        .replace(',', ".")
        .parse::<f64>()
        .ok()
        .filter(|number| number.abs() < 1e15);
    Some(number.map_or_else(
        || lower.split_whitespace().collect::<Vec<_>>().join(" "),
        |number| (number + 0.0).to_string(),
    ))
}

/// One node's rows of one label column, in order and with one at each time.
struct Track<'a> {
    node: Option<&'a str>,
    times: Cow<'a, [Millis]>,
    runs: Vec<(&'a Class, usize)>,
}

/// A label column in the parts that have it.
struct Column<'a> {
    name: &'a str,
    held: bool,
    sources: Vec<(&'a Part, &'a Marks)>,
}

/// One zone for each label column, or for each node where the nodes of one column disagree.
pub(super) fn zones(parts: &[Part], end: Millis) -> Vec<ZoneLog> {
    let (mut columns, mut places) = (Vec::<Column>::new(), HashMap::new());
    for (part, marks) in parts
        .iter()
        .flat_map(|part| part.labels.iter().map(move |marks| (part, marks)))
    {
        let at = *places.entry(key(&marks.name)).or_insert(columns.len());
        if at == columns.len() {
            columns.push(Column {
                name: &marks.name,
                held: marks.held,
                sources: Vec::new(),
            });
        }
        columns[at].sources.push((part, marks));
    }
    let several = columns.len() > 1;
    let mut zones = Vec::new();
    for Column {
        name,
        held,
        sources,
    } in columns
    {
        let tracks = tracks(&sources);
        let period = tracks
            .iter()
            .filter_map(|track| median_step(&track.times))
            .max()
            .unwrap_or(LONE_PERIOD.0);
        let lasting = if held {
            Lasting::HeldUntil(end)
        } else {
            Lasting::Sampled(period)
        };
        let mut own: Vec<_> = tracks
            .iter()
            .map(|it| spans(&it.times, it.runs.iter().copied(), lasting))
            .collect();
        if let Some(spans) = if tracks.len() == 1 {
            own.pop()
        } else {
            agreed(&tracks, &own)
        } {
            zones.push(ZoneLog {
                name: name.to_owned(),
                spans,
            });
        } else {
            let named = |node: &str| {
                if several {
                    format!("{node}_{name}")
                } else {
                    node.to_owned()
                }
            };
            let names = tracks
                .iter()
                .map(|track| track.node.map_or(name.to_owned(), named));
            zones.extend(names.zip(own).map(|(name, spans)| ZoneLog { name, spans }));
        }
    }
    zones
}

fn tracks<'a>(sources: &[(&'a Part, &'a Marks)]) -> Vec<Track<'a>> {
    let (mut by_node, mut places) = (Vec::<Vec<_>>::new(), HashMap::new());
    for &(part, marks) in sources {
        let at = *places
            .entry(part.node.as_deref().map(key))
            .or_insert(by_node.len());
        by_node.resize_with(by_node.len().max(at + 1), Vec::new);
        by_node[at].push((part, marks));
    }
    let track = |sources: Vec<(&'a Part, &'a Marks)>| {
        let (first, marks) = sources[0];
        let node = first.node.as_deref();
        if sources.len() == 1 && first.times.is_sorted_by(|a, b| a < b) {
            let runs = marks
                .runs
                .iter()
                .map(|(class, rows)| (class, *rows))
                .collect();
            return Track {
                node,
                times: Cow::Borrowed(&first.times),
                runs,
            };
        }
        let mut rows: Vec<_> = sources
            .iter()
            .flat_map(|(part, marks)| part.times.iter().copied().zip(marks.classes()))
            .collect();
        rows.sort_by_key(|&(time, class)| (time, class.is_none()));
        rows.dedup_by_key(|&mut (time, _)| time);
        let runs = rows
            .chunk_by(|a, b| a.1 == b.1)
            .map(|run| (run[0].1, run.len()))
            .collect();
        Track {
            node,
            times: rows.iter().map(|&(time, _)| time).collect(),
            runs,
        }
    };
    by_node.into_iter().map(track).collect()
}

/// The spans of all tracks as one, if they tell the same story: no two differ at one time, and taken together
/// they change hardly more than each alone. The latest row of any node gives the label.
fn agreed(tracks: &[Track], own: &[Vec<Span>]) -> Option<Vec<Span>> {
    let most = own
        .iter()
        .map(|spans| spans.chunk_by(|a, b| a.class == b.class).count())
        .max()?;
    let first_row = |from: Millis, wanted: &dyn Fn(&Span) -> bool| {
        let rows = tracks
            .iter()
            .zip(own)
            .filter_map(|(Track { times, .. }, spans)| {
                let later = &spans[spans.partition_point(|span| span.end.0 <= from)..];
                later.iter().filter(|span| wanted(span)).find_map(|span| {
                    let row = || {
                        times
                            .get(times.partition_point(|&time| time < from))
                            .copied()
                    };
                    let time = if span.start.0 >= from {
                        span.start.0
                    } else {
                        row()?
                    };
                    (time < span.end.0).then_some((time, &span.class))
                })
            });
        rows.min_by_key(|&(time, _)| time)
    };
    let (mut changes, mut next) = (Vec::new(), first_row(Millis::MIN, &|_| true));
    while let Some((time, class)) = next {
        changes.push((LabTime(time), class));
        next = first_row(time, &|span| span.class != *class);
        if next.is_some_and(|(next, _)| next == time) || changes.len() * 2 > most * 3 {
            return None;
        }
    }
    let mut covered: Vec<_> = own
        .iter()
        .flatten()
        .map(|span| span.start..span.end)
        .collect();
    covered.sort_unstable_by_key(|range| range.start);
    covered.dedup_by(|later, range| {
        let meets = later.start <= range.end;
        range.end = if meets {
            range.end.max(later.end)
        } else {
            range.end
        };
        meets
    });
    let mut spans = Vec::new();
    for range in covered {
        let first = changes
            .partition_point(|&(time, _)| time <= range.start)
            .saturating_sub(1);
        for (at, &(time, class)) in (first..)
            .zip(&changes[first..])
            .take_while(|(_, it)| it.0 < range.end)
        {
            let end = changes
                .get(at + 1)
                .map_or(range.end, |&(next, _)| next.min(range.end));
            spans.push(Span {
                start: time.max(range.start),
                end,
                class: class.clone(),
                origin: Origin::Recording,
            });
        }
    }
    Some(spans)
}

/// A label lasts until the next row, with these exceptions.
#[derive(Clone, Copy)]
enum Lasting {
    /// Before a gap, and at the end, it lasts this period.
    Sampled(Millis),
    /// The last one lasts until this time.
    HeldUntil(Millis),
}

/// `runs` give each class and the number of `times` that it lasts.
fn spans<'a>(
    mut times: &[Millis],
    runs: impl Iterator<Item = (&'a Class, usize)>,
    lasting: Lasting,
) -> Vec<Span> {
    let longest = match lasting {
        Lasting::Sampled(period) => period * Millis::from(GAP_PERIODS),
        Lasting::HeldUntil(_) => Millis::MAX,
    };
    let mut spans: Vec<Span> = Vec::new();
    for (class, rows) in runs {
        for stretch in times[..rows].chunk_by(|a, b| b - a <= longest) {
            let (start, last) = (stretch[0], stretch[stretch.len() - 1]);
            times = &times[stretch.len()..];
            let Some(class) = class else { continue };
            let end = times
                .first()
                .copied()
                .filter(|next| next - last <= longest)
                .unwrap_or(match lasting {
                    Lasting::Sampled(period) => last + period,
                    Lasting::HeldUntil(end) => end,
                });
            match spans
                .last_mut()
                .filter(|last| last.end == LabTime(start) && last.class == *class)
            {
                Some(last) => last.end = LabTime(end),
                None => spans.push(Span {
                    start: LabTime(start),
                    end: LabTime(end),
                    class: class.clone(),
                    origin: Origin::Recording,
                }),
            }
        }
    }
    spans
}

/// Puts each node in the only zone, or in the one that bears its name or its number.
pub(super) fn place(nodes: &mut [NodeLog], zones: &[ZoneLog]) {
    let number = |name: &str| {
        name.split(|it: char| !it.is_ascii_digit())
            .find_map(|digits| digits.parse::<u32>().ok())
    };
    let by_key: HashMap<_, _> = zones.iter().map(|zone| (key(&zone.name), zone)).collect();
    let described: Vec<_> = zones
        .iter()
        .map(|zone| (zone, words(&zone.name), number(&zone.name)))
        .collect();
    for node in nodes {
        let (name, own_number) = (words(&node.name), number(&node.name));
        let named = || {
            described.iter().find(|(_, words, _)| {
                !name.is_empty() && words.windows(name.len()).any(|it| it == name)
            })
        };
        let numbered = || {
            described
                .iter()
                .find(|(.., number)| own_number.is_some() && *number == own_number)
        };
        let only = zones.first().filter(|_| zones.len() == 1);
        let zone = only
            .or(by_key.get(&key(&node.name)).copied())
            .or_else(|| named().or_else(numbered).map(|it| it.0));
        node.zone = zone.map(|zone| zone.name.clone());
    }
}
