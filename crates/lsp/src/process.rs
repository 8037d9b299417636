//! Running a tool to its end.

use std::{
    io::Read,
    process::{Command, Stdio},
    thread,
    time::Duration,
};

use regraft_plan::{Error, Monitor, Result};

/// What the command printed, or else why it could not start or what it complained of. Only cancelling is an error.
pub fn run(command: &mut Command, monitor: &Monitor) -> Result<Result<String, String>> {
    let program = command.get_program().to_owned();
    let mut child = match command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn() {
        Ok(child) => child,
        Err(cause) => return Ok(Err(format!("cannot start {}: {cause}", program.display()))),
    };
    let (stdout, stderr) = (read_aside(child.stdout.take()), read_aside(child.stderr.take()));
    let status = loop {
        if let Err(interrupted) = monitor.check() {
            let _ = child.kill().and_then(|()| child.wait());
            return Err(interrupted);
        }
        match child.try_wait().map_err(|cause| Error::io("wait for", &program, &cause))? {
            Some(status) => break status,
            None => thread::sleep(Duration::from_millis(3)),
        }
    };
    let text = |reader: thread::JoinHandle<String>| reader.join().unwrap_or_default().trim().to_owned();
    Ok(if status.success() { Ok(text(stdout)) } else { Err(text(stderr)) })
}

fn read_aside(stream: Option<impl Read + Send + 'static>) -> thread::JoinHandle<String> {
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = stream.map(|mut stream| stream.read_to_end(&mut bytes));
        String::from_utf8_lossy(&bytes).into_owned()
    })
}
