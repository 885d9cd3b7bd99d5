//! The kinds of [`Dialog`](super::command::Dialog). [`prompts`](super::prompts) fills them with
//! questions.

mod answers;
mod field;
mod form;
mod help;
mod menu;
mod number_pad;
mod page;
mod picker;
mod popup;
mod questions;
mod retraining;
mod runs;
mod scroll;

pub use answers::Answers;
pub use field::Field;
pub use form::{Form, Submission};
pub use help::Help;
pub use menu::Menu;
pub use number_pad::{NumberPad, OtherChoice};
pub use page::Page;
pub use picker::Picker;
pub use questions::Questions;
pub use retraining::Retraining;
pub use runs::Runs;
