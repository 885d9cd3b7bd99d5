//! The message of a sketch that runs a model by itself: `{"label":"occupied","heartbeat_s":300}`.

use serde_json::Value;
use tacit_recording::OwnLabel;
use tacit_recording::time::Length;

/// A report looks back one day for what each node last said.
const LONGEST_HEARTBEAT_S: u64 = 86_400;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum OwnLabelError {
    #[error("`{0}` must be text, a number or null")]
    NotText(&'static str),
    #[error("`heartbeat_s` must be a whole number from 1 to {LONGEST_HEARTBEAT_S}")]
    Heartbeat,
    #[error("`samples` must be a count")]
    Samples,
}

/// `None` for any other message. It takes both keys, since a sensor's readings may have either.
pub fn parse(payload: &[u8]) -> Option<Result<OwnLabel, OwnLabelError>> {
    let message: Value = serde_json::from_slice(payload).ok()?;
    let is_label = message.get("label").is_some() && message.get("heartbeat_s").is_some();
    is_label.then(|| read(&message))
}

fn read(message: &Value) -> Result<OwnLabel, OwnLabelError> {
    let heartbeat_s = message["heartbeat_s"]
        .as_u64()
        .filter(|seconds| (1..=LONGEST_HEARTBEAT_S).contains(seconds))
        .ok_or(OwnLabelError::Heartbeat)?;
    let samples = match &message["samples"] {
        Value::Null => Some(1),
        given => given.as_u64().and_then(|count| count.try_into().ok()),
    };
    let class = text(message, "label")?;
    let failed_sensor = text(message, "fault")?;
    Ok(OwnLabel {
        // As on a node, a failed sensor leaves no label to believe.
        class: class.filter(|_| failed_sensor.is_none()),
        failed_sensor,
        heartbeat: Length::seconds(heartbeat_s as i64),
        samples: samples.ok_or(OwnLabelError::Samples)?,
    })
}

fn text(message: &Value, key: &'static str) -> Result<Option<String>, OwnLabelError> {
    match &message[key] {
        Value::Null => Ok(None),
        Value::String(text) if text.trim().is_empty() => Ok(None),
        Value::String(text) => Ok(Some(text.clone())),
        Value::Number(number) => Ok(Some(number.to_string())),
        _ => Err(OwnLabelError::NotText(key)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(payload: &str) -> Result<OwnLabel, OwnLabelError> {
        parse(payload.as_bytes()).unwrap()
    }

    #[test]
    fn a_head_count_is_a_class_and_a_fault_leaves_none() {
        let count = parsed(r#"{"label":2,"heartbeat_s":60}"#).unwrap();
        assert_eq!((count.class.as_deref(), count.samples), (Some("2"), 1));

        let fault = parsed(r#"{"label":"empty","fault":"light","heartbeat_s":60}"#).unwrap();
        assert_eq!(fault.class, None);
        assert_eq!(fault.failed_sensor.as_deref(), Some("light"));
    }

    #[test]
    fn readings_with_one_of_the_keys_are_no_label() {
        assert_eq!(parse(br#"{"label":"desk","light":3}"#), None);
        assert_eq!(parse(br#"{"heartbeat_s":60,"light":3}"#), None);
    }

    #[test]
    fn each_mistake_is_named() {
        for (payload, error) in [
            (r#"{"label":"a","heartbeat_s":0}"#, OwnLabelError::Heartbeat),
            (
                r#"{"label":"a","heartbeat_s":86401}"#,
                OwnLabelError::Heartbeat,
            ),
            (
                r#"{"label":[],"heartbeat_s":9}"#,
                OwnLabelError::NotText("label"),
            ),
            (
                r#"{"label":"a","heartbeat_s":9,"samples":-1}"#,
                OwnLabelError::Samples,
            ),
        ] {
            assert_eq!(parsed(payload), Err(error));
        }
    }
}
