//! The manual's walks work as they are written, and its links lead somewhere. The walk with a board
//! is among the virtual board's tests.

mod common;

use std::fs;
use std::path::{Path, PathBuf};

use common::TACIT;
use common::broker::Mosquitto;
use common::walk::{Figures, Walk};

fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

#[test]
fn the_walk_with_a_log() {
    let page = in_checkout("docs/walks/log.md");
    Walk::start(&page, TACIT.as_ref(), Figures::Exact, &[]).finish();
}

#[test]
fn the_walk_with_a_sensor() {
    let page = in_checkout("docs/walks/sensor.md");
    let broker = Mosquitto::start();
    let own_words = [
        ("--mqtt localhost", &*format!("--mqtt {}", broker.url())),
        ("-h localhost", &*format!("-h 127.0.0.1 -p {}", broker.port)),
    ];
    Walk::start(&page, TACIT.as_ref(), Figures::Live, &own_words).finish();
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut pages = vec![in_checkout("README.md"), in_checkout("CHANGELOG.md")];
    for folder in ["docs", "docs/walks"] {
        let entries = fs::read_dir(in_checkout(folder)).unwrap();
        pages.extend(entries.map(|entry| entry.unwrap().path()));
    }
    pages.retain(|path| path.extension().is_some_and(|ending| ending == "md"));

    let mut broken = Vec::new();
    for page in &pages {
        let text = fs::read_to_string(page).unwrap();
        let links = text.split("](").skip(1);
        for (link, _) in links.filter_map(|rest| rest.split_once(')')) {
            if !leads_somewhere(page, link) {
                broken.push(format!("{link} in {}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

fn leads_somewhere(page: &Path, link: &str) -> bool {
    let Some((file, anchor)) = link.split_once('#') else {
        return page.with_file_name(link).exists();
    };
    let target = match file {
        "" => page.to_owned(),
        _ => page.with_file_name(file),
    };
    let text = fs::read_to_string(target).unwrap_or_default();
    let mut headings = text.lines().filter(|line| line.starts_with('#'));
    headings.any(|heading| anchor_of(heading) == anchor)
}

/// As GitHub makes it.
fn anchor_of(heading: &str) -> String {
    let mut title = heading.trim_start_matches(['#', ' ']).to_lowercase();
    title.retain(|letter| letter.is_alphanumeric() || " -_".contains(letter));
    title.replace(' ', "-")
}
