//! The one place that starts a process: without secrets, under a time limit, and in a group that ends with it.

use std::{
    collections::BTreeMap,
    ffi::{OsStr, OsString},
    io::{self, PipeReader, Read, Write},
    path::Path,
    process::{Child, Command, Stdio},
    sync::{Arc, Mutex, PoisonError, mpsc},
    thread,
    time::{Duration, Instant},
};

use regraft_plan::{Error, Monitor, Result};

use crate::{platform, secrets};

const TICK: Duration = Duration::from_millis(50);
/// Past this, the middle of a process's output is dropped.
const OUTPUT_LIMIT: usize = 128 << 20;
/// A git hook sets these, and they would lead git from the shadow back to the user's repository.
const GIT_LOCATIONS: &[&str] = &["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"];

/// The variables of a child process. The only way to get one filters out the secrets.
#[derive(Clone)]
pub(crate) struct Environment {
    variables: BTreeMap<OsString, OsString>,
    pub withheld: Vec<String>,
}

impl Environment {
    pub fn inherited(passed: &[String]) -> Self {
        let (variables, withheld) = secrets::split(passed);
        let mut environment = Self { variables, withheld };
        GIT_LOCATIONS.iter().for_each(|name| environment.remove(name));
        environment
    }

    pub fn get(&self, name: &str) -> Option<&OsStr> {
        self.variables.get(OsStr::new(name)).map(OsString::as_os_str)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&OsString, &OsString)> {
        self.variables.iter()
    }

    pub fn set(&mut self, name: impl Into<OsString>, value: impl Into<OsString>) {
        self.variables.insert(name.into(), value.into());
    }

    pub fn remove(&mut self, name: &str) {
        self.variables.remove(OsStr::new(name));
    }

    pub fn prepend(&mut self, name: &str, value: impl Into<OsString>, separator: &str) {
        let mut value = value.into();
        if let Some(rest) = self.get(name).filter(|rest| !rest.is_empty()) {
            value.extend([OsStr::new(separator), rest]);
        }
        self.set(name, value);
    }

    pub fn prepend_path(&mut self, name: &str, folder: &Path) {
        self.prepend(name, folder, platform::PATH_SEPARATOR);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Streams {
    Apart,
    /// Standard error goes into standard output, in the order written.
    Merged,
}

pub(crate) struct Launch<'a> {
    pub program: &'a OsStr,
    pub args: &'a [OsString],
    pub folder: &'a Path,
    pub environment: &'a Environment,
    pub input: Option<&'a [u8]>,
    pub streams: Streams,
    pub limit: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    Exited(i32),
    Signalled,
    TimedOut,
}

pub(crate) struct Finished {
    pub ending: Ending,
    pub stdout: String,
    pub stderr: String,
}

pub(crate) fn run(launch: &Launch, monitor: &Monitor) -> Result<Finished> {
    monitor.check()?;
    let (mut child, stdout, stderr) = start(launch).map_err(|cause| Error::io("start", launch.program, &cause))?;
    if let (Some(mut pipe), Some(input)) = (child.stdin.take(), launch.input.map(<[u8]>::to_vec)) {
        thread::spawn(move || pipe.write_all(&input));
    }
    let ending = wait(child, launch.limit, monitor)?;
    Ok(Finished { ending, stdout: stdout.finish(), stderr: stderr.finish() })
}

/// Runs a command line through the shell.
pub(crate) fn shell(
    line: &str,
    folder: &Path,
    environment: &Environment,
    limit: Duration,
    monitor: &Monitor,
) -> Result<Finished> {
    let [program, flag] = platform::SHELL;
    let (program, args) = (program.as_ref(), &[flag.into(), line.into()]);
    run(&Launch { program, args, folder, environment, input: None, streams: Streams::Merged, limit }, monitor)
}

fn start(launch: &Launch) -> io::Result<(Child, Capture, Capture)> {
    let ((out, out_end), (err, err_end)) = (io::pipe()?, io::pipe()?);
    let err_end = if launch.streams == Streams::Merged { out_end.try_clone()? } else { err_end };
    let mut command = Command::new(launch.program);
    command.args(launch.args).current_dir(launch.folder).stdout(out_end).stderr(err_end);
    command.env_clear().envs(launch.environment.iter()).env("PWD", launch.folder);
    command.stdin(if launch.input.is_some() { Stdio::piped() } else { Stdio::null() });
    platform::lead_group(&mut command);
    Ok((command.spawn()?, Capture::of(out), Capture::of(err)))
}

fn wait(mut child: Child, limit: Duration, monitor: &Monitor) -> Result<Ending> {
    let (leader, started) = (child.id(), Instant::now());
    let (sender, exit) = mpsc::channel();
    thread::spawn(move || sender.send(child.wait()));
    loop {
        if let Ok(status) = exit.recv_timeout(TICK) {
            platform::end_group(leader);
            return Ok(status.ok().and_then(|status| status.code()).map_or(Ending::Signalled, Ending::Exited));
        }
        let wanted = monitor.check();
        if wanted.is_err() || started.elapsed() > limit {
            platform::end_family(leader);
            let _ = exit.recv_timeout(Duration::from_secs(5));
            return wanted.map(|()| Ending::TimedOut);
        }
    }
}

struct Capture {
    bytes: Arc<Mutex<Vec<u8>>>,
    closed: mpsc::Receiver<()>,
}

impl Capture {
    fn of(mut pipe: PipeReader) -> Self {
        let bytes = Arc::<Mutex<Vec<u8>>>::default();
        let (sink, (close, closed)) = (Arc::clone(&bytes), mpsc::channel());
        thread::spawn(move || {
            let mut chunk = vec![0; 1 << 16];
            loop {
                let count = match pipe.read(&mut chunk) {
                    Err(cause) if cause.kind() == io::ErrorKind::Interrupted => continue,
                    Ok(0) | Err(_) => return close.send(()),
                    Ok(count) => count,
                };
                let mut bytes = sink.lock().unwrap_or_else(PoisonError::into_inner);
                bytes.extend_from_slice(&chunk[..count]);
                if bytes.len() > OUTPUT_LIMIT {
                    bytes.drain(OUTPUT_LIMIT / 4..OUTPUT_LIMIT * 3 / 4);
                }
            }
        });
        Self { bytes, closed }
    }

    fn finish(self) -> String {
        // A daemon that left the group may hold the pipe open for ever.
        let _ = self.closed.recv_timeout(Duration::from_secs(2));
        String::from_utf8_lossy(&self.bytes.lock().unwrap_or_else(PoisonError::into_inner)).into_owned()
    }
}
