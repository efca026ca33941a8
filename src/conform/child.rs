//! An engine in a child process, which speaks JSON lines on its standard input and output.

use super::Declaration;
use super::connection::{ConformError, Connection, Patience, Replies, Silence};
use super::declaration::VERSION;
use super::messages::{Reply, Request};
use crate::run::Deadline;
use serde::de::DeserializeOwned;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

/// A command such as `dotnet run` builds before it answers, so the first reply may take this many timeouts.
const STARTING_TIMEOUTS: u32 = 24;
const SHORT_TIMEOUT: Duration = Duration::from_millis(100);
/// How often a wait looks at whether the search has been ended.
const POLLING: Duration = Duration::from_millis(50);
const LONGEST_LINE: u64 = 16 << 20;
const KEPT_ERROR_BYTES: usize = 2000;

/// Every running child by its process id, so that a signal's handler can end them too.
static CHILDREN: Mutex<BTreeMap<u32, Child>> = Mutex::new(BTreeMap::new());

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends every child. This is for a process that is about to exit without unwinding.
pub fn kill_children() {
    std::mem::take(&mut *locked(&CHILDREN)).into_values().for_each(|child| _ = kill(child));
}

/// Ends a child, and on Unix all that it has started, and gives how it ended.
fn kill(mut child: Child) -> String {
    #[cfg(unix)]
    let _ =
        rustix::process::kill_process_group(rustix::process::Pid::from_child(&child), rustix::process::Signal::KILL);
    let _ = child.kill();
    child.wait().map_or_else(|cause| cause.to_string(), |status| status.to_string())
}

/// A running child. Threads write to it and read from it, so that no full pipe can block the harness.
struct Process {
    id: u32,
    input: mpsc::Sender<Vec<u8>>,
    lines: mpsc::Receiver<Vec<u8>>,
    errors: Arc<Mutex<Vec<u8>>>,
    /// It is disconnected when the child's standard error has been read to its end.
    errors_end: mpsc::Receiver<()>,
}

impl Process {
    fn start(program: &OsString, arguments: &[OsString]) -> io::Result<Self> {
        let mut command = Command::new(program);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child =
            command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let (id, pipes) = (child.id(), child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take()));
        locked(&CHILDREN).insert(id, child);
        let ((input, to_write), (was_read, lines), (ending, errors_end)) =
            (mpsc::channel::<Vec<u8>>(), mpsc::sync_channel(256), mpsc::channel());
        let process = Self { id, input, lines, errors: Arc::default(), errors_end };
        let ((mut stdin, stdout), mut stderr) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        thread::spawn(move || to_write.iter().try_for_each(|bytes| stdin.write_all(&bytes)));
        thread::spawn(move || {
            let (mut stdout, mut line) = (BufReader::new(stdout), Vec::new());
            while stdout.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).is_ok_and(|count| count > 0)
                && was_read.send(std::mem::take(&mut line)).is_ok()
            {}
        });
        let errors = process.errors.clone();
        thread::spawn(move || {
            let (mut chunk, _ending) = ([0; 4096], ending);
            while let Ok(count @ 1..) = stderr.read(&mut chunk) {
                let mut errors = locked(&errors);
                errors.extend(&chunk[..count]);
                let excess = errors.len().saturating_sub(KEPT_ERROR_BYTES);
                errors.drain(..excess);
            }
        });
        Ok(process)
    }

    /// Ends the child, and gives how it ended and the end of its standard error.
    fn end(&mut self) -> (String, String) {
        let child = locked(&CHILDREN).remove(&self.id);
        let status = child.map(kill).unwrap_or_default();
        let _ = self.errors_end.recv_timeout(SHORT_TIMEOUT);
        let errors = String::from_utf8_lossy(&locked(&self.errors)).into_owned();
        let lines: String = errors.lines().map(|line| format!("\n  | {}", printable(line))).collect();
        (status, if lines.is_empty() { lines } else { format!("\n  The end of its standard error:{lines}") })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}

fn printable(text: &str) -> String {
    text.chars().take(600).map(|c| if c.is_control() { ' ' } else { c }).collect::<String>().trim_end().into()
}

/// An engine that a command runs. It is started when first needed, and again after a crash or a hang.
pub struct ChildProcess {
    command: Vec<OsString>,
    timeout: Duration,
    deadline: Deadline,
    process: Option<Process>,
    slowest: Duration,
    /// The lines that it sent in the last case.
    received: Vec<Vec<u8>>,
}

impl ChildProcess {
    /// `timeout` is how long one reply may take, and `deadline` ends any wait.
    pub fn new(command: &[OsString], timeout: Duration, deadline: Deadline) -> Self {
        Self {
            command: command.into(),
            timeout,
            deadline,
            process: None,
            slowest: Duration::ZERO,
            received: Vec::new(),
        }
    }

