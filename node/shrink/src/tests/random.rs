//! Random programs act the same after they have been shrunk.

use fastrand::Rng;

use super::chip::Chip;
use super::{function, listing, sparing};
use crate::shrink;

const PROGRAMS: u64 = 200;
const RUNS_OF_EACH: usize = 30;

/// So few that registers often hold the same, and comparisons go both ways.
const BYTES: [u8; 7] = [0, 0, 1, 1, 2, 127, 255];

/// `A` and `B` stand for registers, `V` and `W` for pairs, `K` for a byte, `?` for a condition and
/// `L` for a new label. Many are LLVM's habits.
const PATTERNS: [&str; 34] = [
    "mov A, B",
    "mov A, r1",
    "ldi A, K",
    "clr A",
    "movw V, W",
    "movw V, W/movw W, V",
    "add A, B",
    "adc A, B",
    "sbc A, B",
    "subi A, K/sbci B, K",
    "and A, B",
    "andi A, K",
    "or A, B",
    "eor A, B",
    "inc A",
    "dec A",
    "neg A",
    "tst A",
    "lsl A/rol B",
    "lsr A/ror B",
    "adiw r24, 1",
    "sbiw r30, 1/cp r30, r1/cpc r31, r1",
    "cp r24, r1/cpc r25, r1",
    "cpi r24, 2/cpc r25, r1",
    "cpi A, K",
    "mul A, B/mov A, r1/clr r1/mov B, r0",
    "movw r30, V/ldd A, Z+1",
    "movw r26, V/st X, A",
    "ld r18, Z+",
    "sbrc A, 0/ldi B, K",
    "br? L/ldi A, K/L:",
    "ldi A, 1/cp B, r24/br? L/mov A, r1/L:/andi A, 1/cpi A, 0",
    "ldi A, 1/br? L/mov A, r1/L:/cpi A, K",
    "cpi A, 0/brne L/movw V, W/L:/cpi A, 0",
];

struct Author {
    rng: Rng,
    labels: usize,
}

impl Author {
    /// It keeps to the calling convention.
    fn function(&mut self, name: &str, callee: Option<&str>) -> String {
        let depth = if callee.is_some() {
            2
        } else {
            self.rng.u8(..=2)
        };
        let mut body = self.block(depth, callee);
        // Z holds no argument.
        if body.contains("r30") || body.contains('Z') {
            body.insert_str(0, "movw r30, r22/");
        }
        let saves = "push r14/push r15/push r16/push r17/push r28";
        let restores = "pop r28/pop r17/pop r16/pop r15/pop r14";
        function(name, &format!("{saves}/{body}/{restores}/ret"))
    }

    fn block(&mut self, depth: u8, callee: Option<&str>) -> String {
        let count = self.rng.usize(1..4 + 4 * usize::from(depth));
        Vec::from_iter((0..count).map(|_| self.statement(depth, callee))).join("/")
    }

    fn statement(&mut self, depth: u8, callee: Option<&str>) -> String {
        let pattern = match (self.rng.u8(..20), callee) {
            (0, Some(callee)) => return format!("movw r14, r30/call {callee}/movw r30, r14"),
            (1..=3, _) if depth > 0 => "br? L/*/L:",
            (4, _) if depth > 0 => "br? L/rjmp L_else/L:/*/rjmp L_end/L_else:/*/L_end:",
            // Loops do not nest, so one counter serves.
            (5, _) if depth == 2 => "ldi r28, 3/L:/*/dec r28/brne L",
            _ => self.rng.choice(PATTERNS).unwrap(),
        };

        self.labels += 1;
        let label = format!(".L{}", self.labels);
        let rng = &mut self.rng;
        let [a, b] = [(); 2].map(|()| rng.choice([16, 17, 18, 19, 24, 25, 26, 30]).unwrap());
        let [v, w] = [(); 2].map(|()| rng.choice([14, 16, 18, 24, 26, 30]).unwrap());
        let condition = rng.choice(["eq", "ne", "lo", "sh", "mi", "pl", "lt", "ge"]);
        let expand = |letter| match letter {
            'A' => format!("r{a}"),
            'B' => format!("r{b}"),
            'V' => format!("r{v}"),
            'W' => format!("r{w}"),
            'K' => self.rng.choice(BYTES).unwrap().to_string(),
            '?' => condition.unwrap().to_owned(),
            'L' => label.clone(),
            '*' => self.block(depth - 1, callee),
            _ => letter.to_string(),
        };
        pattern.chars().map(expand).collect()
    }
}

/// What a caller may rely on: memory, the results, and the registers that must be kept.
fn outcome(assembly: &str, registers: [u8; 32]) -> (Vec<(u16, u8)>, Vec<u8>) {
    let chip = Chip::after_call(assembly, "outer", registers);
    let kept = [&chip.registers[1..26], &chip.registers[28..30]].concat();
    (chip.accesses, kept)
}

#[test]
fn random_programs_act_as_before() {
    let (mut lines_before, mut lines_after) = (0, 0);
    for seed in 0..PROGRAMS {
        let rng = Rng::with_seed(seed);
        let author = &mut Author { rng, labels: 0 };
        let original = listing(".globl outer")
            + &author.function("outer", Some("middle"))
            + &author.function("middle", Some("relay"))
            + &function("relay", "call inner/ret")
            + &author.function("inner", None);
        let shrunk = shrink(&original, &sparing(&[], &[])).unwrap();
        lines_before += original.lines().count();
        lines_after += shrunk.lines().count();

        for _ in 0..RUNS_OF_EACH {
            let mut registers = [(); 32].map(|()| author.rng.choice(BYTES).unwrap());
            registers[1] = 0;
            assert_eq!(
                outcome(&original, registers),
                outcome(&shrunk, registers),
                "seed {seed}\n{original}\n{shrunk}"
            );
        }
    }
    assert!(lines_after < lines_before * 3 / 4);
}
