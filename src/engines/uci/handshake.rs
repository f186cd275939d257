//! Starting an engine: from the command line to its first `readyok`.

use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use super::connection::{Connection, NoAnswer, Until};
use super::info::Words;
use super::log_file::LogFile;
use super::options::Declared;
use super::pondering::PONDER;
use super::transcript::Transcript;
use crate::base::os::Ending;
use crate::base::{Cause, Error, NoticeQueue, printable};
use crate::chess::Variant;
use crate::engines::bundle::Bundle;
use crate::engines::{CHESS960, SOFT_NODES};

/// An engine that takes longer over `isready` is not charged for it.
const PROMPT_READYOK: Duration = Duration::from_micros(500);
const SHOWN_LINES: usize = 10;

/// How to start one instance of an engine.
#[derive(Clone, Copy)]
pub(crate) struct Launch<'a> {
    pub(crate) name: &'a str,
    pub(crate) program: &'a Bundle,
    /// The program is a shared library, which a child process serves.
    pub(crate) is_library: bool,
    pub(crate) options: &'a [(String, String)],
    /// An option that the engine would not take is left out, not refused.
    pub(crate) lenient: bool,
    pub(crate) variant: Variant,
    pub(crate) short_history: bool,
    pub(crate) ponders: bool,
    pub(crate) timeout: Duration,
    pub(crate) log: Option<&'a Path>,
    /// Tells this instance's lines apart in the log.
    pub(crate) slot: usize,
    pub(crate) cancelled: &'a AtomicBool,
    pub(crate) notices: &'a NoticeQueue,
}

/// An engine that is ready for its first game.
pub(crate) struct Handshake {
    pub(crate) connection: Connection,
    pub(crate) declared: Declared,
    /// The `setoption` lines that it was sent.
    pub(super) setup: String,
    pub(super) slow_to_ready: bool,
}

