mod header;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use color_eyre::eyre::{Result, WrapErr, ensure};
use tacit_recording::{Dataset, Recording, ZoneLog, write_table};

use super::source::SourceArgs;

/// Write one aligned, labelled dataset, or a model as a C header
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tacit export -o week.csv                     this lab, for pandas or a spreadsheet
  tacit export history.csv > tidy.csv
  tacit export --edge-impulse -o samples       a file for each labelled stretch
  tacit export --c --node window -o window     its trained model, and an Arduino sketch
  tacit export --c log.csv -o room             train on a recording, and export that")]
pub struct Args {
    /// The file or folder to write [default: standard output]
    #[arg(short, long, alias = "out", value_name = "PATH")]
    output: Option<PathBuf>,
    /// Edge Impulse's layout: a folder of samples, or one dataset for its CSV Wizard if PATH ends in .csv
    #[arg(long)]
    edge_impulse: bool,
    /// A model as one C99 header: with an example sketch in a folder, or alone if PATH ends in .h
    #[arg(long, conflicts_with = "edge_impulse")]
    c: bool,
    /// In a lab, an id from `tacit models`. For a recording, the kind to train, such as svm
    #[arg(long, value_name = "ID|KIND", requires = "c")]
    model: Option<String>,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    source: SourceArgs,
}

pub fn run(args: Args, lab: &Path) -> Result<()> {
    if args.c {
        return header::run(&args, lab);
    }
    let (recording, _) = args.source.load(lab)?;
    ensure!(
        !recording.nodes.is_empty(),
        "there are no samples to export. Collect or import some first"
    );
    if args.edge_impulse {
        return edge_impulse(&args, &recording);
    }
    let rows = args.write(args.output.as_deref(), |out| write_table(&recording, out))?;
    if let Some(path) = &args.output {
        say!("Wrote {rows} rows to {}.", path.display());
    }
    Ok(())
}

fn edge_impulse(args: &Args, recording: &Recording) -> Result<()> {
    let nodes: Vec<_> = recording.nodes.iter().collect();
    let (mut dataset, alignment) = Dataset::unlabelled(recording, &nodes)?;
    if let Some(room) = ZoneLog::room(recording, &nodes)? {
        dataset.label(&room)?;
    }
    dataset.drop_incomplete_rows();
    dataset.select(&args.source.features)?;
    alignment.notes().iter().for_each(|line| note!("{line}"));

    let is_table = |path: &&PathBuf| {
        path.extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("csv"))
    };
    let Some(folder) = args.output.as_ref().filter(|path| !is_table(path)) else {
        let with_labels = !dataset.target.classes.is_empty();
        return args.write(args.output.as_deref(), |out| {
            dataset.write_edge_impulse(0..dataset.times.len(), with_labels, out)
        });
    };
    // Samples left from another export would be uploaded with these.
    let is_empty = folder
        .read_dir()
        .map_or(true, |mut entries| entries.next().is_none());
    ensure!(
        is_empty,
        "{} is not empty. Name a new folder, or empty this one",
        folder.display()
    );
    let samples = dataset.edge_impulse_samples();
    for sample in &samples {
        args.write(Some(&folder.join(&sample.file_name)), |out| {
            dataset.write_edge_impulse(sample.rows.clone(), false, out)
        })?;
    }
    say!(
        "Wrote {} samples to {}. Upload them with the label taken from the file name.",
        samples.len(),
        folder.display()
    );
    Ok(())
}

impl Args {
    fn check_replacing(&self, path: &Path) -> Result<()> {
        ensure!(
            !path.is_dir(),
            "{} is a folder. Name a file in it",
            path.display()
        );
        let Some(existing) = path.canonicalize().ok().filter(|path| path.is_file()) else {
            return Ok(());
        };
        let files = if self.source.lab(path).is_some() {
            Vec::new()
        } else {
            self.source.files()?
        };
        let mut sources = files
            .iter()
            .chain(&self.source.truth)
            .filter_map(|file| file.canonicalize().ok());
        ensure!(
            !sources.any(|source| source == existing),
            "{} is what is being exported. Name another file",
            path.display()
        );
        ensure!(
            self.force,
            "{} exists. Name another file, or give --force",
            path.display()
        );
        Ok(())
    }

    /// Writes to standard output, or else to a file that appears only when it is whole.
    fn write<T: Default>(
        &self,
        path: Option<&Path>,
        fill: impl FnOnce(&mut dyn Write) -> io::Result<T>,
    ) -> Result<T> {
        let Some(path) = path else {
            return match fill(&mut io::stdout().lock()) {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(T::default()),
                written => Ok(written?),
            };
        };
        let failed = || format!("cannot write {}", path.display());
        self.check_replacing(path)?;
        if path.exists() && !path.is_file() {
            return File::create(path)
                .and_then(|mut device| fill(&mut device))
                .wrap_err_with(failed);
        }
        let write = || {
            let folder = path
                .parent()
                .filter(|folder| *folder != Path::new(""))
                .unwrap_or(Path::new("."));
            fs::create_dir_all(folder)?;
            // Made this way, the file gets the user's usual permissions.
            let mut draft =
                tempfile::Builder::new().make_in(folder, |draft| File::create_new(draft))?;
            let filled = fill(draft.as_file_mut())?;
            io::Result::Ok(draft.persist(path).map(|_| filled)?)
        };
        write().wrap_err_with(failed)
    }
}
