//! Who gives a label or a note.

use std::process::Command;

use tacit_lab::names;

/// For people who share a login.
const VARIABLE: &str = "TACIT_BY";

/// Where there is no person to name.
pub const IMPORT: &str = "import";
pub const BUTTON: &str = "button";
pub const STAND_IN: &str = "stand-in";

#[derive(Clone, Default, clap::Args)]
pub struct Giver {
    /// Who gives it [default: $TACIT_BY, or else your login]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
}

impl Giver {
    /// Empty if the system knows no name for its user.
    pub fn name(&self) -> String {
        let variables = [VARIABLE, "USER", "LOGNAME", "USERNAME"].into_iter();
        let set = variables.filter_map(|variable| std::env::var(variable).ok());
        let mut known = self.by.clone().into_iter().chain(set);
        let name = known.find(|name| !name.trim().is_empty()).or_else(login);
        let name = names::one_line(&name.unwrap_or_default());
        name.chars().take(names::MAX_NAME).collect()
    }
}

/// Whoever runs this process.
pub fn user() -> String {
    Giver::default().name()
}

/// Containers and services may set no variable.
fn login() -> Option<String> {
    let output = Command::new("id").arg("-un").output().ok()?;
    String::from_utf8(output.stdout).ok()
}