impl Launch<'_> {
    pub(crate) fn start(&self) -> Result<Handshake, Error> {
        self.handshake_on(self.open()?)
    }

    /// Starts the program, and leaves it to load while the caller does something else.
    pub(crate) fn open(&self) -> Result<Connection, Error> {
        let mut connection = self.spawn(&[])?;
        connection.send(b"uci\n");
        Ok(connection)
    }

    /// With these after its own arguments.
    pub(super) fn spawn(&self, arguments: &[&str]) -> Result<Connection, Error> {
        let name = self.name;
        let changed = self.program.changed_files(name, self.options, self.notices)?;
        let (mut program, mut options) = (self.program.clone(), self.options.to_vec());
        let old_version =
            (!changed.is_empty()).then(|| program.lay_out_old_version(&mut options, &changed)).transpose();
        let old_version = old_version.map_err(|cause| {
            Error::aborted(format!("{name}: cannot use the copy of its old files: {cause}; put them back"))
        })?;
        let mut command = program.command(self.is_library);
        command.args(arguments);
        let started = Path::new(command.get_program()).to_owned();
        let open = |path: Option<&Path>| path.map(|path| LogFile::open(path, self.notices)).transpose();
        let transcript = Transcript::new(open(self.log)?, format!("{name}#{}", self.slot));
        let mut connection = Connection::open(command, transcript, open(self.program.stderr.as_deref())?)
            .map_err(|cause| {
                Error::aborted(format!("{name} did not start: {}: {cause}", started.display()))
            })?;
        (connection.options, connection.old_version) = (options, old_version);
        Ok(connection)
    }

    pub(super) fn handshake_on(&self, mut connection: Connection) -> Result<Handshake, Error> {
        let until = Until { deadline: Instant::now() + self.timeout, cancelled: self.cancelled };
        let declared = read_declarations(&mut connection, until)
            .map_err(|why| self.failed(&mut connection, "uciok", why))?;
        let setup = self.setup_commands(&declared, &connection.options)?;
        // Options may load files, and some engines drop commands that come meanwhile.
        let mut quickest = self.ping(&mut connection, &setup, until)?;
        quickest = quickest.min(self.ping(&mut connection, "ucinewgame\n", until)?);
        // Both had work to do, so they may not show how soon it can answer.
        for _ in 0..2 {
            if quickest > PROMPT_READYOK {
                quickest = quickest.min(self.ping(&mut connection, "", until)?);
            }
        }
        connection.transcript.flush();
        Ok(Handshake { connection, declared, setup, slow_to_ready: quickest > PROMPT_READYOK })
    }

    /// Sends the commands and `isready`, and says how long `readyok` took.
    fn ping(&self, connection: &mut Connection, commands: &str, until: Until<'_>) -> Result<Duration, Error> {
        let sent_at = connection.send(format!("{commands}isready\n").as_bytes());
        await_word(connection, b"readyok", until).map_err(|why| self.failed(connection, "readyok", why))?;
        Ok(sent_at.elapsed())
    }

    fn setup_commands(&self, declared: &Declared, options: &[(String, String)]) -> Result<String, Error> {
        let (engine, chess960) = (self.name.to_owned(), self.variant == Variant::Chess960);
        let refused = |cause: String| Error::input(format!("{}: {cause}", self.name));
        let mut commands = String::new();
        for (name, value) in
            options.iter().filter(|(name, value)| !self.lenient || declared.command(name, value).is_ok())
        {
            if name == SOFT_NODES && declared.default_of(name).is_none() {
                return Err(Cause::NoSoftNodes { engine }.input());
            }
            commands += &declared.command(name, value).map_err(refused)?;
            if name.eq_ignore_ascii_case(CHESS960) && value.eq_ignore_ascii_case("true") != chess960 {
                return Err(Cause::OptionContradictsVariant { engine }.input());
            }
        }
        if self.ponders {
            match declared.command(PONDER, "true") {
                Ok(command) => commands += &command,
                Err(_) if self.lenient => {}
                Err(_) => {
                    return Err(refused(format!(
                        "it cannot ponder: it has no option {PONDER}; leave out ponder="
                    )));
                }
            }
        }
        if chess960 {
            commands += &declared
                .command(CHESS960, "true")
                .map_err(|_| refused(format!("it cannot play Chess960: it has no option {CHESS960}")))?;
        }
        Ok(commands)
    }

    fn failed(&self, connection: &mut Connection, awaited: &'static str, no_answer: NoAnswer) -> Error {
        let (engine, mut last_output) = (self.name.to_owned(), String::new());
        let (lines, stderr) = connection.kill();
        if let Some(message) = self.is_library.then(|| host_message(&no_answer, &stderr)).flatten() {
            return Error::input(message);
        }
        for (title, text) in [("The last protocol lines", lines), ("Its standard error", stderr)] {
            let lines: Vec<&str> = text.lines().collect();
            if !lines.is_empty() {
                last_output += &format!("\n{title}:");
            }
            for line in &lines[lines.len().saturating_sub(SHOWN_LINES)..] {
                last_output += "\n  ";
                last_output.push_str(&printable(line, 200));
            }
        }
        let cause = match no_answer {
            NoAnswer::Ended(how) => format!("it {how} before {awaited}"),
            NoAnswer::Cancelled => "the run was stopped".to_owned(),
            NoAnswer::Deadline => {
                return Cause::SlowStart {
                    engine,
                    awaited,
                    seconds: self.timeout.as_secs_f64(),
                    last_output,
                }
                .aborted();
            }
        };
        Error::aborted(format!("{engine} did not start: {cause}{last_output}"))
    }
}

/// Why the child that serves a library has given up, in the words that we would use in process.
pub(super) fn host_message(no_answer: &NoAnswer, stderr: &str) -> Option<String> {
    let message = stderr.lines().rev().find_map(|line| line.strip_prefix("error: "))?;
    matches!(no_answer, NoAnswer::Ended(Ending::Code(2))).then(|| printable(message, 1000))
}

fn read_declarations(connection: &mut Connection, until: Until<'_>) -> Result<Declared, NoAnswer> {
    let mut declared = Declared::default();
    loop {
        let mut words = Words(connection.next_line(until)?);
        match words.next() {
            Some(b"uciok") => return Ok(declared),
            Some(b"option") => declared.add(&String::from_utf8_lossy(words.0)),
            _ => {}
        }
    }
}

/// Discards lines up to and including one that begins with `word`.
pub(crate) fn await_word(connection: &mut Connection, word: &[u8], until: Until<'_>) -> Result<(), NoAnswer> {
    while Words(connection.next_line(until)?).next() != Some(word) {}
    Ok(())
}
