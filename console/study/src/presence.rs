//! Asking whether anyone is there, of a recording that says how many are.

use tacit_recording::{Recording, class_count, count_given_empty};

use crate::Error;

/// `None` for a class that is no count. `empty` is the one that was said to mean nobody.
pub fn presence_of(class: &str, empty: Option<&str>) -> Option<&'static str> {
    count_given_empty(class, empty).map(|count| if count == 0 { "empty" } else { "occupied" })
}

/// Turns every zone's head count into `empty` or `occupied`.
pub fn to_presence(recording: &mut Recording) -> Result<(), Error> {
    for zone in &mut recording.zones {
        // Beside a class whose words say that nobody is there, every other means somebody.
        let mut classes = zone.spans.iter().map(|span| &span.class);
        let names_nobody =
            !zone.holds_numbers && classes.any(|class| class_count(class) == Some(0));
        let stated = zone.empty.take();
        zone.holds_numbers = false;
        for span in &mut zone.spans {
            let presence = presence_of(&span.class, stated.as_deref());
            let Some(presence) = presence.or(names_nobody.then_some("occupied")) else {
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
