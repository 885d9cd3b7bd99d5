//! Building one HTML page that needs no other file.

use super::escape::for_html;
use super::files::{Report, ReportFile};
use super::grid::Grid;
use super::latex::PaperTable;
use crate::{LabelSource, Provenance, text};

pub(super) const SIMULATED_NOTE: &str = "The data are simulated, and so is every figure here.";

const STYLE: &str = include_str!("page.css");

pub(super) struct Page {
    /// What every file's name starts with.
    stem: &'static str,
    html: String,
    attachments: Vec<ReportFile>,
}

impl Page {
    pub fn new(stem: &'static str, title: &str) -> Self {
        let title = for_html(title);
        let html = format!(
            "<!doctype html>\n\
             <html lang=\"en-GB\">\n\
             <meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width\">\n\
             <title>{title}</title>\n\
             <style>\n{STYLE}</style>\n\
             <h1>{title}</h1>\n"
        );
        Self {
            stem,
            html,
            attachments: Vec::new(),
        }
    }

    pub fn section(&mut self, heading: &str, introduction: &str) {
        self.html += &format!("<h2>{}</h2>\n", for_html(heading));
        self.paragraph(introduction);
    }

    pub fn subsection(&mut self, heading: &str, introduction: &str) {
        self.html += &format!("<h3>{}</h3>\n", for_html(heading));
        self.paragraph(introduction);
    }

    pub fn paragraph(&mut self, text: &str) {
        self.styled_paragraph("plain", text);
    }

    /// The page's main finding.
    pub fn lead(&mut self, text: &str) {
        self.styled_paragraph("lead", text);
    }

    pub fn note(&mut self, text: &str) {
        self.styled_paragraph("note", text);
    }

    fn styled_paragraph(&mut self, class: &str, text: &str) {
        self.html += &format!("<p class=\"{class}\">{}</p>\n", for_html(text));
    }

    pub fn table(&mut self, grid: &Grid) {
        self.html += &grid.html();
    }

    /// Shows `svg`, and saves it too.
    pub fn figure(&mut self, name: &str, svg: String) {
        self.html += &svg;
        self.attach(&format!("{name}.svg"), svg);
    }

    /// Saves a file beside the page.
    pub fn attach(&mut self, name: &str, content: String) {
        let name = format!("{}-{name}", self.stem);
        self.attachments.push(ReportFile { name, content });
    }

    /// Saves a table for programs, and for a paper.
    pub fn attach_table(&mut self, name: &str, csv: String, table: &PaperTable) {
        let files = ReportFile::of_table(&format!("{}-{name}", self.stem), csv, table);
        self.attachments.extend(files);
    }

    pub fn finish(mut self, provenance: &Provenance) -> Report {
        self.add_provenance(provenance);
        self.html += "</html>\n";
        Report {
            page: ReportFile {
                name: format!("{}.html", self.stem),
                content: self.html,
            },
            attachments: self.attachments,
        }
    }

    fn add_provenance(&mut self, provenance: &Provenance) {
        let sources = text::list(&provenance.sources);
        let origin = format!("Made by Tacit {} from {sources}.", provenance.version);
        self.section("Where this came from", &origin);

        let mut labels = Grid::new(&["labels of", "origin"], &["spans", "checksum"]);
        labels
            .rows
            .extend(provenance.labels.iter().map(label_source_cells));
        self.table(&labels);

        let settings = format!("{:#}", provenance.settings);
        self.html += &format!(
            "<details><summary>Settings</summary><pre>{}</pre></details>\n",
            for_html(&settings)
        );
    }
}

fn label_source_cells(source: &LabelSource) -> Vec<String> {
    let origins: Vec<_> = source
        .origins
        .iter()
        .map(|origin| format!("{origin:?}").to_lowercase())
        .collect();
    vec![
        source.zone.clone(),
        origins.join(", "),
        source.spans.to_string(),
        source.checksum.clone(),
    ]
}
