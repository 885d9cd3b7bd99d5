//! A zone's model that goes from its file into a lab.

use serde_json::json;
use tacit::review::Scan;
use tacit_learn::Scheme;
use tacit_recording::time::LabTime;
use tacit_study::model_file::ModelFile;

use crate::common::{Scratch, assert_contains, wait_for, words};
use crate::zone_files::saved;
use crate::{PLAINLY, predict, refusal};

/// Its nodes have collected `later.csv`, and the collector has stopped.
fn lab() -> Scratch {
    let scratch = saved(Scheme::Fused);
    let mut sim = scratch.sim("port", &words("later.csv --label state --exit"));
    let _collector = scratch.collect(&["--serial", "port"]);
    wait_for("the replay's end", || sim.child.try_wait().unwrap());
    scratch.run(&["stop"]);
    scratch
}

fn schemes(scratch: &Scratch) -> Vec<Scheme> {
    let lab = scratch.lab();
    let mut nodes = lab.roster.nodes.clone();
    nodes.sort_by(|one, other| one.name.cmp(&other.name));
    let ids = nodes.iter().map(|node| node.model.as_ref().unwrap());
    ids.map(|id| lab.model(id).unwrap().model.scheme).collect()
}

#[test]
fn an_uploaded_file_is_found_by_any_of_its_names_and_reviewed_from_any_node() {
    let scratch = lab();
    scratch.run(&words("upload --model room.json"));
    assert_eq!(
        schemes(&scratch),
        [Scheme::Fused, Scheme::Fused, Scheme::Idle]
    );
    scratch.run(&words("node set b --name window"));

    let lab = scratch.lab();
    let id = &lab.zone_models().unwrap()[0].id;
    let part = lab.roster.node("a").unwrap().model.as_ref().unwrap();
    let path = format!("lab/models/{id}.json");
    for name in ["current", "window", "c", "lda", id, part, &path] {
        let result = predict(&scratch, name);
        assert_eq!(result["macro_f1"], 1.0, "{name}");
        assert_eq!(
            result["zones"][0]["members"],
            json!(["a", "window"]),
            "{name}"
        );
    }
    for id in [id, part] {
        let export = format!("export --c --model {id}");
        assert_contains(&refusal(&scratch, &export), "spans a zone");
    }
    assert_contains(&refusal(&scratch, "export --c"), "spans a zone");
    scratch.write("copy.json", &scratch.read(&path));
    assert_eq!(predict(&scratch, "copy.json later.csv")["packets"], 10);

    for node in &lab.roster.nodes {
        let day = lab
            .samples_of_day(node, lab.sample_days(node).unwrap()[1])
            .unwrap();
        let end: LabTime = *day.times.last().unwrap();
        let overview = Scan::default()
            .update(&lab, node, end, || true)
            .unwrap()
            .unwrap();
        assert_eq!(overview.model.as_deref(), Some("lda, fused"));
        let classes = [53, 54].map(|row| &**overview.answers.at(day.times[row]).class().unwrap());
        assert_eq!(classes, ["free", "in use"]);
    }
}

#[test]
fn a_zone_s_model_needs_all_its_members_in_one_zone() {
    let scratch = lab();
    scratch.run(&words("node set b --name window"));
    assert_contains(
        &refusal(&scratch, "upload --model room.json"),
        "needs the node `b`",
    );

    scratch.run(&["zone", "set", "attic", "--classes", "free,in use"]);
    scratch.run(&words("node set window --name b --zone attic"));
    assert_contains(
        &refusal(&scratch, "upload --model room.json"),
        "different zones",
    );
    assert_eq!(scratch.lab().zone_models().unwrap(), []);
}

#[test]
fn a_vote_of_one_puts_the_zone_s_other_nodes_to_sleep() {
    let scratch = lab();
    let train =
        format!("train later.csv --label state --features a.light --save one.json {PLAINLY}");
    scratch.run(&words(&train));
    let mut file = ModelFile::parse(&scratch.read("one.json")).unwrap();
    file.set_idle(&file.nodes[0].zone.clone(), &["b", "c"].map(str::to_owned));
    scratch.write("one.json", &file.to_text());

    scratch.run(&words("upload --model one.json"));
    assert_eq!(
        schemes(&scratch),
        [Scheme::OnChange, Scheme::Idle, Scheme::Idle]
    );
    let result = predict(&scratch, "current");
    assert_eq!(result["packets"], 5);
    assert_eq!(result["nodes"][2]["scheme"], "idle");
}
