//! Writes the text of a header and of its sketches.

use tacit_recording::time::Length;

use super::parts::Parts;
use super::text;
use crate::{Input, NumberScale, SavedModel};

/// A sign, the ten digits of a count of units, the zeros of the largest unit, and the end.
const NUMBER_BYTES: usize = 20;

pub struct Writer<'a> {
    model: &'a SavedModel,
    /// The prefix of functions, types and arrays.
    lower: String,
    /// The prefix of macros.
    upper: String,
}

impl<'a> Writer<'a> {
    pub fn new(model: &'a SavedModel, prefix: &str) -> Self {
        Self {
            model,
            lower: prefix.into(),
            upper: prefix.to_uppercase(),
        }
    }

    pub fn header(&self, parts: &Parts) -> String {
        let upper = &self.upper;
        let mut sections = vec![
            self.opening_comment(),
            format!("#ifndef {upper}_TACIT_H\n#define {upper}_TACIT_H\n"),
            "#include <stdint.h>\n".into(),
            self.public_constants(parts),
        ];
        let interface = include_str!("c/interface.h");
        let (declarations, names): (&[_], _) = match self.model.number {
            Some(_) => (
                &[
                    include_str!("c/number_result.h"),
                    interface,
                    include_str!("c/number_interface.h"),
                ],
                include_str!("c/number_names.h"),
            ),
            None => (
                &[include_str!("c/class_result.h"), interface],
                include_str!("c/class_names.h"),
            ),
        };
        sections.extend(declarations.iter().map(|code| self.prefixed(code)));
        sections.push(self.prefixed(include_str!("c/bytes.h")));
        sections.push(self.defines(&parts.constants));
        sections.extend(self.model.number.is_none().then(|| self.class_names()));
        for (name, bytes) in &parts.arrays {
            sections.push(self.array(name, bytes));
        }
        for code in &parts.code {
            sections.push(self.prefixed(code));
        }
        sections.push(self.prefixed(include_str!("c/step.h")));
        sections.push(self.prefixed(names));
        sections.push(self.step_function());
        sections.push("#endif\n".into());
        sections.join("\n")
    }

    pub fn sketch(&self) -> String {
        let mut sections = vec![
            "// Prints the label whenever it changes.\n".into(),
            format!("#include \"{}.h\"\n", self.lower),
            self.read_sensors_function(),
        ];
        if self.model.reads_clock() {
            sections.push(self.prefixed(include_str!("c/sketch_clock.ino")));
        }
        sections.push(self.prefixed(include_str!("c/sketch.ino")));
        sections.join("\n")
    }

    pub fn esp32_sketch(&self) -> String {
        let lower = &self.lower;
        let mut sections = vec![
            include_str!("c/esp32_opening.ino").into(),
            format!("#include \"{lower}.h\"\n"),
            include_str!("c/esp32_settings.ino").into(),
            format!(
                "// What follows the slash is the node's name. Give each board its own.\n\
                 static const char TOPIC[] = \"tacit-sketch/{lower}\";\n"
            ),
        ];
        if self.model.reads_clock() {
            sections.push(include_str!("c/esp32_clock.ino").into());
        }
        sections.push(self.read_sensors_function());
        sections.push("// The rest needs no change.\n".into());
        sections.push(self.sensor_titles());
        sections.push(self.prefixed(include_str!("c/esp32.ino")));
        sections.join("\n")
    }

    fn sensor_titles(&self) -> String {
        let mut array = String::from("static const char *const SENSOR_TITLES[] = {\n");
        for input in &self.model.inputs {
            array += &format!("    {},\n", text::string(&input.name));
        }
        array + "};\n"
    }

    fn read_sensors_function(&self) -> String {
        let upper = &self.upper;
        let mut code = format!(
            "// Replace these example values with your sensors' readings. \
             Give NAN for a sensor that fails.\n\
             static void read_sensors(double values[{upper}_SENSORS]) {{\n"
        );
        let example = self.model.probes.first().map_or(&[][..], Vec::as_slice);
        for (channel, input) in self.model.inputs.iter().enumerate() {
            let reading = example.get(channel).copied().unwrap_or(0);
            let value = input.encoding.raw().value(reading);
            let title = channel_title(input);
            code += &format!("    values[{channel}] = {value:?}; /* {title} */\n");
        }
        code + "}\n"
    }

