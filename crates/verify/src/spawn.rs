//! The one place that starts a process: without secrets, under a time limit, and in a group that ends with it.

use std::{
    io::{self, PipeReader, Read, Write},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::{
        Arc,
        mpsc::{self, Receiver, RecvTimeoutError, SyncSender},
    },
    thread,
    time::{Duration, Instant},
};

use process_wrap::std::{ChildWrapper, CommandWrap};
use regraft_model::testing::Variables;
use regraft_plan::{Error, Monitor, Result};

use crate::{platform, secrets};

const TICK: Duration = Duration::from_millis(50);
/// A process that has closed its output is about to end, so it is looked at this often.
const LAST_TICK: Duration = Duration::from_millis(1);
/// How long output is awaited after the end. A daemon that left the group may hold the pipe open for ever.
const LINGER: Duration = Duration::from_secs(2);
/// Past this, the middle of a compiler's output is dropped.
const OUTPUT_LIMIT: usize = 128 << 20;
/// A git hook sets these, and they would lead git from the shadow back to the user's repository.
const GIT_LOCATIONS: &[&str] = &["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"];

/// What a child process gets. The only way to make one filters out the secrets.
#[derive(Clone)]
pub(crate) struct Environment {
    pub variables: Variables,
    pub withheld: Vec<String>,
    /// If set, the process can write nowhere else.
    pub writable: Option<Arc<[PathBuf]>>,
}

impl Environment {
    pub fn inherited(passed: &[String]) -> Self {
        let (kept, withheld) = secrets::split(passed);
        let mut variables = Variables::default();
        kept.into_iter().for_each(|(name, value)| variables.set(name, value));
        GIT_LOCATIONS.iter().for_each(|name| variables.remove(name));
        Self { variables, withheld, writable: None }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Streams {
    Apart,
    /// Standard error goes into standard output, in the order written.
    Merged,
}

pub(crate) struct Launch<'a> {
    pub command: Command,
    pub folder: &'a Path,
    pub environment: &'a Environment,
    pub input: Option<&'a [u8]>,
    pub streams: Streams,
    pub limit: Limit,
}

/// When a process is ended.
#[derive(Clone, Copy)]
pub(crate) struct Limit {
    pub total: Duration,
    /// For how long it may print nothing.
    pub silence: Duration,
}

impl From<Duration> for Limit {
    fn from(total: Duration) -> Self {
        Self { total, silence: total }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ProcessEnding {
    Exited(i32),
    Signalled,
    TimedOut,
}

pub(crate) struct Finished {
    pub ending: ProcessEnding,
    pub stdout: String,
    pub stderr: String,
}

#[derive(Clone, Copy)]
enum Stream {
    Out,
    Err,
}

/// A piece of a process's output.
type Chunk = (Stream, Vec<u8>);

/// Runs a program whose output is its answer, and so is gathered.
pub(crate) fn run(launch: Launch, monitor: &Monitor) -> Result<Finished> {
    let mut printed = [Vec::new(), Vec::new()];
    let ending = follow(launch, monitor, |stream, chunk| {
        let bytes: &mut Vec<u8> = &mut printed[stream as usize];
        bytes.extend_from_slice(chunk);
        if bytes.len() > OUTPUT_LIMIT {
            bytes.drain(OUTPUT_LIMIT / 4..OUTPUT_LIMIT * 3 / 4);
        }
    })?;
    let [stdout, stderr] = printed.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ok(Finished { ending, stdout, stderr })
}

/// Runs a command line through the shell. `hear` gets its output as it comes, and nothing else keeps any.
pub(crate) fn shell(
    line: &str,
    folder: &Path,
    environment: &Environment,
    limit: Limit,
    monitor: &Monitor,
    mut hear: impl FnMut(&[u8]),
) -> Result<ProcessEnding> {
    let command = platform::shell(line);
    let launch = Launch { command, folder, environment, input: None, streams: Streams::Merged, limit };
    follow(launch, monitor, |_, chunk| hear(chunk))
}

fn follow(launch: Launch, monitor: &Monitor, mut hear: impl FnMut(Stream, &[u8])) -> Result<ProcessEnding> {
    monitor.check()?;
    let (program, limit) = (launch.command.get_program().to_owned(), launch.limit);
    let (mut group, output) = start(launch).map_err(|cause| Error::io("start", &program, &cause))?;
    let (started, mut last_heard) = (Instant::now(), Instant::now());
    let outcome = loop {
        match output.recv_timeout(TICK) {
            Ok((stream, chunk)) => {
                hear(stream, &chunk);
                last_heard = Instant::now();
            }
            Err(RecvTimeoutError::Disconnected) => thread::sleep(LAST_TICK),
            Err(RecvTimeoutError::Timeout) => {}
        }
        match group.try_wait() {
            Ok(Some(status)) => break Ok(status.code().map_or(ProcessEnding::Signalled, ProcessEnding::Exited)),
            Ok(None) => {}
            Err(cause) => break Err(Error::io("wait for", &program, &cause)),
        }
        let wanted = monitor.check();
        if wanted.is_err() || started.elapsed() > limit.total || last_heard.elapsed() > limit.silence {
            platform::end_descendants(group.id());
            break wanted.map(|()| ProcessEnding::TimedOut);
        }
    };
    // Also what a finished process has left running.
    _ = group.start_kill();
    _ = group.inner_mut().wait();
    let ended = Instant::now();
    while let Some(left) = LINGER.checked_sub(ended.elapsed())
        && let Ok((stream, chunk)) = output.recv_timeout(left)
    {
        hear(stream, &chunk);
    }
    outcome
}

/// Gives the process with all that it will start, and a channel that closes when its pipes do.
fn start(launch: Launch) -> io::Result<(Box<dyn ChildWrapper>, Receiver<Chunk>)> {
    let Launch { mut command, folder, environment, input, streams, .. } = launch;
    let ((out, out_end), (err, err_end)) = (io::pipe()?, io::pipe()?);
    let err_end = if streams == Streams::Merged { out_end.try_clone()? } else { err_end };
    command.current_dir(folder).stdout(out_end).stderr(err_end);
    command.env_clear().envs(&environment.variables.0).env("PWD", folder);
    command.stdin(if input.is_some() { Stdio::piped() } else { Stdio::null() });
    let spawn = || CommandWrap::from(command).wrap(platform::own_group()).spawn();
    let mut group = match &environment.writable {
        Some(writable) => platform::confined(writable, spawn)?,
        None => spawn()?,
    };
    if let (Some(mut pipe), Some(input)) = (group.stdin().take(), input.map(<[u8]>::to_vec)) {
        thread::spawn(move || pipe.write_all(&input));
    }

    // Bounded, so that a process which prints faster than we read has to wait.
    let (sender, output) = mpsc::sync_channel(8);
    relay(out, Stream::Out, sender.clone());
    relay(err, Stream::Err, sender);
    Ok((group, output))
}

fn relay(mut pipe: PipeReader, stream: Stream, sender: SyncSender<Chunk>) {
    thread::spawn(move || {
        let mut chunk = vec![0; 1 << 16];
        loop {
            match pipe.read(&mut chunk) {
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Ok(0) | Err(_) => return,
                Ok(count) if sender.send((stream, chunk[..count].to_vec())).is_err() => return,
                Ok(_) => {}
            }
        }
    });
}
