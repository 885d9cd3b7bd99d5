//! What people call the columns and fields that are no readings.
//!
//! Each list holds [keys](crate::names::key).

use crate::names::{is_one_of, key, words};

/// These say which node a row or a message is from.
pub(crate) const NODE_IDS: &str = "node nodeid nodename device deviceid devicename devid deveui \
    sensorid mote moteid board boardid station stationid id address addr mac macaddress unitid room \
    roomid feedid serialnumber sender senderid clientid chipid";
/// Of those, these may also number the messages.
pub(crate) const DOUBTFUL_NODE_IDS: &str = "id room";
/// As numbers these would be readings, so alone they name a node only as text.
pub(crate) const NODE_NAMES: &str =
    "sensor sensorname name friendlyname host hostname location place site source topic zone";

/// Where there is one reading on each row, these hold it.
pub(crate) const VALUES: &str = "value state reading val payload measurement wert";
/// These say what it is of, in order of preference.
pub(crate) const SERIES: &str = "entityid statisticid field variable metric parameter quantity";
/// These too, if there is no other number.
pub(crate) const MAYBE_SERIES: &str =
    "channel sensortype type kind measurement measure key feed topic sensor sensorname name tag";
pub(crate) const UNITS: &str = "unit units uom unitofmeasurement";

const LABELS: &str = "label labels class target truth groundtruth activity";

/// The key of a dotted path's last part, by which its role is known.
pub(crate) fn last_key(path: &str) -> String {
    key(path.rsplit_once('.').map_or(path, |(_, last)| last))
}

pub(crate) fn names_label(name: &str) -> bool {
    is_one_of(&key(name), LABELS) || says_label(name)
}

pub(crate) fn says_label(name: &str) -> bool {
    let is_label = |word: &String| word.trim_end_matches(char::is_numeric) == "label";
    words(name).iter().any(is_label)
}
