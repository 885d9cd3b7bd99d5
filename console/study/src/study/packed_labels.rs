//! A label for each row, kept small: a study holds a hundred such lines, of up to millions of rows.

use std::iter::repeat_n;

use tacit_protocol::Label;

#[derive(Clone, Debug)]
pub(crate) struct PackedLabels {
    repeats: Vec<Repeat>,
}

#[derive(Clone, Debug)]
struct Repeat {
    label: Label,
    rows: u32,
}

impl PackedLabels {
    pub fn new(labels: &[Label]) -> Self {
        let repeats = labels.chunk_by(Label::eq).map(|equal| Repeat {
            label: equal[0],
            rows: equal.len() as u32,
        });
        Self {
            repeats: repeats.collect(),
        }
    }

    pub fn unpacked(&self) -> Vec<Label> {
        let mut labels = Vec::new();
        for repeat in &self.repeats {
            labels.extend(repeat_n(repeat.label, repeat.rows as usize));
        }
        labels
    }

    pub fn iter(&self) -> impl Iterator<Item = Label> {
        self.repeats
            .iter()
            .flat_map(|repeat| repeat_n(repeat.label, repeat.rows as usize))
    }
}
