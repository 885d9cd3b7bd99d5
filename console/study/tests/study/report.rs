//! The pages, their files and the predictions.

use std::collections::BTreeMap;

use itertools::Itertools;
use tacit_learn::{Kind, Scheme};
use tacit_recording::Recording;
use tacit_study::{Provenance, Study, report};

use crate::deployment::deployment;
use crate::room::{
    assert_starts_with, only_lda, prediction_rows, recording, study, visits, written_files,
};

/// Of one column of the predictions file, without the library's help.
fn macro_f1(rows: &[BTreeMap<String, String>], column: &str, classes: &[String]) -> f64 {
    let mut sum = 0.0;
    for class in classes {
        let truly = || rows.iter().filter(|row| row["truth"] == *class);
        let given = rows.iter().filter(|row| row[column] == *class).count();
        let rightly_given = truly().filter(|row| row[column] == *class).count();
        sum += 2.0 * rightly_given as f64 / (truly().count() + given) as f64;
    }
    sum / classes.len() as f64
}

#[test]
fn predictions_give_back_every_score() {
    let study = study(&recording(&[visits(0), visits(20)]), &only_lda(&[]));
    let rows = prediction_rows(&study);
    assert_eq!(rows.len(), study.rows);
    assert_eq!(rows[1]["time"], "1970-01-01T00:05:00.000+00:00");

    for result in &study.results {
        let f1 = macro_f1(&rows, &result.title(), &study.classes);
        assert!((f1 - result.score.macro_f1).abs() < 1e-12);

        let f1_by_day = macro_f1(&rows, &format!("{} by day", result.title()), &study.classes);
        assert!((f1_by_day - result.score.macro_f1_by_day.unwrap()).abs() < 1e-12);
    }
}

#[test]
fn a_report_stands_alone_says_where_it_came_from_and_keeps_names_as_text() {
    let mut room = recording(&[visits(0)]);
    room.nodes[0].name = "=1+<script>\x1b".to_owned();
    room.nodes[0].channels[0].name = "</svg>&".to_owned();
    let options = only_lda(&[]);
    let provenance = Provenance::of_run(vec!["<b>.csv".to_owned()], &room, &options);
    let report = report::of_study(&study(&room, &options), &options, &provenance).unwrap();
    let files = written_files(&report);

    let page = &files["study.html"];
    for markup in ["<script", "<b>", "src=", "href="] {
        assert!(!page.contains(markup), "{markup}");
    }
    assert_eq!(page.matches("<svg").count(), 4);
    assert_eq!(page.matches("</svg>").count(), 4);

    assert!(page.contains(env!("CARGO_PKG_VERSION")));
    assert!(page.contains(&provenance.labels[0].checksum));
    assert!(page.contains("capacity_mah"));
    assert!(page.contains("estimate"));

    for (name, svg) in files.iter().filter(|(name, _)| name.ends_with(".svg")) {
        assert!(svg.contains("simulated"), "{name}");
        assert!(!svg.contains('\x1b'), "{name}");
    }
    assert!(files["study-nodes.csv"].contains(",'=1+<script>"));
    assert!(files["study-nodes.tex"].contains(r"=1+\textless{}script\textgreater{}? &"));
    assert_starts_with(
        &files["study-results.csv"],
        "scheme,model,experiment,accuracy,macro_f1,",
    );
}

/// A study whose `settled` model sent other packets in the reproduction than in the forward test,
/// and that result's index.
fn study_with_two_costs() -> (Study, usize) {
    let mut study = study(
        &recording(&[visits(0)]),
        &only_lda(&[Scheme::Full, Scheme::Settled]),
    );
    let index = study
        .results
        .iter()
        .position(|result| result.scheme == Scheme::Settled)
        .unwrap();
    let result = &mut study.results[index];
    result.score.macro_f1 = 0.111;
    result.cost.traffic.packets = 111;
    result.score.outlook.as_mut().unwrap().macro_f1 = 0.777;
    result.forward_cost.as_mut().unwrap().traffic.packets = 777;
    (study, index)
}

#[test]
fn each_table_pairs_an_f1_with_the_packets_of_its_own_test() {
    let (study, index) = study_with_two_costs();
    let has = |grid: &report::Grid, cell: &str| grid.rows[0].iter().any(|other| other == cell);

    let [deciding, _] = report::cost_grids(&study, &[index]);
    let paper = report::paper_grid(&study, &[index]);
    for forward_figure in ["0.777", "777"] {
        assert!(has(&deciding, forward_figure) && !has(&paper, forward_figure));
    }
    for paper_figure in ["0.111", "111"] {
        assert!(has(&paper, paper_figure) && !has(&deciding, paper_figure));
    }
}

