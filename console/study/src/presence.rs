//! Asking whether anyone is there, of a recording that says how many are.

use tacit_recording::{Recording, class_count};

use crate::Error;

/// `None` for a class that is no count.
pub fn presence_of(class: &str) -> Option<&'static str> {
    class_count(class).map(|count| if count == 0 { "empty" } else { "occupied" })
}

/// Turns every zone's head count into `empty` or `occupied`.
pub fn to_presence(recording: &mut Recording) -> Result<(), Error> {
    for zone in &mut recording.zones {
        zone.holds_numbers = false;
        for span in &mut zone.spans {
            let Some(presence) = presence_of(&span.class) else {
                return Err(Error::NotACount {
                    zone: zone.name.clone(),
                    class: span.class.to_string(),
                });
            };
            span.class = presence.into();
        }
    }
    Ok(())
}
