//! A server's process and the messages that pass to and from it.

use std::{
    collections::{HashMap, VecDeque},
    io::{self, BufRead, BufReader, Read},
    process::{Command, Stdio},
    sync::{Arc, Mutex, PoisonError},
    thread,
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, unbounded};
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use process_wrap::std::{ChildWrapper, CommandWrap};
use regraft_plan::{Error, Monitor, Result};
use serde_json::Value;

use crate::engine_failed;

/// How often a wait looks for a cancellation.
const TICK: Duration = Duration::from_millis(50);
/// Requests in flight at once: enough to keep a server's threads busy, few enough that a retry is cheap.
const WINDOW: usize = 64;
/// How often one request is asked again after the server dropped it because its state changed.
const RETRIES: usize = 200;
const KEPT_LOG_LINES: usize = 8;

pub struct Connection {
    name: &'static str,
    child: Box<dyn ChildWrapper>,
    outgoing: Sender<Message>,
    incoming: Receiver<Message>,
    log: Arc<Mutex<VecDeque<String>>>,
    settings: Value,
    /// The last notification of each method.
    notices: HashMap<String, Value>,
    last_id: i32,
    patience: Duration,
    pub(crate) monitor: Monitor,
}

impl Connection {
    pub(crate) fn spawn(
        name: &'static str,
        mut command: Command,
        settings: Value,
        patience: Duration,
        monitor: Monitor,
    ) -> Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let program = command.get_program().to_owned();
        let mut child = spawn_group(command).map_err(|cause| Error::io("start", program, &cause))?;
        let pipes = (child.stdin().take(), child.stdout().take(), child.stderr().take());
        let (Some(mut stdin), Some(stdout), Some(stderr)) = pipes else {
            return Err(Error::bug(format!("{name} was started without pipes")));
        };

