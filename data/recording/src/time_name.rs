//! Whether a name means a time, and whose.

use crate::names::{is_one_of, key, starts_with_digit, words};
use crate::quantity::Quantity;

const TIME_WORDS: &str = "time timestamp timestamps date datetime ts tst epoch unix unixtime \
    millis micros uptime elapsed seconds secs ms \
    zeit uhrzeit datum zeitstempel messzeit \
    messzeitpunkt zeitpunkt heure horodatage fecha hora tijd tid ora 时间 時間 日時";
const WORDS_BESIDE_TIME: &str = "s sec min h us ns utc gmt cet cest local iso stamp of day since start \
    boot and am de in t log real relative mm ss hh dd yy yyyy";
const MEASURED: &str = "measured measurement sampled sample observed observation obs recorded \
    captured capture taken acquired collected sensed reading phenomenon event device sensor rtc \
    messzeit messzeitpunkt gemessen messung erfasst mesure mesuré";
const UPLOADED: &str = "received receive reception recv rx created creation uploaded upload \
    inserted insert ingested ingest ingestion imported exported published stored saved synced \
    updated modified arrival enqueued server gateway gw broker cloud tst \
    empfangen empfang hochgeladen erstellt reçu réception";
/// These are no better than an upload's, though they are not a receiver's.
const OTHER_EVENTS: &str =
    "expires expired installed calibrated registered activated joined booted";
/// What lies under one of these in a JSON path is a receiver's.
const RECEIVERS: &str = "rxinfo rxmetadata gateway gateways gws hotspots";

/// The better time is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TimeName {
    /// When a gateway, a server or a logger got the reading, which may be much later.
    Uploaded,
    Plain,
    /// When the reading was taken.
    Measured,
}

impl TimeName {
    /// `name` may be a dotted JSON path. `response time` is a reading, and so is `None`.
    pub(crate) fn of(name: &str) -> Option<Self> {
        let (path, last) = name.rsplit_once('.').unwrap_or(("", name));
        match key(last).as_str() {
            "lastchanged" | "lastupdated" | "when" => return Some(Self::Plain),
            "received" | "createdat" | "receivedat" | "lastseen" => return Some(Self::Uploaded),
            _ => {}
        }
        let words = words(last);
        if !is_all_about_time(&words) && !has_time_ending(last, &words) {
            return None;
        }

        let mentions = |list| words.iter().any(|word| is_one_of(word, list));
        let is_of_receiver = path.split('.').any(|part| is_one_of(&key(part), RECEIVERS));
        Some(
            if is_of_receiver || mentions(UPLOADED) || mentions(OTHER_EVENTS) {
                Self::Uploaded
            } else if mentions(MEASURED) {
                Self::Measured
            } else {
                Self::Plain
            },
        )
    }
}

fn is_all_about_time(words: &[String]) -> bool {
    let belongs = |word: &String| {
        let lists = [TIME_WORDS, WORDS_BESIDE_TIME, MEASURED, UPLOADED];
        starts_with_digit(word) || lists.iter().any(|list| is_one_of(word, list))
    };
    words.iter().any(|word| is_one_of(word, TIME_WORDS)) && words.iter().all(belongs)
}

/// `reported_at`, `sentAt`, `Created On` or `frame_ts`. `AT` and `TS` are also the temperatures
/// of air and soil, and then mostly in capitals.
fn has_time_ending(name: &str, words: &[String]) -> bool {
    let [.., before, last] = words else {
        return false;
    };
    let is_event = is_one_of(before, MEASURED) || is_one_of(before, UPLOADED);
    let is_of_reading = Quantity::named(before).is_some() || is_one_of(before, "air soil surface");
    match last.as_str() {
        "timestamp" | "datetime" => true,
        _ if is_of_reading => false,
        "at" => before.ends_with("ed") || name.ends_with('t'),
        "ts" => name.ends_with("ts"),
        "on" | "utc" => is_event && before.ends_with("ed"),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::TimeName::{self, Measured, Plain, Uploaded};

    #[test]
    fn names_say_whose_time_it_is() {
        let cases = [
            (Some(Measured), "measured_at,sampleTime,object.device_ts"),
            (Some(Plain), "Date Time,_date,reported_at,frame_ts,sentAt"),
            (Some(Uploaded), "received,CREATED_AT,Upload Time,Created On"),
            (Some(Uploaded), "rxInfo.2.time,hotspots.0.reported_at,tst"),
            (None, "response time,soil_ts,Mast_AT,lat,sensor,heater_on"),
        ];
        for (expected, names) in cases {
            for name in names.split(',') {
                assert_eq!(TimeName::of(name), expected, "{name}");
            }
        }
    }
}