    fn send<'a>(&mut self, requests: impl Iterator<Item = &'a Request>) {
        let mut bytes = Vec::new();
        for request in [Request::Reset { version: VERSION }].iter().chain(requests.map(|request| request as &Request)) {
            let _ = serde_json::to_writer(&mut bytes, request);
            bytes.push(b'\n');
        }
        // A child that has gone is noticed when its reply does not come.
        self.process.iter().for_each(|process| _ = process.input.send(std::mem::take(&mut bytes)));
    }

    /// Waits for a line that is not blank. If none comes, the child is ended.
    fn line(&mut self, timeout: Duration) -> Result<Vec<u8>, Silence> {
        let (started, mut process) = (Instant::now(), self.process.take().ok_or(Silence::Abandoned)?);
        while !self.deadline.has_passed() {
            match process.lines.recv_timeout(POLLING.min(timeout)) {
                Ok(line) if !line.trim_ascii().is_empty() => {
                    self.process = Some(process);
                    return Ok(line);
                }
                Err(RecvTimeoutError::Disconnected) => {
                    // A child closes its output a moment before it exits, and killing it then would hide its status.
                    let _ = process.errors_end.recv_timeout(SHORT_TIMEOUT);
                    let (status, errors) = process.end();
                    return Err(Silence::Crashed(format!("the engine ended with {status}{errors}")));
                }
                _ if started.elapsed() >= timeout => {
                    let time = humantime::format_duration(timeout);
                    return Err(Silence::Hung(format!("the engine gave no reply in {time}{}", process.end().1)));
                }
                _ => {}
            }
        }
        Err(Silence::Abandoned)
    }

    fn parse<T: DeserializeOwned>(&mut self, line: &[u8], command: &str) -> Result<T, ConformError> {
        // A console on Windows may start its output with a byte-order mark.
        serde_json::from_slice(line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(line)).map_err(|cause| {
            let errors = self.process.take().map(|mut process| process.end().1).unwrap_or_default();
            ConformError(format!(
                "{}{errors}",
                wrong_line(line, &format!("its answer to `{command}` is wrong: {cause}"))
            ))
        })
    }
}

fn wrong_line(line: &[u8], cause: &str) -> String {
    let sent = printable(&String::from_utf8_lossy(line));
    let advice =
        if line.contains(&b'{') { "" } else { "\n  Only answers go to standard output. Send logs to standard error." };
    format!("the engine does not speak the protocol: {cause}\n  It sent: {sent}{advice}")
}

impl Connection for ChildProcess {
    fn declaration(&mut self) -> Result<Declaration, ConformError> {
        let (program, arguments) = self.command.split_first().ok_or(ConformError("no command was given".into()))?;
        let cannot = |cause| ConformError(format!("cannot start {}: {cause}", program.display()));
        self.process = Some(Process::start(program, arguments).map_err(cannot)?);
        self.send(std::iter::empty());
        match self.line(self.timeout.saturating_mul(STARTING_TIMEOUTS)) {
            Ok(line) => self.parse(&line, "reset"),
            Err(Silence::Crashed(cause)) => Err(ConformError(format!("before it answered `reset`, {cause}"))),
            Err(Silence::Hung(cause)) => Err(ConformError(format!("is each line flushed? To `reset`, {cause}"))),
            Err(Silence::Abandoned) => Err(ConformError("the search ended before the engine answered `reset`".into())),
        }
    }

    fn play(&mut self, requests: &[Request], patience: Patience) -> Result<Replies, ConformError> {
        if self.process.is_none() && !self.deadline.has_passed() {
            self.declaration()
                .map(drop)
                .or_else(|error| if self.deadline.has_passed() { Ok(()) } else { Err(error) })?;
        }
        let short = SHORT_TIMEOUT.max(self.slowest * 4).min(self.timeout);
        let timeout = if patience == Patience::Full { self.timeout } else { short };
        self.send(requests.iter());
        self.received.clear();
        let (mut replies, mut silence) = (Vec::new(), self.line(timeout).err());
        while let Some(request) = requests.get(replies.len()).filter(|_| silence.is_none()) {
            let started = Instant::now();
            match self.line(timeout) {
                Ok(line) => {
                    self.slowest = self.slowest.max(started.elapsed());
                    replies.push(self.parse::<Reply>(&line, request.command())?);
                    self.received.push(line);
                }
                Err(cause) => silence = Some(cause),
            }
        }
        Ok(Replies { replies, silence })
    }

    fn incomplete(&self, place: usize, cause: &str) -> ConformError {
        ConformError(wrong_line(self.received.get(place).map_or(&[], Vec::as_slice), cause))
    }
}
