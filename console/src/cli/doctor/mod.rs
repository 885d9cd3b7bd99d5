//! `tacit doctor`

mod check;
mod files;
mod lab;
mod machine;

use std::path::Path;

use color_eyre::eyre::{Result, ensure};
use tacit_lab::names::counted;

use self::check::{Check, Verdict};
use super::output::table::{Table, left};
use super::output::{self, Format};

/// Check the lab, ports, permissions, brokers and toolchains
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    format: Format,
}

pub fn run(args: Args, folder: &Path) -> Result<()> {
    let mut checks = lab::check(folder);
    checks.extend(machine::check_ports());
    checks.extend(machine::check_tools());

    if args.format.json {
        output::print_json(&checks)?;
    } else {
        print_table(&checks);
    }

    let problems = checks
        .iter()
        .filter(|check| check.verdict == Verdict::Problem)
        .count();
    ensure!(problems == 0, "found {}", counted(problems, "problem"));
    Ok(())
}

fn print_table(checks: &[Check]) {
    let mut table = Table::new([left(""), left("what"), left("finding")]);
    for check in checks {
        table.add_row([
            tacit_lab::names::of_variant(check.verdict),
            check.subject.clone(),
            check.finding.clone(),
        ]);
    }
    table.print();
}
