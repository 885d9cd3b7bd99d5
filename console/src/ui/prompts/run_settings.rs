//! Changing the settings of Train or Study.

use color_eyre::eyre::{Result, WrapErr};
use itertools::Itertools;
use tacit_lab::names;
use tacit_learn::Kind;
use tacit_study::Profile;

use crate::ui::action::Action;
use crate::ui::command::Command;
use crate::ui::dialogs::{Answers, Field, Form, Submission};
use crate::ui::jobs::Job;
use crate::ui::shared::Shared;
use crate::workflow::settings::{RunSettings, parse_delay};
use crate::workflow::span::SpanArgs;

const NAMES: [&str; 6] = ["models", "channels", "from", "to", "max delay", "profile"];

/// Once the lab is known to have what they name, the form gives them to `start`.
pub fn open(
    title: &str,
    settings: &RunSettings,
    start: fn(Box<RunSettings>) -> Action,
    shared: &Shared,
) -> Command {
    let fields = NAMES.into_iter().zip(texts(settings)).zip(helps(shared));
    let fields = fields.map(|((name, text), help)| Field::text(name, text).help(help));
    let form = Form::new(title, fields.collect(), move |answers, _| {
        let settings = Box::new(read(answers)?);
        let check = Box::new(Job::CheckSettings(settings.clone()));
        Ok(Submission::RunThen(check, start(settings)))
    });
    Command::open(
        form.about("Enter starts a run with these. An empty one takes its default.".to_owned()),
    )
}

/// Those that are set, as in `models lda, svm; from 2026-03-14`.
pub fn summary(settings: &RunSettings) -> String {
    let named = NAMES.into_iter().zip(texts(settings));
    let set = named.filter(|(_, text)| !text.is_empty());
    names::printable(&set.map(|(name, text)| format!("{name} {text}")).join("; "))
}

fn texts(settings: &RunSettings) -> [String; 6] {
    let delay = settings.max_delay.map(|delay| delay.to_string());
    [
        settings.models.iter().join(", "),
        settings.channels.join(", "),
        settings.span.from.clone().unwrap_or_default(),
        settings.span.to.clone().unwrap_or_default(),
        delay.unwrap_or_default(),
        settings.profile.clone().unwrap_or_default(),
    ]
}

fn helps(shared: &Shared) -> [String; 6] {
    let nodes = shared.snapshot.nodes.iter();
    let channels = nodes.flat_map(|node| &node.entry.channels);
    let channels = names::listed(channels.map(|channel| channel.name.as_str()).unique());
    [
        format!(
            "Empty for all. Of {}, and for a number {}.",
            Kind::all().join(", "),
            Kind::FOR_NUMBERS.iter().join(", ")
        ),
        format!("Empty for all. NODE.CHANNEL is one node's. The lab has {channels}."),
        "Use only the time from this on, as 2026-03-14 or 2026-03-14 14:30.".to_owned(),
        "Use only the time before this. A date alone means the start of that day.".to_owned(),
        "The most delay that settling may add, as in 5min. Empty for 10min, or three samples."
            .to_owned(),
        format!(
            "What a node draws: {} or a TOML file. Empty for the first.",
            Profile::names().join(", ")
        ),
    ]
}

fn read(answers: Answers) -> Result<RunSettings> {
    // The help of the commands shows a time in quotes.
    let given = |name| Some(answers.text(name).trim_matches('"')).filter(|text| !text.is_empty());
    let models = answers.text("models").split([',', ' ']);
    let models = models.filter(|name| !name.is_empty()).map(|name| {
        name.parse::<Kind>()
            .wrap_err_with(|| format!("there is no model `{name}`"))
    });
    let delay = given("max delay").map(parse_delay).transpose();
    Ok(RunSettings {
        models: models.try_collect()?,
        channels: answers.list("channels"),
        span: SpanArgs {
            from: given("from").map(str::to_owned),
            to: given("to").map(str::to_owned),
        },
        max_delay: delay.wrap_err("max delay")?,
        profile: given("profile").map(str::to_owned),
    })
}
