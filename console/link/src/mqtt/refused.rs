//! Why a device's envelope is not taken, in words.

use tacit_net::cipher::VERSION;
use tacit_net::envelope::Refusal;
use tacit_net::identity::Id;

use crate::LinkEvent;

#[derive(Debug, thiserror::Error)]
pub enum Refused {
    #[error("a message in the name of {0} that is not sealed with its key")]
    Forged(Id),
    #[error("a replay of a message from {0}")]
    Replayed(Id),
    #[error("a malformed message from {0}")]
    Malformed(Id),
    #[error("a message from {0}, which is revoked")]
    Revoked(Id),
    #[error(
        "the device {0} runs an older Tacit, and is not heard. Update an ESP32 with `tacit flash`, \
         or install this Tacit on a bridge. Its key, settings, model and backlog stay"
    )]
    Older(Id),
    #[error("the device {0} runs a newer Tacit, and is not heard. Install that one here")]
    Newer(Id),
}

impl Refused {
    pub fn new(refusal: Refusal, id: Id) -> Self {
        match refusal {
            Refusal::Forged => Self::Forged(id),
            Refusal::Replayed => Self::Replayed(id),
            Refusal::Malformed => Self::Malformed(id),
            Refusal::Version(version) if version < VERSION => Self::Older(id),
            Refusal::Version(_) => Self::Newer(id),
        }
    }
}

impl From<Refused> for LinkEvent {
    fn from(refused: Refused) -> Self {
        Self::Refused(refused.to_string())
    }
}
