//! Progress on standard error, and Ctrl-C.

use std::{
    io::{self, IsTerminal, Write},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use indicatif::{ProgressBar, ProgressStyle};
use regraft_plan::{Event, Monitor};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::show::harmless;

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum)]
pub enum MonitorStyle {
    /// A spinner, when standard error is a terminal
    #[default]
    Auto,
    /// One JSON object a line, for programs
    Json,
    None,
}

pub struct Progress {
    spinner: ProgressBar,
    /// While it is set, a signal ends the process at once.
    idle: Arc<AtomicBool>,
    pub monitor: Monitor,
}

impl Progress {
    pub fn new(style: MonitorStyle) -> Self {
        let on_terminal = style == MonitorStyle::Auto && io::stderr().is_terminal();
        let spinner = if on_terminal { ProgressBar::new_spinner() } else { ProgressBar::hidden() };
        if let Ok(look) = ProgressStyle::with_template("{spinner} {wide_msg} {elapsed}") {
            spinner.set_style(look);
        }
        let shown = spinner.clone();
        let idle = Arc::new(AtomicBool::new(true));
        let monitor = Monitor::new(cancel_on_signal(&idle), move |event| match (style, event) {
            (MonitorStyle::Json, event) => {
                _ = writeln!(io::stderr(), "{}", serde_json::to_string(&event).unwrap_or_default())
            }
            (_, Event::Step { message }) if on_terminal => spin(&shown, &message),
            (_, Event::GateStarted { gate }) if on_terminal => spin(&shown, &format!("Checking {gate}")),
            _ => {}
        });
        Self { spinner, idle, monitor }
    }

    /// During `work` a signal cancels it, so that it can end its tests and roll back its write.
    pub fn catching_signals<T>(&self, work: impl FnOnce() -> T) -> T {
        self.idle.store(false, Ordering::SeqCst);
        let result = work();
        self.idle.store(true, Ordering::SeqCst);
        result
    }

    /// Takes the spinner off the screen until the next step.
    pub fn clear(&self) {
        self.spinner.disable_steady_tick();
        self.spinner.finish_and_clear();
    }
}

fn spin(spinner: &ProgressBar, message: &str) {
    if spinner.is_finished() {
        spinner.reset();
    }
    spinner.enable_steady_tick(Duration::from_millis(100));
    spinner.set_message(harmless(message));
}

fn cancel_on_signal(idle: &Arc<AtomicBool>) -> Arc<AtomicBool> {
    let cancelled = Arc::new(AtomicBool::new(false));
    #[cfg(unix)]
    let signals = [SIGINT, SIGTERM, signal_hook::consts::SIGHUP];
    #[cfg(not(unix))]
    let signals = [SIGINT, SIGTERM];
    for signal in signals {
        _ = signal_hook::flag::register_conditional_shutdown(signal, 130, idle.clone());
        _ = signal_hook::flag::register(signal, cancelled.clone());
    }
    cancelled
}
