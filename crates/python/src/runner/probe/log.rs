//! The lines that the probe's runtime writes.

/// A class as the running program knew it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct SeenClass<'l> {
    pub qualified_name: &'l str,
    pub module: &'l str,
    pub file: &'l str,
}

#[derive(Debug)]
pub(super) enum ProbeEvent<'l> {
    /// The receiver had the member. Holds its classes in lookup order.
    Member(Vec<SeenClass<'l>>),
    Absent(Vec<SeenClass<'l>>),
    /// The receiver forwards unknown members to something that it does not show.
    Proxy(Vec<SeenClass<'l>>),
    /// The receiver was the module in this file.
    Module(&'l str),
    /// The receiver was the mock with this identity.
    Object(&'l str),
    /// A keyword or a key was evaluated.
    Ran,
    /// It was looked up with the key of another site.
    Met(usize),
    /// It bound a parameter of this function; for a constructor, of these classes.
    Call {
        file: &'l str,
        line: usize,
        name: &'l str,
        classes: Vec<SeenClass<'l>>,
    },
    /// It bound a parameter that comes after these, in a function that was not entered.
    Bound(Vec<&'l str>),
}

/// The site and the event, if `runtime` wrote the line.
pub(super) fn parse<'l>(runtime: &str, line: &'l str) -> Option<(usize, ProbeEvent<'l>)> {
    let fields: Vec<&str> = line.trim_end_matches(['\r', '\n']).split('\t').collect();
    let [writer, site, event, details @ ..] = &fields[..] else { return None };
    let event = match (*event, details) {
        _ if *writer != runtime => return None,
        ("member", classes) => ProbeEvent::Member(seen(classes)),
        ("absent", classes) => ProbeEvent::Absent(seen(classes)),
        ("proxy", classes) => ProbeEvent::Proxy(seen(classes)),
        ("module", [file]) => ProbeEvent::Module(file),
        ("module", []) => ProbeEvent::Module(""),
        ("object", [identity]) => ProbeEvent::Object(identity),
        ("ran", _) => ProbeEvent::Ran,
        ("met", [other]) => ProbeEvent::Met(other.parse().ok()?),
        ("call", [file, line, name, classes @ ..]) => {
            ProbeEvent::Call { file, line: line.parse().ok()?, name, classes: seen(classes) }
        }
        ("bound", parameters) => ProbeEvent::Bound(parameters.to_vec()),
        _ => return None,
    };
    Some((site.parse().ok()?, event))
}

fn seen<'l>(classes: &[&'l str]) -> Vec<SeenClass<'l>> {
    let class = |text: &'l str| {
        let mut parts = text.splitn(3, '|');
        Some(SeenClass { qualified_name: parts.next()?, module: parts.next()?, file: parts.next().unwrap_or_default() })
    };
    classes.iter().copied().filter_map(class).collect()
}
