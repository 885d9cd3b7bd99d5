//! Topic filters. rumqttc's own matching panics on a topic that starts with a letter outside ASCII.

/// Far below MQTT's limit, and above any in use.
const MAX_BYTES: usize = 1_024;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "`{0}` is no MQTT topic. Write it as in tele/plug/SENSOR, with + for any one level and a last \
     # for all below"
)]
pub struct InvalidFilter(pub String);

pub fn check(filter: &str) -> Result<(), InvalidFilter> {
    let is_valid = rumqttc::valid_filter(filter)
        && filter.len() <= MAX_BYTES
        && !filter.contains(char::is_control);
    if !is_valid {
        return Err(InvalidFilter(filter.to_owned()));
    }
    Ok(())
}

/// Whether `filter` matches all that `other` does, which is a topic or a filter.
pub fn covers(filter: &str, other: &str) -> bool {
    // No wildcard reaches a broker's own topics.
    if other.starts_with('$') && !filter.starts_with('$') {
        return false;
    }
    let mut levels = other.split('/');
    for wanted in filter.split('/') {
        let is_match = match (wanted, levels.next()) {
            ("#", _) => return true,
            (_, None) => false,
            ("+", Some(level)) => level != "#",
            (_, Some(level)) => level == wanted,
        };
        if !is_match {
            return false;
        }
    }
    levels.next().is_none()
}

/// What follows `root` in `topic`, which is empty for `root` itself.
pub(super) fn subtopic<'a>(root: &str, topic: &'a str) -> Option<&'a str> {
    match topic.strip_prefix(root)? {
        "" => Some(""),
        rest => rest.strip_prefix('/'),
    }
}

/// Leaves out the filters that others cover, since a broker may deliver a message once for each.
pub(super) fn widest(filters: &[String]) -> Vec<String> {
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
        assert!(covers("a/#", "a"));
        assert!(covers("a/+/c", "a//c"));
        assert!(covers("#", "Küche/x"));
        assert!(covers("+/b", "é/b"));

        assert!(!covers("a/+", "a"));
        assert!(!covers("a/+", "a/b/c"));
        assert!(!covers("#", "$SYS/x"));
        assert!(!covers("a/+", "a/#"));
        assert!(!covers("a/b", "a/+"));
    }

    #[test]
    fn no_filter_is_kept_that_another_covers() {
        let filters = ["a/b", "c", "a/#", "a/+", "c"].map(String::from);
        assert_eq!(widest(&filters), ["c", "a/#"]);
    }
}
