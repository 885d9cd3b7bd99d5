use std::collections::BTreeMap;
use std::fs;

use tacit_study::Provenance;
use tacit_study::report::{self, Report};

use crate::room::{quick, recording, study, visits};

fn files(report: &Report) -> BTreeMap<String, String> {
    let folder = tempfile::tempdir().unwrap();
    assert!(report.write(&folder.path().join("new")).unwrap().exists());
    let files = fs::read_dir(folder.path().join("new")).unwrap().flatten();
    files
        .map(|file| {
            (
                file.file_name().into_string().unwrap(),
                fs::read_to_string(file.path()).unwrap(),
            )
        })
        .collect()
}

#[test]
fn predictions_give_back_every_score() {
    let study = study(&recording(&[visits(0), visits(20)]), &quick(&[]));
    let mut text = Vec::new();
    report::write_predictions(&study, &mut text).unwrap();
    let rows: Vec<BTreeMap<String, String>> = csv::Reader::from_reader(&text[..])
        .deserialize()
        .map(Result::unwrap)
        .collect();
    assert_eq!(
        (rows.len(), &*rows[1]["time"]),
        (study.rows, "1970-01-01T00:05:00.000+00:00")
    );
    let macro_f1 = |column: &str| {
        let f1 = |class: &String| {
            let count = |columns: &[&str]| {
                rows.iter()
                    .filter(|row| columns.iter().all(|&it| row[it] == *class))
                    .count() as f64
            };
            2.0 * count(&["truth", column]) / (count(&["truth"]) + count(&[column]))
        };
        study.classes.iter().map(f1).sum::<f64>() / 3.0
    };
    for result in &study.results {
        assert!((macro_f1(&result.title()) - result.score.macro_f1).abs() < 1e-12);
        assert!(
            (macro_f1(&format!("{} by day", result.title()))
                - result.score.macro_f1_by_day.unwrap())
            .abs()
                < 1e-12
        );
    }
}

#[test]
fn a_report_stands_alone_says_where_it_came_from_and_keeps_names_as_text() {
    let mut room = recording(&[visits(0)]);
    room.nodes[0].name = "=1+<script>\x1b".to_owned();
    room.nodes[0].channels[0].name = "</svg>&".to_owned();
    let options = quick(&[]);
    let provenance = Provenance::of_run(vec!["<b>.csv".to_owned()], &room, &options);
    let files = files(&report::of_study(&study(&room, &options), &options, &provenance).unwrap());

    let page = &files["study.html"];
    assert!(
        !["<script", "<b>", "src=", "href="]
            .iter()
            .any(|markup| page.contains(markup))
    );
    assert_eq!(
        (page.matches("<svg").count(), page.matches("</svg>").count()),
        (4, 4)
    );
    for expected in [
        env!("CARGO_PKG_VERSION"),
        &provenance.labels[0].checksum,
        "capacity_mah",
        "estimate",
    ] {
        assert!(page.contains(expected), "{expected}");
    }
    for (name, svg) in files.iter().filter(|(name, _)| name.ends_with(".svg")) {
        assert!(svg.contains("simulated") && !svg.contains('\x1b'), "{name}");
    }
    assert!(files["study-nodes.csv"].contains(",'=1+<script>"));
    assert!(files["study-results.csv"].starts_with("scheme,model,experiment,accuracy,macro_f1,"));
}

#[test]
fn an_edited_label_changes_the_checksum() {
    let mut room = recording(&[visits(0)]);
    let checksum = |room: &_| {
        Provenance::of_run(Vec::new(), room, &quick(&[]))
            .labels
            .remove(0)
            .checksum
    };
    let before = checksum(&room);
    room.zones[0].spans[3].class = "occupied".into();
    assert_ne!(checksum(&room), before);
}

#[test]
fn a_deployment_has_its_page_figure_and_tables() {
    let provenance = Provenance::new(vec!["lab".to_owned()], &[], serde_json::Value::Null);
    let files =
        files(&report::of_deployment(&crate::deployment::deployment(), &provenance).unwrap());
    assert!(
        files["deployment.html"].contains("2min 20s")
            && files["deployment-zone-1.svg"].contains("stale")
    );
    assert!(
        files["deployment-nodes.csv"]
            .lines()
            .next()
            .unwrap()
            .ends_with("changes,heartbeats,streamed,audit,lost")
    );
}
