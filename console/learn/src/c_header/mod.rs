//! A model as one C99 header.
//!
//! The header holds the program's own parameters, and the C in `c/` reads them as `tacit-node` does. There
//! every name starts with `model_` or `MODEL_`, which becomes the export's prefix.

mod parts;
mod text;

use parts::Parts;
use tacit_protocol::program::ProgramKind;
use tacit_recording::time::Length;

use crate::{Input, SavedModel};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Export {
    /// The prefix of its identifiers, and the stem of its files.
    pub name: String,
    /// For `<name>.h`.
    pub header: String,
    /// For `<name>.ino`, in a folder of that name along with the header.
    pub sketch: String,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ExportError {
    #[error(
        "this program only sends readings, so it has no model to export. Make one with `tacit train`"
    )]
    NoModel,
    #[error(
        "this clustering holds no centres, since its node finds them by itself. Cluster a recording with \
         `tacit cluster`, and export that"
    )]
    NoCentres,
    #[error("the model is damaged, or comes from another version of Tacit. Train it again")]
    Damaged,
}

pub fn export(model: &SavedModel, name: &str) -> Result<Export, ExportError> {
    let (&header, body) = model
        .program
        .split_first_chunk()
        .ok_or(ExportError::Damaged)?;
    let scheme = ProgramKind::from_code(header[1]).filter(|scheme| scheme.header() == header);
    let parts = match scheme.ok_or(ExportError::Damaged)? {
        ProgramKind::Full | ProgramKind::Shewhart => return Err(ExportError::NoModel),
        ProgramKind::Classifier => parts::of_classifier(body)?,
        ProgramKind::Clusters => parts::of_clusters(&model.program)?,
    };
    let has_scales = model.inputs.iter().all(|input| input.encoding.step > 0);
    if model.inputs.len() != parts.channels || model.classes.len() != parts.labels || !has_scales {
        return Err(ExportError::Damaged);
    }
    let name = text::identifier(name);
    let writer = Writer {
        model,
        upper: name.to_uppercase(),
        lower: &name,
    };
    let (header, sketch) = (writer.header(&parts), writer.sketch());
    Ok(Export {
        name,
        header,
        sketch,
    })
}

struct Writer<'a> {
    model: &'a SavedModel,
    lower: &'a str,
    upper: String,
}

impl Writer<'_> {
    fn header(&self, parts: &Parts) -> String {
        let Self {
            model,
            lower,
            upper,
        } = self;
        let define = |&(name, value): &(&str, usize)| format!("#define {upper}_{name} {value}\n");
        let array = |(name, bytes): &(&str, Vec<u8>)| {
            format!(
                "static const uint8_t {lower}_{name}[] {upper}_FLASH = {{\n{}}};\n",
                text::bytes(bytes)
            )
        };
        let name_bytes = model.classes.iter().map(String::len).max().unwrap_or(0) + 1;
        let sizes = [
            ("CHANNELS", parts.channels),
            ("CLASSES", parts.labels),
            ("NAME_BYTES", name_bytes),
        ];
        let names: String = model
            .classes
            .iter()
            .map(|class| format!("    {},\n", text::string(class)))
            .collect();
        let mut sections = vec![
            self.description(),
            format!("#ifndef {upper}_TACIT_H\n#define {upper}_TACIT_H\n\n#include <stdint.h>\n"),
            sizes.iter().map(define).collect::<String>()
                + &format!(
                    "#define {upper}_PERIOD_MS {}UL\n",
                    model.period.max(Length::ZERO)
                ),
            self.prefixed(include_str!("c/interface.h")),
            parts.constants.iter().map(define).collect(),
            format!(
                "static const char {lower}_names[][{upper}_NAME_BYTES] {upper}_FLASH = {{\n{names}}};\n"
            ),
        ];
        sections.extend(parts.arrays.iter().map(array));
        sections.extend(
            parts
                .code
                .iter()
                .chain(&[include_str!("c/step.h")])
                .map(|code| self.prefixed(code)),
        );
        sections.extend([self.step(), "#endif\n".into()]);
        sections.join("\n")
    }

    fn description(&self) -> String {
        let Self {
            model,
            lower,
            upper,
        } = self;
        let channel = |(at, input): (usize, &Input)| {
            let (offset, step) = (input.encoding.offset, input.encoding.resolution());
            format!(
                " *   {at:2}  {}: value = (raw reading + {offset}) * {step}\n",
                described(input)
            )
        };
        let class =
            |(label, name): (usize, &String)| format!(" *   {label:2}  {}\n", text::comment(name));
        format!(
            "/* Model {id:08x} ({kind}, {scheme}), exported by Tacit {version}. C99 or C++.\n \
             *\n \
             *   static {lower}_state state;\n \
             *   uint8_t label = {lower}_step(&state, values);    once every {upper}_PERIOD_MS\n \
             *\n * Channels, in the order of `values`:\n{channels} \
             *\n * Labels:\n{classes} */\n",
            id = model.id().0,
            kind = text::comment(&model.model),
            scheme = model.scheme,
            version = env!("CARGO_PKG_VERSION"),
            channels = model
                .inputs
                .iter()
                .enumerate()
                .map(channel)
                .collect::<String>(),
            classes = model
                .classes
                .iter()
                .enumerate()
                .map(class)
                .collect::<String>(),
        )
    }

    /// Scales are code, since an AVR would copy a dataset of them to its RAM.
    fn step(&self) -> String {
        let Self {
            model,
            lower,
            upper,
        } = self;
        let reading = |(at, Input { encoding, .. }): (usize, &Input)| {
            let (step, offset) = (encoding.resolution(), encoding.offset);
            format!("        {lower}_reading(values[{at}] / {step:e} - {offset}.0),\n")
        };
        let readings: String = model.inputs.iter().enumerate().map(reading).collect();
        format!(
            "static inline uint8_t {lower}_step({lower}_state *state, const double values[{upper}_CHANNELS]) {{\n    \
             const int16_t readings[{upper}_CHANNELS] = {{\n{readings}    }};\n    \
             return {lower}_step_raw(state, readings);\n}}\n"
        )
    }

    fn sketch(&self) -> String {
        let Self {
            model,
            lower,
            upper,
        } = self;
        let example = |at: usize| {
            model
                .probes
                .first()
                .and_then(|probe| probe.get(at))
                .copied()
                .unwrap_or(0)
        };
        let line = |(at, input): (usize, &Input)| {
            format!(
                "    values[{at}] = {:?}; /* {} */\n",
                input.encoding.value(example(at)),
                described(input)
            )
        };
        format!(
            "// Prints the label whenever it changes.\n\n#include \"{lower}.h\"\n\n\
             // Replace these example values with your sensors' readings. Give NAN for a sensor that fails.\n\
             static void read_sensors(double values[{upper}_CHANNELS]) {{\n{}}}\n\n{}",
            model
                .inputs
                .iter()
                .enumerate()
                .map(line)
                .collect::<String>(),
            self.prefixed(include_str!("c/sketch.ino")),
        )
    }

    fn prefixed(&self, code: &str) -> String {
        code.replace("model_", &format!("{}_", self.lower))
            .replace("MODEL_", &format!("{}_", self.upper))
    }
}

fn described(Input { name, unit, .. }: &Input) -> String {
    text::comment(&if unit.is_empty() {
        name.clone()
    } else {
        format!("{name} ({unit})")
    })
}
