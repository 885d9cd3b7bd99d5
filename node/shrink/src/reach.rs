//! Has each branch whose target is too far away branch over a jump instead.
//!
//! This comes last, when the distances are shortest. The assembler refuses a branch that still does
//! not reach.

use std::collections::HashMap;

use crate::assembly::Statement;

/// From the end of a branch, in bytes.
const REACH: std::ops::RangeInclusive<isize> = -128..=126;

const OPPOSITES: [(&str, &str); 4] = [
    ("breq", "brne"),
    ("brlo", "brsh"),
    ("brmi", "brpl"),
    ("brlt", "brge"),
];

pub fn lengthen_branches(statements: &[Statement]) -> String {
    let mut is_long = vec![false; statements.len()];
    // Each branch that grows may put others out of reach.
    while let Some(at) = first_out_of_reach(statements, &is_long) {
        is_long[at] = true;
    }

    let mut text = String::new();
    for (at, statement) in statements.iter().enumerate() {
        match opposite(statement).filter(|_| is_long[at]) {
            Some(opposite) => {
                let target = statement.target();
                text += &format!("\t{opposite}\t.Lnear{at}\n\trjmp\t{target}\n.Lnear{at}:\n");
            }
            None => text += statement.text,
        }
    }
    text
}

fn first_out_of_reach(statements: &[Statement], is_long: &[bool]) -> Option<usize> {
    let mut address = 0;
    let mut labels = HashMap::new();
    let mut short_branches = Vec::new();
    for (at, statement) in statements.iter().enumerate() {
        if let Some(label) = statement.label() {
            labels.insert(label, address);
        } else if is_long[at] {
            address += 4;
        } else if statement.is_instruction() {
            address += statement.bytes().cast_signed();
            if opposite(statement).is_some() {
                short_branches.push((at, address));
            }
        }
    }

    let is_out_of_reach = |&(at, end): &(usize, isize)| {
        let target = labels.get(statements[at].target());
        target.is_some_and(|target| !REACH.contains(&(target - end)))
    };
    short_branches
        .into_iter()
        .find(is_out_of_reach)
        .map(|(at, _)| at)
}

fn opposite(branch: &Statement) -> Option<&'static str> {
    let both_ways = OPPOSITES.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
    let mut matching = both_ways.filter(|&(mnemonic, _)| mnemonic == branch.mnemonic());
    matching.next().map(|(_, opposite)| opposite)
}
