//! Going on from undecided sites: asking on a terminal, or printing the command to run.

use std::{
    env,
    io::{self, IsTerminal},
};

use regraft_engine::{ErrorView, Options, UNREAD_CAUSE};
use regraft_plan::Undecided;

use crate::show::{BOLD, PLAIN, Page, undecided_site};

/// Offers to decide the sites one by one. `None` if there is nobody to ask, or they stop.
pub fn decide(sites: &[Undecided], mut options: Options) -> Option<Options> {
    let on_terminal = io::stdin().is_terminal() && io::stdout().is_terminal();
    if !on_terminal || !ask("Decide them one by one now? [y/N] ")?.starts_with('y') {
        return None;
    }
    for site in sites {
        let mut page = Page::default();
        undecided_site(&mut page, site);
        page.print();
        loop {
            match ask("  Change this site? [y]es, [n]o, [q]uit: ")?.chars().next() {
                Some('y') => break options.include.push(site.site.to_string()),
                Some('n') => break options.exclude.push(site.site.to_string()),
                Some('q') => return None,
                _ => {}
            }
        }
    }
    Some(options)
}

fn ask(question: &str) -> Option<String> {
    Page::default().text(BOLD, question).print();
    io::Write::flush(&mut io::stdout()).ok()?;
    io::stdin().lines().next()?.ok().map(|answer| answer.trim().to_lowercase())
}

/// The command that was run, with what it takes to go on.
pub fn commands_to_go_on(sites: &[Undecided], error: Option<&ErrorView>) -> Page {
    let together: Vec<String> =
        error.iter().flat_map(|error| error.hint.split(" --with ").skip(1)).map(String::from).collect();
    let deciding = |flag: &'static str| {
        sites
            .iter()
            .map(move |site| (if site.cause == UNREAD_CAUSE { "--exclude" } else { flag }, site.site.to_string()))
    };
    let mut page = Page::default();
    if together.is_empty() {
        page.line(BOLD, "To change them all, or to leave them all:");
        page.line(PLAIN, again_with(deciding("--include"))).line(PLAIN, again_with(deciding("--exclude")));
    } else if env::args_os().any(|word| word == "rename" || word == "rename-symbol") {
        // `run` and `apply` have no such flag.
        page.line(BOLD, "To rename them together:")
            .line(PLAIN, again_with(together.into_iter().map(|target| ("--with", target))));
    }
    page
}

fn again_with(flags: impl Iterator<Item = (&'static str, String)>) -> String {
    let given = env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let words = given.chain(flags.flat_map(|(flag, value)| [flag.into(), value]));
    words.fold("  regraft".into(), |line, word| format!("{line} {}", shlex::try_quote(&word).unwrap_or_default()))
}
