//! Asking whether anyone is there, of a recording that says how many are.

use std::sync::Arc;

use tacit_recording::{Recording, class_count};

use crate::Error;

/// Turns every zone's head count into `empty` or `occupied`.
pub fn to_presence(recording: &mut Recording) -> Result<(), Error> {
    let empty = Arc::<str>::from("empty");
    let occupied = Arc::<str>::from("occupied");
    for zone in &mut recording.zones {
        for span in &mut zone.spans {
            span.class = match class_count(&span.class) {
                Some(0) => empty.clone(),
                Some(_) => occupied.clone(),
                None => {
                    return Err(Error::NotACount {
                        zone: zone.name.clone(),
                        class: span.class.to_string(),
                    });
                }
            };
        }
    }
    Ok(())
}