    fn opening_comment(&self) -> String {
        let Self { lower, upper, .. } = self;
        let id = self.model.id().0;
        let kind = text::comment(&self.model.model);
        let scheme = self.model.scheme;
        let version = env!("CARGO_PKG_VERSION");

        let set_time = if self.model.reads_clock() {
            format!(" *   {lower}_set_time(&state, weekday, hour, minute);    before each step\n")
        } else {
            String::new()
        };
        let mut comment = format!(
            "/* Model {id:08x} ({kind}, {scheme}), exported by Tacit {version}. C99 or C++.\n \
             *\n \
             *   static {lower}_state state;\n\
             {set_time} \
             *   {lower}_result label = {lower}_step(&state, values);    once every {upper}_PERIOD_MS\n \
             *\n \
             * Sensors, in the order of `values`:\n"
        );
        for (channel, input) in self.model.inputs.iter().enumerate() {
            let title = channel_title(input);
            let offset = input.encoding.offset;
            let step = input.encoding.raw().resolution();
            comment +=
                &format!(" *   {channel:2}  {title}: value = (raw reading + {offset}) * {step}\n");
            if !input.encoding.calibration.is_none() {
                comment +=
                    " *       Give it uncalibrated. The model has its calibration built in.\n";
            }
        }
        if let Some(scale) = self.model.number {
            let [lowest, highest] = scale.ends();
            return comment
                + &format!(
                    " *\n * The number is label * {upper}_UNIT, from {lowest} to {highest}.\n */\n"
                );
        }
        comment += " *\n * Labels:\n";
        for (label, class) in self.model.classes.iter().enumerate() {
            comment += &format!(" *   {label:2}  {}\n", text::comment(class));
        }
        comment + " */\n"
    }

    fn public_constants(&self, parts: &Parts) -> String {
        let sizes = self.defines(&[
            ("SENSORS", self.model.inputs.len()),
            ("READS_CLOCK", self.model.reads_clock().into()),
            ("CHANNELS", parts.channels),
        ]);
        let labels = match self.model.number {
            Some(scale) => self.number_constants(scale),
            None => {
                let longest_name = self.model.classes.iter().map(String::len).max();
                self.defines(&[
                    ("CLASSES", parts.labels),
                    ("NAME_BYTES", longest_name.unwrap_or(0) + 1),
                ])
            }
        };
        let Length(period_ms) = self.model.period.max(Length::ZERO);
        format!(
            "{sizes}{labels}#define {}_PERIOD_MS {period_ms}UL\n",
            self.upper
        )
    }

    fn number_constants(&self, scale: NumberScale) -> String {
        let NumberScale {
            exponent, lowest, ..
        } = scale;
        self.prefixed(&format!(
            "#define MODEL_UNIT 1e{exponent}\n\
             #define MODEL_EXPONENT ({exponent})\n\
             #define MODEL_LOWEST ((int32_t){lowest})\n\
             #define MODEL_NAME_BYTES {NUMBER_BYTES}\n"
        ))
    }

    fn defines(&self, constants: &[(&str, usize)]) -> String {
        let mut lines = String::new();
        for (name, value) in constants {
            lines += &format!("#define {}_{name} {value}\n", self.upper);
        }
        lines
    }

    fn class_names(&self) -> String {
        let Self { lower, upper, .. } = self;
        let mut array =
            format!("static const char {lower}_names[][{upper}_NAME_BYTES] {upper}_FLASH = {{\n");
        for class in &self.model.classes {
            array += &format!("    {},\n", text::string(class));
        }
        array + "};\n"
    }

    fn array(&self, name: &str, bytes: &[u8]) -> String {
        let Self { lower, upper, .. } = self;
        let lines = text::byte_lines(bytes);
        format!("static const uint8_t {lower}_{name}[] {upper}_FLASH = {{\n{lines}}};\n")
    }

    /// Scales are code, since an AVR would copy a table of them to its RAM.
    fn step_function(&self) -> String {
        let mut code = String::from(
            "static inline model_result model_step(model_state *state, \
             const double values[MODEL_SENSORS]) {\n",
        );
        code += "    const int16_t readings[MODEL_SENSORS] = {\n";
        for (channel, input) in self.model.inputs.iter().enumerate() {
            let step = input.encoding.raw().resolution();
            let offset = input.encoding.offset;
            code += &format!("        model_reading(values[{channel}] / {step:e} - {offset}.0),\n");
        }
        code += "    };\n";
        code += "    return model_step_raw(state, readings);\n";
        code += "}\n";
        self.prefixed(&code)
    }

    /// Only for our own code: a user's names must stay as they are.
    fn prefixed(&self, code: &str) -> String {
        code.replace("model_", &format!("{}_", self.lower))
            .replace("MODEL_", &format!("{}_", self.upper))
    }
}

/// For a comment.
fn channel_title(Input { name, unit, .. }: &Input) -> String {
    if unit.is_empty() {
        text::comment(name)
    } else {
        text::comment(&format!("{name} ({unit})"))
    }
}
