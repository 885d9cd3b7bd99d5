//! Reaching a lab's collector, starting one, or doing without.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use color_eyre::eyre::{Result, WrapErr, bail, ensure, eyre};
use tacit_lab::Lab;

use super::claim::{self, Endpoint, Holder, PATIENCE, POLL};
use super::{Collector, Reply, Request, Snapshot};

/// A connection to a running collector.
pub struct Client(BufReader<TcpStream>);

impl Client {
    /// `None` if nothing collects in this lab.
    pub fn attach(folder: &Path) -> Result<Option<Self>> {
        Ok(reach(folder)?.ok())
    }

    fn connect(endpoint: &Endpoint) -> std::io::Result<Self> {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, endpoint.port))?;
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(PATIENCE))?;
        stream.write_all(endpoint.token.as_bytes())?;
        Ok(Self(BufReader::new(stream)))
    }

    fn ask(&mut self, request: &Request) -> Result<Reply> {
        let (request, mut reply) = (serde_json::to_string(request)? + "\n", String::new());
        let exchanged = self
            .0
            .get_mut()
            .write_all(request.as_bytes())
            .and_then(|()| self.0.read_line(&mut reply));
        ensure!(
            exchanged.is_ok() && reply.ends_with('\n'),
            "the collector has stopped. Start it again with `tacit run`"
        );
        let reply: Result<Reply, String> = serde_json::from_str(&reply).wrap_err(
            "the collector is another version of Tacit. Run `tacit stop`, and start it again",
        )?;
        reply.map_err(|error| eyre!(error))
    }

    /// Gives a sentence that says what was done. By then it is on the disk.
    pub fn request(&mut self, request: Request) -> Result<String> {
        self.ask(&request)?.done()
    }

    pub fn snapshot(&mut self) -> Result<Snapshot> {
        self.ask(&Request::Snapshot)?.snapshot()
    }

    /// Returns once the collector has saved everything and let go of the lab.
    pub fn stop(mut self, folder: &Path) -> Result<()> {
        // It may be gone before its reply is out. A refusal shows as a collector that stays.
        let refusal = self.request(Request::Stop).err();
        let start = Instant::now();
        while let Holder::Collector(_) = claim::find_holder(folder)? {
            if self.ask(&Request::Snapshot).is_ok() && refusal.is_some()
                || start.elapsed() > PATIENCE
            {
                return Err(refusal.unwrap_or_else(|| {
                    eyre!("the collector has not stopped. See `tacit status`")
                }));
            }
            std::thread::sleep(POLL);
        }
        Ok(())
    }
}

/// The lab's collector, or else its lock.
fn reach(lab: &Path) -> Result<Result<Client, claim::Claim>> {
    let start = Instant::now();
    loop {
        match claim::find_holder(lab)? {
            Holder::Us(claim) => return Ok(Err(claim)),
            Holder::Collector(endpoint) => match Client::connect(&endpoint) {
                Ok(client) => return Ok(Ok(client)),
                // It is stopping, or a killed one's address is about to be removed.
                Err(_) if start.elapsed() < PATIENCE => std::thread::sleep(POLL),
                Err(error) => {
                    bail!(
                        "the lab's collector, process {}, does not answer ({error})",
                        endpoint.process
                    )
                }
            },
        }
    }
}

/// A way to change a lab: through its collector, or under its lock if it has none.
pub enum Session {
    Attached(Client),
    Alone(Box<Collector>),
}

impl Session {
    pub fn open(folder: &Path) -> Result<Self> {
        Ok(match reach(folder)? {
            Ok(client) => Self::Attached(client),
            Err(claim) => Self::Alone(Box::new(Collector::with_claim(folder, claim)?)),
        })
    }

    fn ask(&mut self, request: Request) -> Result<Reply> {
        match self {
            Self::Attached(client) => client.ask(&request),
            Self::Alone(collector) => collector.answer(request),
        }
    }

    /// As [`Client::request`].
    pub fn request(&mut self, request: Request) -> Result<String> {
        self.ask(request)?.done()
    }

    pub fn snapshot(&mut self) -> Result<Snapshot> {
        self.ask(Request::Snapshot)?.snapshot()
    }
}

/// Attaches to the lab's collector, after starting one in the background if there is none.
pub fn launch(folder: &Path) -> Result<Client> {
    if let Some(client) = Client::attach(folder)? {
        return Ok(client);
    }
    let lab = Lab::open(folder)?;
    let log_path = lab.private_folder()?.join("collector.log");
    let log =
        File::create(&log_path).wrap_err_with(|| format!("cannot write {}", log_path.display()))?;
    let mut command = Command::new(std::env::current_exe()?);
    command
        .args(["run", "--headless", "--lab"])
        .arg(lab.folder());
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(log);
    // In a group of its own, it gets neither the terminal's Ctrl-C nor its hang-up.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    // DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(&mut command, 0x0000_0208);
    let (mut child, start) = (
        command.spawn().wrap_err("cannot start the collector")?,
        Instant::now(),
    );
    loop {
        let has_ended = child.try_wait()?.is_some();
        if let Some(client) = Client::attach(folder)? {
            return Ok(client);
        }
        if has_ended || start.elapsed() > PATIENCE {
            let said = fs::read_to_string(&log_path)?;
            bail!(
                "the collector did not start: {}",
                said.trim().trim_start_matches("error: ")
            );
        }
        std::thread::sleep(POLL);
    }
}
