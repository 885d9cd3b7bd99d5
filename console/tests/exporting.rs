//! What commands write where the user says: never among a lab's own files, and marked if simulated.

mod common;

use std::fs;

use common::{Scratch, assert_contains, words};

/// An hour of a lamp that is on whenever someone is there, as the node `name`.
fn import(scratch: &Scratch, name: &str) {
    let mut text = "time,light,label\n".to_owned();
    for minute in 0..60 {
        let (light, class) = [(10, "empty"), (400, "occupied")][minute / 5 % 2];
        let light = light + minute % 3;
        text += &format!("2026-03-14T09:{minute:02}:00Z,{light},{class}\n");
    }
    scratch.write("log.csv", &text);
    scratch.run(&["import", "log.csv", "--node-name", name]);
}

fn with_desk() -> Scratch {
    let scratch = Scratch::new();
    import(&scratch, "desk");
    scratch
}

#[test]
fn no_command_writes_among_a_lab_s_own_files() {
    let scratch = with_desk();
    let labels = scratch.read("lab/labels.csv");
    for command in [
        "export --force -o lab/labels.csv",
        "export -o lab/labels.2.csv",
        "export --force -o lab/NODES.toml",
        "export --force -o new/../lab/samples/../lab.toml",
        "export -o lab/samples/1-desk/2026-03-15.csv",
        "export --force -o lab/imported.toml",
        "export log.csv --lab other --force -o lab/labels.csv",
        "export --edge-impulse -o lab/samples/2-new",
        "export --c -o lab/models",
        "study --predictions lab/reports/2026-03-14.csv",
        "study --report lab/samples",
        "report --out lab/.tacit",
        "cluster --svg lab/models/a.svg",
        "provision --bridge lab/labels.3.csv",
        "sim --port lab/labels.4.csv",
        "init lab/samples/3-lab",
        "import log.csv --lab lab/reports",
        "demo --headless --keep lab/models",
    ] {
        assert_contains(&scratch.error(&words(command)), "own files");
    }
    assert_eq!(scratch.read("lab/labels.csv"), labels);
    assert!(!scratch.path("new").exists());

    scratch.run(&words("export -o lab/labels.export.csv"));
    scratch.run(&words("export -o lab/samples/../exports/week.csv"));
    let _collector = scratch.collect(&[]);
}

#[cfg(unix)]
#[test]
fn links_lead_to_none_of_them() {
    use std::os::unix::fs::symlink;

    let scratch = with_desk();
    let labels = scratch.read("lab/labels.csv");
    fs::rename(scratch.path("lab/samples"), scratch.path("disk")).unwrap();
    for (target, link) in [
        ("lab/labels.csv", "file.csv"),
        ("lab/labels.2.csv", "dangling.csv"),
        ("lab", "folder"),
        ("../disk", "lab/samples"),
    ] {
        symlink(target, scratch.path(link)).unwrap();
    }
    for path in [
        "file.csv",
        "dangling.csv",
        "folder/labels.csv",
        "lab/samples/1-desk/2026-03-15.csv",
        "disk/1-desk/2026-03-15.csv",
    ] {
        let error = scratch.error(&["export", "--force", "-o", path]);
        assert_contains(&error, "own files");
    }

    fs::create_dir(scratch.path("page")).unwrap();
    for name in ["page/study.html", "picture.svg"] {
        fs::hard_link(scratch.path("lab/labels.csv"), scratch.path(name)).unwrap();
    }
    scratch.run(&words("study --models tree --schemes full --report page"));
    scratch.run(&words("cluster --svg picture.svg"));
    assert_contains(&scratch.read("page/study.html"), "<html");
    assert_eq!(scratch.read("lab/labels.csv"), labels);
}

/// The node `desk` is real, and `toy` is simulated.
fn with_one_simulated_node() -> Scratch {
    let scratch = Scratch::new();
    import(&scratch, "toy");
    let roster = scratch.read("lab/nodes.toml");
    let marked = roster.replace("simulated = false", "simulated = true");
    scratch.write("lab/nodes.toml", &marked);
    import(&scratch, "desk");
    scratch
}

#[test]
fn every_format_marks_what_is_simulated_and_nothing_else() {
    let scratch = with_one_simulated_node();
    for command in ["export", "export --one-node", "export --edge-impulse"] {
        let table = scratch.run(&words(command));
        assert_contains(&table, ",toy_light [simulated],desk_light,label\n");
    }
    scratch.run(&words("export --edge-impulse --node toy -o samples"));
    assert_contains(&scratch.read("samples/empty.1.csv"), "light [simulated]");

    scratch.run(&words("train --model tree --node toy"));
    scratch.run(&words("train --model lda --node desk"));
    assert_contains(&scratch.run(&words("export --c --node toy")), "simulated");
    assert!(
        !scratch
            .run(&words("export --c --node desk"))
            .contains("simulated")
    );
}

#[test]
fn the_mark_is_read_back() {
    let scratch = with_one_simulated_node();
    scratch.run(&words("export -o all.csv"));
    assert_eq!(scratch.json(&["inspect", "all.csv"])["simulated"], true);
    assert_eq!(scratch.run(&["export", "all.csv"]), scratch.read("all.csv"));

    scratch.run(&words("import all.csv --lab copy"));
    assert_eq!(scratch.run(&["export", "copy"]), scratch.read("all.csv"));
    let header = scratch.run(&words("export --c all.csv --features toy --model tree"));
    assert_contains(&header, "simulated");
}

#[test]
fn classes_can_be_told_apart_in_the_names_of_edge_impulse_s_files() {
    let scratch = Scratch::new();
    let mut text = "time,light,label\n".to_owned();
    for minute in 0..20 {
        let class = ["<5", ">5", "a b", "a_b"][minute / 5];
        text += &format!("2026-03-14T09:{minute:02}:00Z,{},{class}\n", minute % 3);
    }
    scratch.write("log.csv", &text);

    let notes = scratch.notes(&words("export log.csv --edge-impulse -o samples"));
    assert_contains(&notes, "`a b` is called `a_b_`");
    for name in ["lt5.1", "gt5.2", "a_b_.3", "a_b.4"] {
        assert!(
            scratch.path(format!("samples/{name}.csv")).exists(),
            "{name}"
        );
    }
}
