//! The settings of a training or a study that the commands and the screen both offer.

use color_eyre::eyre::Result;
use tacit_lab::Lab;
use tacit_learn::Kind;
use tacit_recording::time::Length;
use tacit_study::Profile;

use super::Experiment;
use super::source::Selection;
use super::span::SpanArgs;

#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
pub struct RunSettings {
    /// Empty means all. Each command has its own option for them.
    #[arg(skip)]
    pub models: Vec<Kind>,

    /// Empty means all. They are the source's `--features`.
    #[arg(skip)]
    pub channels: Vec<String>,

    #[command(flatten)]
    pub span: SpanArgs,

    /// The most delay that settling may add [default: 10min, or three samples]
    #[arg(long, value_name = "LENGTH", value_parser = parse_delay)]
    pub max_delay: Option<Length>,

    /// What a node draws: bare, pro-mini, uno, esp32, esp32-c3 or a TOML file [default: bare]
    #[arg(long, value_name = "NAME|FILE")]
    pub profile: Option<String>,
}

/// Unlike other lengths, a delay may be zero.
pub fn parse_delay(text: &str) -> Result<Length> {
    match text.trim().trim_end_matches(char::is_alphabetic) {
        "0" => Ok(Length::ZERO),
        _ => Ok(text.parse()?),
    }
}

impl RunSettings {
    /// An experiment on all of a lab's nodes.
    pub fn experiment_on(&self, lab: Lab) -> Result<Experiment> {
        let selection = Selection {
            features: self.channels.clone(),
            ..Selection::default()
        };
        self.experiment(|| Ok(Experiment::of_lab(lab, &selection)?.0))
    }

    /// An experiment on what `read` gives, which has only the chosen channels.
    pub fn experiment(&self, read: impl FnOnce() -> Result<Experiment>) -> Result<Experiment> {
        // A mistake in the profile shows before a long recording is read.
        let profile = match &self.profile {
            Some(name) => Profile::load(name)?,
            None => Profile::default(),
        };

        let mut experiment = read()?;
        if self.span.is_given() {
            let description = self.span.trim(&mut experiment.recording)?;
            experiment.sources.push(description);
        }
        let options = &mut experiment.options;
        options.models = self.models.clone();
        options.features = self.channels.clone();
        options.max_delay = self.max_delay;
        options.profile = profile;
        experiment.settings = self.clone();
        Ok(experiment)
    }
}