        // Writing has a thread of its own, so that a server that stops reading cannot block a time-out.
        let (outgoing, to_write) = unbounded::<Message>();
        thread::spawn(move || to_write.iter().try_for_each(|message| message.write(&mut stdin)));
        let (read, incoming) = unbounded();
        thread::spawn(move || {
            let mut stdout = BufReader::new(stdout);
            std::iter::from_fn(|| Message::read(&mut stdout).ok().flatten()).all(|message| read.send(message).is_ok())
        });
        let log = keep_last_lines(name, stderr);
        let notices = HashMap::new();
        Ok(Self { name, child, outgoing, incoming, log, settings, notices, last_id: 0, patience, monitor })
    }

    pub(crate) fn is_alive(&mut self) -> bool {
        matches!(self.child.try_wait(), Ok(None))
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification { method: method.into(), params }.into());
    }

    /// One request, which the server must not refuse.
    pub(crate) fn request(&mut self, method: &str, params: Value) -> Result<Value> {
        Ok(self.batch(method, &[params])?.pop().unwrap_or_default())
    }

    /// Many requests at once, none of which the server may refuse. The answers are in the same order.
    pub fn batch(&mut self, method: &str, params: &[Value]) -> Result<Vec<Value>> {
        let answers: Result<_, String> = self.try_batch(method, params)?.into_iter().collect();
        answers.map_err(|refusal| self.failure(&format!("failed on {method}: {refusal}")))
    }

    /// Like [`Connection::batch`], for a method whose refusal is an answer. It comes with the server's message.
    pub fn try_batch(&mut self, method: &str, params: &[Value]) -> Result<Vec<Result<Value, String>>> {
        let mut answers = vec![Ok(Value::Null); params.len()];
        let mut queue: VecDeque<(usize, usize)> = (0..params.len()).map(|index| (index, 0)).collect();
        let mut in_flight = HashMap::new();
        let mut since = Instant::now();
        while !(queue.is_empty() && in_flight.is_empty()) {
            while in_flight.len() < WINDOW
                && let Some((index, tries)) = queue.pop_front()
            {
                self.last_id += 1;
                let id = RequestId::from(self.last_id);
                in_flight.insert(id.clone(), (index, tries));
                self.send(Request { id, method: method.into(), params: params[index].clone() }.into());
            }
            let Some(response) = self.receive(since)? else { continue };
            let Some((index, tries)) = in_flight.remove(&response.id) else { continue };
            since = Instant::now();
            match response.response_result {
                Ok(answer) => answers[index] = Ok(answer),
                Err(error) if !was_dropped(error.code) => answers[index] = Err(error.message),
                Err(_) if tries < RETRIES => queue.push_back((index, tries + 1)),
                Err(_) => return Err(self.failure(&format!("keeps dropping {method}"))),
            }
        }
        Ok(answers)
    }

    /// Waits until the last notification of `method` is `wanted`, and gives it. One that came earlier counts.
    pub fn wait_for(&mut self, method: &str, wanted: impl Fn(&Value) -> bool) -> Result<Value> {
        let since = Instant::now();
        loop {
            match self.notices.get(method) {
                Some(notice) if self.incoming.is_empty() && wanted(notice) => return Ok(notice.clone()),
                _ => self.receive(since)?,
            };
        }
    }

    /// The error for a server that `did` something wrong, with the end of its log.
    pub fn failure(&self, did: &str) -> Error {
        let log = self.log.lock().unwrap_or_else(PoisonError::into_inner);
        let log: String = log.iter().map(|line| format!("\n  {line}")).collect();
        engine_failed(format!("{} {did}{log}", self.name))
    }

    /// A server that is gone shows when its answer is awaited.
    fn send(&self, message: Message) {
        let _ = self.outgoing.send(message);
    }

    /// Handles one message, or none within a tick.
    fn receive(&mut self, since: Instant) -> Result<Option<Response>> {
        self.monitor.check()?;
        if since.elapsed() > self.patience {
            return Err(self.failure(&format!("gave no answer in {} s", self.patience.as_secs())));
        }
        match self.incoming.recv_timeout(TICK) {
            Ok(Message::Response(response)) => return Ok(Some(response)),
            Ok(Message::Request(request)) => self.send(self.reply_to(request).into()),
            Ok(Message::Notification(notice)) => drop(self.notices.insert(notice.method, notice.params)),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                // Its last words come through another pipe.
                thread::sleep(TICK);
                return Err(self.failure("stopped before it answered"));
            }
        }
        Ok(None)
    }

    /// Registrations, progress and refreshes are all acknowledged with `null`.
    fn reply_to(&self, request: Request) -> Response {
        let section = |item: &Value| match item["section"].as_str() {
            Some(section) => self.settings[section].clone(),
            None => self.settings.clone(),
        };
        let items = request.params["items"].as_array().filter(|_| request.method == "workspace/configuration");
        Response::new_ok(request.id, items.map(|items| items.iter().map(section).collect::<Vec<_>>()))
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let _ = self.child.kill();
    }
}

fn was_dropped(code: i32) -> bool {
    [ErrorCode::ContentModified, ErrorCode::ServerCancelled, ErrorCode::RequestCanceled]
        .map(|c| c as i32)
        .contains(&code)
}

/// In a group of its own, so that ending it also ends the compilers that it started.
fn spawn_group(command: Command) -> io::Result<Box<dyn ChildWrapper>> {
    let mut command = CommandWrap::from(command);
    #[cfg(unix)]
    command.wrap(process_wrap::std::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(process_wrap::std::JobObject);
    command.spawn()
}

fn keep_last_lines(name: &'static str, stream: impl Read + Send + 'static) -> Arc<Mutex<VecDeque<String>>> {
    let log = Arc::new(Mutex::new(VecDeque::new()));
    let shared = Arc::clone(&log);
    thread::spawn(move || {
        for line in BufReader::new(stream).split(b'\n').map_while(io::Result::ok) {
            let line = String::from_utf8_lossy(&line).into_owned();
            tracing::debug!("{name}: {line}");
            let mut log = shared.lock().unwrap_or_else(PoisonError::into_inner);
            if log.len() == KEPT_LOG_LINES {
                log.pop_front();
            }
            log.push_back(line);
        }
    });
    log
}