#[test]
fn the_page_leads_with_the_forward_test_and_its_files_have_plain_columns() {
    let (study, index) = study_with_two_costs();
    let provenance = Provenance::new(Vec::new(), &[], serde_json::Value::Null);
    let files = written_files(&report::of_study(&study, &only_lda(&[]), &provenance).unwrap());

    let (forward, paper) = files["study.html"]
        .split_once("The reproduction of the paper")
        .unwrap();
    assert!(forward.contains(">0.777<") && !forward.contains(">0.111<"));
    assert!(forward.contains(">timetable<"));
    assert!(paper.contains(">0.111<"));
    assert!(files["study-trade-off.svg"].contains("F1 on later days"));
    assert!(files["study-f1-forward.csv"].contains("settled,0.777"));
    assert!(files["study-f1.csv"].contains("settled,0.111"));

    let mut results = csv::Reader::from_reader(files["study-results.csv"].as_bytes());
    let rows: Vec<BTreeMap<String, String>> = results.deserialize().map(Result::unwrap).collect();
    let low = study.results[index].score.expected().unwrap().low;
    assert_eq!(rows[index]["expected_low"].parse(), Ok(low));
    assert_eq!(rows[index]["packets"], "111");
    assert_eq!(rows[index]["forward_cost_packets"], "777");
    assert_eq!(rows[0]["forward_cost_packets"], study.rows.to_string());
}

fn label_checksum(room: &Recording) -> String {
    let provenance = Provenance::of_run(Vec::new(), room, &only_lda(&[]));
    provenance.labels[0].checksum.clone()
}

#[test]
fn an_edited_label_changes_the_checksum() {
    let mut room = recording(&[visits(0)]);
    let before = label_checksum(&room);
    room.zones[0].spans[3].class = "occupied".into();
    assert_ne!(label_checksum(&room), before);
}

#[test]
fn a_deployment_has_its_page_figure_and_tables() {
    let provenance = Provenance::new(vec!["lab".to_owned()], &[], serde_json::Value::Null);
    let account = tacit_study::account::Account {
        deployment: Some(deployment()),
        ..Default::default()
    };
    let files = written_files(&report::of_account(&account, &provenance).unwrap());

    assert!(files["deployment.html"].contains("2min 20s"));
    assert!(files["deployment-zone-1.svg"].contains("stale"));
    let header = files["deployment-nodes.csv"].lines().next().unwrap();
    assert!(header.ends_with("changes,heartbeats,streamed,audit,lost,history"));
}

fn files_of(study: &Study) -> BTreeMap<String, String> {
    let provenance = Provenance::new(Vec::new(), &[], serde_json::Value::Null);
    written_files(&report::of_study(study, &only_lda(&[]), &provenance).unwrap())
}

#[test]
fn each_table_has_its_latex_and_no_column_mixes_numbers_with_text() {
    let mut options = only_lda(&[Scheme::Full, Scheme::Settled]);
    // It runs only at the sink, so it leaves a cell empty.
    options.models.push(Kind::SvmRbf);
    let files = files_of(&study(&recording(&[visits(0)]), &options));
    assert!(files["study-f1.csv"].contains(",\n"));

    for (name, text) in files.iter().filter(|(name, _)| name.ends_with(".csv")) {
        assert!(files[&name.replace(".csv", ".tex")].contains("\\bottomrule"));
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        let rows: Vec<_> = reader.records().map(Result::unwrap).collect();
        for column in 0..rows[0].len() {
            let cells = rows.iter().map(|row| &row[column]);
            let filled = cells.filter(|cell| !cell.is_empty());
            let mut are_numbers = filled.map(|cell| cell.parse::<f64>().is_ok());
            assert!(are_numbers.all_equal(), "column {column} of {name}");
        }
    }
}

#[test]
fn the_range_in_a_papers_table_is_that_of_the_folds_in_the_predictions() {
    let mut room = recording(&[visits(0)]);
    // The light fails in the middle of the recording, so some folds do worse than others.
    let light = &mut room.nodes[0].channels[2].values;
    let rows = light.len();
    let dark = light[0];
    light[rows * 4 / 10..rows / 2].fill(dark);
    let study = study(&room, &only_lda(&[Scheme::Full]));

    let folds = prediction_rows(&study).into_iter();
    let folds = folds.into_group_map_by(|row| row["fold"].clone());
    let f1s = folds
        .values()
        .map(|rows| macro_f1(rows, "full lda", &study.classes));
    let (low, high) = f1s.minmax().into_option().unwrap();
    assert!(low < high - 0.05, "{low} {high}");
    let [low, high] = [(low * 100.0).floor(), (high * 100.0).ceil()].map(|end| end / 100.0);
    let latex = &files_of(&study)["study-f1.tex"];
    assert!(latex.contains(&format!("{low:.2}--{high:.2}")), "{latex}");
}
