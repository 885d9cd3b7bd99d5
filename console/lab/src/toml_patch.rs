//! Changing a TOML file that a person has commented.

use toml_edit::{ArrayOfTables, Item, Table};

/// Gives `table` the differences between `before` and `after`, and leaves the rest as it is written.
/// `before` is what `table` parsed to, and `fresh` is `after` as it would be written anew.
pub fn patch(table: &mut Table, before: &toml::Table, after: &toml::Table, fresh: &Table) {
    let dropped = before.keys().filter(|&key| !after.contains_key(key));
    for key in after
        .keys()
        .chain(dropped)
        .filter(|&key| before.get(key) != after.get(key))
    {
        let (new, lists) = (
            fresh.get(key).cloned().unwrap_or_default(),
            list(before, key).zip(list(after, key)),
        );
        table[key] = match (std::mem::take(&mut table[key]), new, lists) {
            (Item::ArrayOfTables(old), Item::ArrayOfTables(new), Some((before, after))) => {
                Item::ArrayOfTables(patch_list(&old, before, after, &new))
            }
            (Item::Value(old), Item::Value(mut new), _) => {
                *new.decor_mut() = old.decor().clone();
                Item::Value(new)
            }
            (_, new, _) => new,
        };
    }
    forget_positions(table);
}

fn list<'a>(table: &'a toml::Table, key: &str) -> Option<&'a [toml::Value]> {
    Some(table.get(key)?.as_array()?)
}

/// An entry is the same one as before if it is unchanged, or has the same name.
fn patch_list(
    old: &ArrayOfTables,
    before: &[toml::Value],
    after: &[toml::Value],
    fresh: &ArrayOfTables,
) -> ArrayOfTables {
    let entry = |(is, fresh): (&toml::Value, &Table)| {
        let is_same = |was: &toml::Value| {
            was == is
                || is
                    .get("name")
                    .is_some_and(|name| was.get("name") == Some(name))
        };
        let (was, mut table) = before
            .iter()
            .zip(old.iter().cloned())
            .find(|(was, _)| is_same(was))?;
        patch(&mut table, was.as_table()?, is.as_table()?, fresh);
        Some(table)
    };
    after
        .iter()
        .zip(fresh)
        .map(|pair| entry(pair).unwrap_or_else(|| pair.1.clone()))
        .collect()
}

/// Tables print by their position in the file that they came from, which would interleave two lists.
fn forget_positions(table: &mut Table) {
    for (_, item) in table.iter_mut() {
        let tables: Vec<_> = match item {
            Item::Table(table) => vec![table],
            Item::ArrayOfTables(list) => list.iter_mut().collect(),
            _ => continue,
        };
        for table in tables {
            table.set_position(None);
            forget_positions(table);
        }
    }
}
