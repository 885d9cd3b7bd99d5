//! Changing a TOML file that a person has commented.

use toml_edit::{ArrayOfTables, Item, Table};

/// Gives `written` the differences between `before` and `after`, and leaves the rest as it is.
/// `before` is what `written` parsed to, and `fresh` is `after` as it would be written anew.
pub fn patch_table(written: &mut Table, before: &toml::Table, after: &toml::Table, fresh: &Table) {
    let removed_keys = before.keys().filter(|&key| !after.contains_key(key));
    for key in after.keys().chain(removed_keys) {
        if before.get(key) == after.get(key) {
            continue;
        }

        let old = std::mem::take(&mut written[key]);
        let mut new = fresh.get(key).cloned().unwrap_or_default();
        match (&old, &mut new) {
            (Item::Value(old), Item::Value(new)) => *new.decor_mut() = old.decor().clone(),
            (Item::ArrayOfTables(old), Item::ArrayOfTables(new)) => {
                keep_written_entries(old, list(before, key), list(after, key), new);
            }
            _ => {}
        }
        written[key] = new;
    }
    forget_positions(written);
}

fn list<'a>(table: &'a toml::Table, key: &str) -> &'a [toml::Value] {
    let list = table.get(key).and_then(toml::Value::as_array);
    list.map_or(&[], Vec::as_slice)
}

/// Replaces each entry of `fresh` that `written` has too with a patched copy of the written one.
fn keep_written_entries(
    written: &ArrayOfTables,
    before: &[toml::Value],
    after: &[toml::Value],
    fresh: &mut ArrayOfTables,
) {
    for (new_value, entry) in after.iter().zip(fresh.iter_mut()) {
        let mut old_entries = before.iter().zip(written);
        let same = old_entries.find(|(old_value, _)| is_same_entry(old_value, new_value));
        if let Some((toml::Value::Table(before), written_entry)) = same
            && let toml::Value::Table(after) = new_value
        {
            let mut patched = written_entry.clone();
            patch_table(&mut patched, before, after, entry);
            *entry = patched;
        }
    }
}

/// Whether it is unchanged, or has the same name.
fn is_same_entry(old: &toml::Value, new: &toml::Value) -> bool {
    let name = new.get("name");
    old == new || (name.is_some() && old.get("name") == name)
}

/// Tables print by their position in the file that they came from, which would interleave two
/// lists.
fn forget_positions(table: &mut Table) {
    for (_, item) in table.iter_mut() {
        let children: Vec<_> = match item {
            Item::Table(child) => vec![child],
            Item::ArrayOfTables(list) => list.iter_mut().collect(),
            _ => continue,
        };
        for child in children {
            child.set_position(None);
            forget_positions(child);
        }
    }
}
