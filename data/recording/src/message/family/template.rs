//! Text with named holes, such as `shellies/{node}/{channel:any}`, to be matched or filled.

use compact_str::CompactString;
use serde::Deserialize;

/// Matching tries every end for each `:any`, so both are limited.
const MOST_OF_ANY: usize = 2;
const LONGEST_TEXT: usize = 1_024;

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Template {
    start: String,
    holes: Vec<Hole>,
}

#[derive(Clone, Debug)]
struct Hole {
    name: String,
    kind: Kind,
    /// The text up to the next hole.
    after: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    /// Up to the first of the text that follows it, and within one level of a topic.
    Plain,
    Number,
    Any,
}

/// Each hole's name, and what stood in it.
pub(super) type Captures<'a> = Vec<(&'a str, &'a str)>;

pub(super) fn captured<'a>(captures: &Captures<'a>, name: &str) -> Option<&'a str> {
    let (_, text) = captures.iter().find(|(hole, _)| *hole == name)?;
    Some(text)
}

#[derive(Debug, thiserror::Error)]
pub(super) enum TemplateError {
    #[error("a `{{` is not closed")]
    Unclosed,
    #[error("`:{0}` is neither `:any` nor `:number`")]
    UnknownKind(String),
    #[error("it has over {MOST_OF_ANY} of `:any`")]
    TooManyOfAny,
}

impl TryFrom<String> for Template {
    type Error = TemplateError;

    fn try_from(text: String) -> Result<Self, TemplateError> {
        let mut pieces = text.split('{');
        let start = pieces.next().unwrap_or_default().to_owned();
        let holes = pieces.map(Hole::parse).collect::<Result<Vec<_>, _>>()?;
        if holes.iter().filter(|hole| hole.kind == Kind::Any).count() > MOST_OF_ANY {
            return Err(TemplateError::TooManyOfAny);
        }
        Ok(Self { start, holes })
    }
}

impl Hole {
    /// From the text between one `{` and the next.
    fn parse(piece: &str) -> Result<Self, TemplateError> {
        let (inside, after) = piece.split_once('}').ok_or(TemplateError::Unclosed)?;
        let (name, kind) = match inside.split_once(':') {
            None => (inside, Kind::Plain),
            Some((name, "any")) => (name, Kind::Any),
            Some((name, "number")) => (name, Kind::Number),
            Some((_, kind)) => return Err(TemplateError::UnknownKind(kind.to_owned())),
        };
        Ok(Self {
            name: name.to_owned(),
            kind,
            after: after.to_owned(),
        })
    }

    fn takes(&self, text: &str, is_topic: bool) -> bool {
        match self.kind {
            Kind::Plain => !is_topic || !text.contains('/'),
            Kind::Number => !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()),
            Kind::Any => true,
        }
    }
}

impl Template {
    pub fn match_topic<'a>(&'a self, topic: &'a str) -> Option<Captures<'a>> {
        self.captures(topic, true)
    }

    pub fn match_text<'a>(&'a self, text: &'a str) -> Option<Captures<'a>> {
        self.captures(text, false)
    }

    fn captures<'a>(&'a self, text: &'a str, is_topic: bool) -> Option<Captures<'a>> {
        let rest = text
            .strip_prefix(&self.start)
            .filter(|rest| rest.len() <= LONGEST_TEXT)?;
        let mut captures = match_holes(&self.holes, rest, is_topic)?;
        captures.reverse();
        Some(captures)
    }

    pub fn has_hole(&self, name: &str) -> bool {
        self.holes.iter().any(|hole| hole.name == name)
    }

    /// A hole that has no text is left out, with what joins it to the one before. `None` if nothing
    /// is left.
    pub fn fill<'a>(&self, text_of: impl Fn(&str) -> Option<&'a str>) -> Option<CompactString> {
        let mut filled = CompactString::new(&self.start);
        let mut joiner = "";
        for hole in &self.holes {
            if let Some(text) = text_of(&hole.name).filter(|text| !text.is_empty()) {
                filled.extend([joiner, text]);
                joiner = &hole.after;
            }
        }
        filled.extend(self.holes.last().map(|last| last.after.as_str()));
        (!filled.is_empty()).then_some(filled)
    }
}

/// The captures come in reverse order.
fn match_holes<'a>(holes: &'a [Hole], text: &'a str, is_topic: bool) -> Option<Captures<'a>> {
    let Some((hole, later)) = holes.split_first() else {
        return text.is_empty().then(Vec::new);
    };
    let ending_at = |end: usize| {
        let own = Some(&text[..end]).filter(|own| hole.takes(own, is_topic))?;
        let mut captures = match_holes(later, &text[end + hole.after.len()..], is_topic)?;
        captures.push((&hole.name, own));
        Some(captures)
    };
    match hole.kind {
        _ if later.is_empty() => ending_at(text.strip_suffix(&hole.after)?.len()),
        Kind::Any => text
            .match_indices(&hole.after)
            .find_map(|(end, _)| ending_at(end)),
        Kind::Plain | Kind::Number => ending_at(text.find(&hole.after)?),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn template(text: &str) -> Template {
        Template::try_from(text.to_owned()).unwrap()
    }

    #[test]
    fn a_hole_stays_within_a_topics_level_unless_it_takes_any() {
        let numbered = template("{_:any}/{node:number}/{channel}");
        assert_eq!(
            numbered.match_topic("home/radio/7/temp").unwrap(),
            [("_", "home/radio"), ("node", "7"), ("channel", "temp")]
        );
        assert_eq!(numbered.match_topic("home/7/a/b"), None);
        assert_eq!(numbered.match_topic("home/seven/temp"), None);
        assert!(numbered.match_text("home/7/a/b").is_some());
    }

    #[test]
    fn a_hole_without_text_is_left_out() {
        let name = template("{model}-{id}-{channel}");
        let filled = |lacking: &[&str]| name.fill(|hole| (!lacking.contains(&hole)).then_some("x"));
        assert_eq!(filled(&["id"]).unwrap(), "x-x");
        assert_eq!(filled(&["model", "channel"]).unwrap(), "x");
        assert_eq!(filled(&["model", "id", "channel"]), None);
    }
}
