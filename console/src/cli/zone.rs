//! `tacit zone`

use std::path::Path;

use color_eyre::eyre::{Result, ensure};
use tacit_lab::{Lab, Scale, Zone};
use tacit_learn::fusion::Rule;
use tacit_learn::score::NumberScore;
use tacit_recording::LabelNumber;
use tacit_sink::ZoneView;
use tacit_study::text;

use super::options::values::trimmed;
use super::output::table::{Table, left, or_dash, right};
use super::output::{self, Format};
use crate::collector::{Request, Session};

const DOUBT: &str = "is that label still right? Give it again to confirm it";

/// List, add, change or remove zones
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit zone set meeting --classes 0,1,2,3
  tacit zone set studio --empty dark
  tacit zone set hall --count
  tacit zone set oven --number --step 0.5 --unit °C
  tacit zone set door --classes closed,open --rule any")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,

    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the zones. This is the default
    List,
    /// Add a zone, or change one
    Set(ZoneEdit),
    /// Remove a zone. Its labels stay in the lab's files
    Remove { name: String },
}

#[derive(clap::Args)]
struct ZoneEdit {
    name: String,

    /// Two to eight. The first means that nobody is there
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    classes: Option<Vec<String>>,

    /// The class which means that nobody is there, where its name does not show that
    #[arg(long, value_name = "CLASS", conflicts_with_all = ["count", "number"])]
    empty: Option<String>,

    /// Its truth is a head count, of any size
    #[arg(long, conflicts_with_all = ["classes", "number"])]
    count: bool,

    /// Its truth is any number, such as a temperature, and is no part of the room's count
    #[arg(long, conflicts_with = "classes")]
    number: bool,

    /// What + adds to its number, and - takes away [default: 1]
    #[arg(long, conflicts_with = "classes", allow_negative_numbers = true)]
    step: Option<LabelNumber>,

    /// The unit of its number, as in °C
    #[arg(long, conflicts_with = "classes")]
    unit: Option<String>,

    /// How several nodes decide: any, all or majority. Of numbers, the highest, lowest or median
    #[arg(long)]
    rule: Option<Rule>,
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    let mut session = Session::open(folder)?;
    let request = match args.action.unwrap_or(Action::List) {
        Action::List => return list(&session.snapshot()?.zones, args.format),
        Action::Set(edit) => Request::SetZone(edit.edited_zone(&Lab::open(folder)?)?),
        Action::Remove { name } => Request::RemoveZone(name),
    };
    args.format.print_done(&session.request(request)?)
}

impl ZoneEdit {
    /// What is not given stays as the lab has it.
    fn edited_zone(self, lab: &Lab) -> Result<Zone> {
        let mut zone = match lab.config.zone(&self.name) {
            Ok(existing) => existing.clone(),
            Err(_) => Zone::new(&self.name),
        };
        if let Some(classes) = self.classes {
            zone.set_classes(trimmed(classes));
        }
        if let Some(class) = self.empty {
            zone.set_empty(class.trim())?;
        }
        if self.count || self.number {
            zone.set_scale(Scale {
                count: self.count,
                ..zone.number.clone().unwrap_or_default()
            });
        }
        if let Some(scale) = &mut zone.number {
            scale.step = self.step.unwrap_or(scale.step);
            if let Some(unit) = self.unit {
                scale.unit = unit;
            }
        } else {
            ensure!(
                self.step.is_none() && self.unit.is_none(),
                "--step and --unit are for a zone of numbers. Add --count or --number"
            );
        }
        if let Some(rule) = self.rule {
            zone.rule = rule;
        }
        Ok(zone)
    }
}

fn list(zones: &[ZoneView], format: Format) -> Result<()> {
    if format.json {
        return output::print_json(&zones);
    }
    print_table(zones);
    Ok(())
}

/// Zones of classes, and then those of numbers, which have other scores.
pub fn print_table(zones: &[ZoneView]) {
    let (of_numbers, of_classes): (Vec<_>, Vec<_>) =
        zones.iter().partition(|zone| zone.number.is_some());
    if !of_classes.is_empty() || of_numbers.is_empty() {
        print_zones(&of_classes, &CLASS_HEADINGS);
    }
    if !of_numbers.is_empty() {
        if !of_classes.is_empty() {
            print_line!();
        }
        print_zones(&of_numbers, &NUMBER_HEADINGS);
    }
}

/// Those that differ between zones of classes and zones of numbers.
struct Headings {
    labels: &'static str,
    scores: [&'static str; 2],
}

const CLASS_HEADINGS: Headings = Headings {
    labels: "classes",
    scores: ["accuracy", "F1"],
};

const NUMBER_HEADINGS: Headings = Headings {
    labels: "holds",
    scores: ["mean error", "within 1"],
};

fn print_zones(zones: &[&ZoneView], headings: &Headings) {
    let mut columns = vec![
        left("zone"),
        left(headings.labels),
        right("nodes"),
        left("truth"),
        left("belief"),
    ];
    columns.extend(headings.scores.map(right));
    columns.push(left(""));

    let mut table = Table::new(columns);
    for zone in zones {
        let mut row = vec![
            zone.name.clone(),
            zone.describe_labels(","),
            zone.nodes.to_string(),
            or_dash(zone.truth.as_ref()),
            or_dash(zone.belief.as_ref()),
        ];
        row.extend(score_cells(zone).unwrap_or_else(|| ["-", "-"].map(String::from)));
        row.push(remarks(zone));
        table.add_row(row);
    }
    table.print();
}

fn score_cells(zone: &ZoneView) -> Option<[String; 2]> {
    if zone.number.is_some() {
        let score = zone.number_score?;
        Some([text::error(score.mae), text::share(score.within_one)])
    } else {
        let score = zone.score?;
        Some([Some(score.accuracy), score.macro_f1].map(text::score))
    }
}

fn remarks(zone: &ZoneView) -> String {
    let mut remarks = Vec::new();
    if let Some(title) = &zone.model_title {
        remarks.push(format!("by {title}"));
    }
    if zone.degraded.is_some() {
        remarks.push("degraded".to_owned());
    }
    if let Some(score) = zone.number_score.filter(NumberScore::loses_to_constant) {
        remarks.push(format!("{} does better", text::constant(&score)));
    }
    if zone.is_doubtful {
        remarks.push(DOUBT.to_owned());
    }
    if zone.is_empty_in_doubt() {
        let name = &zone.name;
        remarks.push(format!(
            "which is empty? `tacit zone set {name} --empty CLASS`"
        ));
    }
    remarks.join("; ")
}
