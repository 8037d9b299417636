//! The gist of a failure and the places that it points at, from a traceback, a stack or a compiler's output.

use std::{path::Path, sync::LazyLock};

use regex::Regex;
use regraft_plan::{RealPath, RelPath, pattern};

use crate::{Pointer, habitats::Habitats, report::first_line, runners::without_escapes};

/// A place as compilers and stack traces commonly write it.
static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)(?:\(|at |--> |❯ |^)(?:file://)?([^\n():]+\.[A-Za-z]+)(?::(\d+)(?::\d+|$)|\((\d+),\d+\))")
});
static EXCEPTION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^(?:E +| *)((?:[\w.]*(?:Error|Exception)\b(?: \[\w+\])?|error(?:\[\w+\])?|.*: error TS\d+): .*)$")
});

const MOST_FRAMES: usize = 30;
const LONGEST_MESSAGE: usize = 1000;

/// Where a suite ran.
pub(super) struct Scene<'a> {
    pub root: &'a Path,
    pub folder: &'a RelPath,
    pub habitats: &'a Habitats,
}

impl Scene<'_> {
    /// The project's file that a runner means by `path`.
    pub fn file(&self, path: &Path) -> Option<RelPath> {
        if path.is_absolute() {
            return RelPath::within(self.root, path);
        }
        let candidates = [self.folder.clone()].into_iter().chain(self.folder.ancestors());
        candidates.filter_map(|base| base.join(path.to_str()?).ok()).find(|file| file.under(self.root).is_file())
    }

    /// `text` without escape sequences, and with paths from the project root.
    pub fn plain(&self, text: &str) -> String {
        let root = format!("{}/", self.root.display());
        if text.contains(&root) || text.contains(char::is_control) {
            without_escapes(text).replace(&format!("file://{root}"), "").replace(&root, "")
        } else {
            text.into()
        }
    }

    /// The first line of a runner's message.
    pub fn brief(&self, message: &str) -> String {
        self.plain(first_line(message)).chars().take(LONGEST_MESSAGE).collect()
    }

    /// The message and the frames of a failure. `stated` is the runner's own message, if it has one.
    pub fn read(&self, stated: &str, trace: &str) -> (String, Vec<Pointer>) {
        let trace = without_escapes(trace);
        let reversed = self.habitats.iter().filter_map(|habitat| habitat.outermost_first);
        let mut places: Vec<_> = reversed.flat_map(|frame| self.places(frame, &trace)).collect();
        places.reverse();
        // Such a trace ends with the exception and the innermost frame; the others begin with them.
        let mut exceptions = EXCEPTION.captures_iter(&trace);
        let exception = if places.is_empty() { exceptions.next() } else { exceptions.last() };
        places.extend(self.places(&FRAME, &trace));
        places.dedup();
        places.truncate(MOST_FRAMES);

        let worded = self.habitats.iter().find_map(|habitat| habitat.failure_message?.captures(&trace));
        let found = worded.or(exception).map(|found| found[1].to_owned());
        let message = if stated.is_empty() { found.unwrap_or_else(|| gist(&trace)) } else { stated.into() };
        let message = self.brief(&message);
        let pointer = |(path, line)| Pointer { path, line, column: None, message: message.clone() };
        let frames = places.into_iter().map(pointer).collect();
        (message, frames)
    }

    fn places(&self, frame: &Regex, trace: &str) -> Vec<(RelPath, usize)> {
        let place = |found: regex::Captures| {
            let mut groups = found.iter().skip(1).flatten().map(|group| group.as_str().trim());
            let path = groups.next()?;
            let path = path.rsplit_once("at ").map(|(_, path)| path).into_iter().chain([path]);
            let file = path.filter_map(|path| self.file(Path::new(path))).find(|it| it.under(self.root).is_file())?;
            // What is installed is only linked from the shadow.
            let is_installed = file.under(self.root).real().is_ok_and(|it| !it.starts_with(self.root));
            Some((file, groups.next()?.parse().ok()?)).filter(|_| !is_installed)
        };
        frame.captures_iter(trace).filter_map(place).collect()
    }
}

/// The last lines of output that names no exception.
fn gist(output: &str) -> String {
    let lines = output.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("at "));
    let mut last: Vec<&str> = lines.rev().take(3).collect();
    last.reverse();
    last.join(" / ")
}
