use std::path::Path;

use color_eyre::eyre::Result;
use tacit_lab::{Lab, Zone};
use tacit_learn::fusion::Rule;

use super::{output, status};
use crate::collector::{Request, Session};

/// List, add, change or remove zones
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit zone set meeting --classes 0,1,2,3
  tacit zone set door --classes closed,open --rule any")]
pub struct Args {
    #[command(subcommand)]
    action: Option<Action>,
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the zones. This is the default
    List,
    /// Add a zone, or change one
    Set {
        name: String,
        /// Two to eight. The first means that nobody is there
        #[arg(long, value_delimiter = ',', value_name = "NAMES")]
        classes: Option<Vec<String>>,
        /// How several nodes decide: any, all or majority
        #[arg(long)]
        rule: Option<Rule>,
    },
    /// Remove a zone. Its labels stay in the lab's files
    Remove { name: String },
}

pub fn run(args: Args, lab: &Path) -> Result<()> {
    let mut session = Session::open(lab)?;
    let request = match args.action.unwrap_or(Action::List) {
        Action::List if args.json => return output::json(&session.snapshot()?.zones),
        Action::List => {
            return session
                .snapshot()
                .map(|snapshot| status::print_zones(&snapshot));
        }
        Action::Set {
            name,
            classes,
            rule,
        } => {
            let zone = Lab::open(lab)?
                .config
                .zone(&name)
                .cloned()
                .unwrap_or_else(|_| Zone::new(&name));
            let classes = classes.map(|classes| {
                classes
                    .iter()
                    .map(|class| class.trim().to_owned())
                    .collect()
            });
            Request::SetZone(Zone {
                classes: classes.unwrap_or(zone.classes),
                rule: rule.unwrap_or(zone.rule),
                ..zone
            })
        }
        Action::Remove { name } => Request::RemoveZone(name),
    };
    output::done(&session.request(request)?, args.json)
}
