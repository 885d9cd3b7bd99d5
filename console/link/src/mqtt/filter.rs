//! Topic filters. rumqttc's own matching panics on a topic that starts with a letter outside ASCII.

use color_eyre::eyre::{Result, ensure};

/// Far below MQTT's limit, and above any in use.
const MAX_BYTES: usize = 1_024;

pub fn check(filter: &str) -> Result<()> {
    ensure!(
        rumqttc::valid_filter(filter)
            && filter.len() <= MAX_BYTES
            && !filter.contains(char::is_control),
        "`{filter}` is no MQTT topic. Write it as in tele/plug/SENSOR, with + for any one level and a last # for all below"
    );
    Ok(())
}

/// Whether `filter` takes in `other`, which is a topic or a filter.
pub fn covers(filter: &str, other: &str) -> bool {
    if other.starts_with('$') && !filter.starts_with('$') {
        return false;
    }
    let mut levels = other.split('/');
    for wanted in filter.split('/') {
        match (wanted, levels.next()) {
            ("#", _) => return true,
            ("+", Some(level)) if level != "#" => {}
            (wanted, level) if level == Some(wanted) => {}
            _ => return false,
        }
    }
    levels.next().is_none()
}

/// Leaves out the filters that others take in, since a broker may deliver a message once for each.
pub fn widest(filters: &[String]) -> Vec<String> {
    let mut kept: Vec<String> = Vec::new();
    for filter in filters {
        if !kept.iter().any(|other| covers(other, filter)) {
            kept.retain(|other| !covers(filter, other));
            kept.push(filter.clone());
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards_follow_the_standard() {
        for (filter, topic) in [
            ("a/#", "a"),
            ("a/+/c", "a//c"),
            ("#", "Küche/x"),
            ("+/b", "é/b"),
        ] {
            assert!(covers(filter, topic), "{filter} {topic}");
        }
        for (filter, topic) in [
            ("a/+", "a"),
            ("a/+", "a/b/c"),
            ("#", "$SYS/x"),
            ("a/+", "a/#"),
            ("a/b", "a/+"),
        ] {
            assert!(!covers(filter, topic), "{filter} {topic}");
        }
        assert_eq!(
            widest(&["a/b", "c", "a/#", "a/+", "c"].map(String::from)),
            ["c", "a/#"]
        );
    }
}
