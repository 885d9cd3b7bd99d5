//! One HTML page that needs no other file, and the figures and tables that go beside it.

use std::borrow::Cow;

use super::{Grid, Report};
use crate::Provenance;

pub(super) const SIMULATED: &str = "The data are simulated, and so is every figure here.";

pub(super) fn escaped(text: &str) -> Cow<'_, str> {
    html_escape::encode_text(text)
}

pub(super) struct Page {
    stem: &'static str,
    html: String,
    files: Vec<(String, String)>,
}

impl Page {
    pub fn new(stem: &'static str, title: &str) -> Self {
        let (title, style) = (escaped(title), include_str!("page.css"));
        let html = format!(
            "<!doctype html>\n<html lang=\"en-GB\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width\">\n<title>{title}</title>\n\
             <style>\n{style}</style>\n<h1>{title}</h1>\n"
        );
        Self {
            stem,
            html,
            files: Vec::new(),
        }
    }

    /// `class` is `lead`, `note` or `plain`.
    pub fn paragraph(&mut self, class: &str, text: &str) {
        self.html += &format!("<p class=\"{class}\">{}</p>\n", escaped(text));
    }

    pub fn section(&mut self, heading: &str, introduction: &str) {
        self.html += &format!("<h2>{}</h2>\n", escaped(heading));
        self.paragraph("plain", introduction);
    }

    pub fn table(&mut self, grid: &Grid) {
        self.html += &grid.html();
    }

    /// Shows `svg`, and saves it too.
    pub fn figure(&mut self, name: &str, svg: String) {
        self.html += &svg;
        self.attach(&format!("{name}.svg"), svg);
    }

    pub fn attach(&mut self, name: &str, content: String) {
        self.files.push((format!("{}-{name}", self.stem), content));
    }

    pub fn finish(mut self, provenance: &Provenance) -> Report {
        let made = format!(
            "Made by Tacit {} from {}.",
            provenance.version,
            crate::text::list(&provenance.sources)
        );
        self.section("Where this came from", &made);
        let labels = provenance.labels.iter().map(|labels| {
            let origins: Vec<_> = labels
                .origins
                .iter()
                .map(|origin| format!("{origin:?}").to_lowercase())
                .collect();
            vec![
                labels.zone.clone(),
                origins.join(", "),
                labels.spans.to_string(),
                labels.checksum.clone(),
            ]
        });
        self.table(&Grid::new(
            2,
            &["labels of", "origin", "spans", "checksum"],
            labels,
        ));
        let settings = format!("{:#}", provenance.settings);
        self.html += &format!(
            "<details><summary>Settings</summary><pre>{}</pre></details>\n</html>\n",
            escaped(&settings)
        );
        let page = format!("{}.html", self.stem);
        self.files.push((page.clone(), self.html));
        Report {
            page,
            files: self.files,
        }
    }
}
