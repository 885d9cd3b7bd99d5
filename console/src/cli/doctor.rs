use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use color_eyre::eyre::{Result, WrapErr, ensure};
use serde::Serialize;
use tacit_lab::Lab;
use tacit_lab::links::LinkConfig;
use tacit_lab::names::counted;
use tacit_link::mqtt::Survey;
use tacit_link::{Events, IfDown, ports};

use super::{broker, output};
use crate::collector::Client;

/// Check the lab, ports, permissions, brokers and toolchains
#[derive(clap::Args)]
pub struct Args {
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Verdict {
    Ok,
    /// Missing, and needed only for some jobs.
    Note,
    Problem,
}

#[derive(Serialize)]
struct Check {
    subject: String,
    verdict: Verdict,
    finding: String,
}

/// A program, an argument that makes it do nothing, what needs it, and how to get it.
const TOOLS: [(&str, &str, &str, &str); 5] = [
    ("avrdude", "-?", "flashing an ATmega", "apt install avrdude"),
    (
        "espflash",
        "--version",
        "flashing an ESP32-C3",
        "cargo install espflash --locked",
    ),
    (
        "avr-gcc",
        "--version",
        "building the ATmega firmware",
        "apt install gcc-avr avr-libc",
    ),
    (
        "cargo",
        "--version",
        "building either firmware",
        "see rustup.rs",
    ),
    (
        "mosquitto",
        "-h",
        "a broker on this machine",
        "apt install mosquitto",
    ),
];

pub fn run(args: Args, folder: &Path) -> Result<()> {
    let checks: Vec<_> = [
        check_lab(folder),
        check_ports(),
        TOOLS.map(check_tool).into(),
    ]
    .into_iter()
    .flatten()
    .collect();
    if args.json {
        output::json(&checks)?;
    } else {
        let row = |check: &Check| {
            vec![
                tacit_lab::word(check.verdict),
                check.subject.clone(),
                check.finding.clone(),
            ]
        };
        output::table(&["", "what", "finding"], checks.iter().map(row));
    }
    let problems = checks
        .iter()
        .filter(|check| check.verdict == Verdict::Problem)
        .count();
    ensure!(problems == 0, "found {}", counted(problems, "problem"));
    Ok(())
}

impl Check {
    fn of(subject: impl Into<String>, outcome: Result<impl Into<String>>) -> Self {
        match outcome {
            Ok(finding) => Self {
                subject: subject.into(),
                verdict: Verdict::Ok,
                finding: finding.into(),
            },
            Err(error) => Self {
                subject: subject.into(),
                verdict: Verdict::Problem,
                finding: format!("{error:#}"),
            },
        }
    }

    fn note(subject: &str, finding: String) -> Self {
        Self {
            subject: subject.to_owned(),
            verdict: Verdict::Note,
            finding,
        }
    }
}

fn check_lab(folder: &Path) -> Vec<Check> {
    if !Lab::exists(folder) {
        return vec![Check::note(
            "lab",
            "none in this folder; `tacit init` makes one".to_owned(),
        )];
    }
    let lab = match Lab::open(folder) {
        Ok(lab) => lab,
        Err(error) => return vec![Check::of("lab", Err::<String, _>(error))],
    };
    let write = || -> Result<()> {
        let written =
            tempfile::tempfile_in(lab.folder()).and_then(|mut file| file.write_all(&[0; 4_096]));
        written
            .wrap_err("cannot write in the lab's folder. Check its permissions and the free space")
    };
    let mut checks = vec![
        Check::of(
            "lab",
            write().map(|()| format!("{} takes writes", lab.folder().display())),
        ),
        Check::of(
            "labels",
            lab.labels()
                .map(|labels| counted(labels.last_edit() as usize, "edit")),
        ),
        Check::of(
            "models",
            lab.models()
                .map(|models| format!("{} stored", models.len())),
        ),
    ];
    checks.extend(lab.roster.nodes.iter().filter_map(|node| {
        let unreadable = lab.sample_days(node).and_then(|days| {
            days.iter()
                .try_for_each(|&day| lab.samples_of_day(node, day).map(drop))
        });
        unreadable
            .err()
            .map(|error| Check::of(format!("samples of {}", node.name), Err::<String, _>(error)))
    }));
    match Client::attach(folder)
        .and_then(|client| client.map(|mut client| client.snapshot()).transpose())
    {
        // Its links are open already, so it is asked how they are.
        Ok(Some(now)) => {
            checks.push(Check::of(
                "collector",
                Ok(format!("process {}", now.process.unwrap_or_default())),
            ));
            checks.extend(
                now.links
                    .iter()
                    .filter(|link| link.is_up)
                    .map(|link| Check::of(&link.name, Ok("up"))),
            );
            checks.extend(now.alerts.into_iter().map(|finding| Check {
                verdict: Verdict::Problem,
                ..Check::note("collector", finding)
            }));
        }
        Ok(None) => checks.extend(
            lab.config
                .links
                .iter()
                .map(|link| Check::of(link.name(), check_link(&lab, link))),
        ),
        Err(error) => checks.push(Check::of("collector", Err::<String, _>(error))),
    }
    checks
}

fn check_link(lab: &Lab, link: &LinkConfig) -> Result<&'static str> {
    match link {
        LinkConfig::Mqtt(config) => broker::log_in(config, Some(lab))
            .and_then(|broker| Survey::start(broker, "tacit/doctor", IfDown::Fail))
            .map(|_| "connects"),
        serial => tacit_link::start(serial, lab, Events::new(drop), IfDown::Fail).map(|_| "opens"),
    }
}

fn check_ports() -> Vec<Check> {
    let usb: Vec<_> = ports::list()
        .into_iter()
        .filter(|port| port.usb.is_some())
        .collect();
    if usb.is_empty() {
        return vec![Check::note(
            "ports",
            "no USB serial port; a charging cable carries no data".to_owned(),
        )];
    }
    let check = |port: &ports::Port| {
        let product = port.product.as_deref().unwrap_or("a USB serial port");
        Check::of(
            &port.path,
            ports::check_permission(&port.path).map(|()| product),
        )
    };
    usb.iter().map(check).collect()
}

fn check_tool((program, argument, job, remedy): (&str, &str, &str, &str)) -> Check {
    // Debian keeps servers off an ordinary user's path.
    let places = [program.to_owned(), format!("/usr/sbin/{program}")];
    let runs = |place: &String| {
        Command::new(place)
            .arg(argument)
            .stdin(Stdio::null())
            .output()
            .is_ok()
    };
    if places.iter().any(runs) {
        Check::of(program, Ok(format!("for {job}")))
    } else {
        Check::note(program, format!("missing; only {job} needs it ({remedy})"))
    }
}
