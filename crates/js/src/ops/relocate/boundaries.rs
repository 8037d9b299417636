//! The borders that code must not cross when it moves: between a server and a browser, and out of a compiler's reach.

use regraft_model::{
    is_test_path,
    relocate::{Moves, Time, Transfer, quoted},
};
use regraft_plan::{Draft, Error, RelPath, Result, Span};

use super::users::{JsUsers, names_a_type};
use crate::{
    knowledge::frameworks::SERVER_COMPONENTS,
    semantic::{
        project::JsProject,
        zones::{Zone, Zoning, may_use_runes},
    },
    syntax::{Parsed, component::typed::is_rune, is_source},
};

fn refusal(message: String, hint: impl Into<String>) -> Error {
    Error::refused("boundary", message, hint)
}

fn is_rune_name(name: &str) -> bool {
    name.strip_prefix('$').is_some_and(is_rune)
}

/// Refuses a transfer that would cross a border. Gives the zoning that a new destination must copy from the source.
pub(super) fn check_transfer(users: &JsUsers, draft: &mut Draft) -> Result<Option<Zoning>> {
    let (project, transfer) = (users.project, users.transfer);
    let Transfer { source, destination, .. } = transfer;
    let mut values = Vec::new();
    for name in &transfer.names {
        values.extend((!names_a_type(project, source, name)?).then_some(name));
    }
    if values.is_empty() {
        return Ok(None);
    }
    let rune = transfer.carried_reads().find(|read| is_rune_name(&read.name) && !transfer.from.binds(&read.name));
    if let Some(rune) = rune.filter(|_| may_use_runes(source) && !may_use_runes(destination)) {
        let message = format!("{} uses `{}`, and Svelte does not compile {destination}", transfer.listed(), rune.name);
        return Err(refusal(message, format!("name a file that ends with .svelte.{}", source.extension())));
    }
    let (from, is_blank) = (project.zoning(source)?, project.snapshot.text(destination)?.trim().is_empty());
    let takes_action = users.exports.iter().any(|export| !export.is_type);
    // A helper of actions needs no directive. It must not have one, since it is about to be exported.
    let is_helper = from.zone == Zone::Actions && !takes_action;
    let copied = project.zoning_by_text(source)?.filter(|_| is_blank && !is_helper);
    let into = copied.map_or_else(|| project.zoning(destination), Ok)?;
    let crossing = BorderCheck { users, values: quoted(values), from, into };
    crossing.check_actions(takes_action)?;
    match (from.zone, into.zone) {
        (Zone::Actions, Zone::Shared) if is_blank => {}
        (Zone::Actions | Zone::Server, Zone::Client | Zone::Shared) => {
            project.require_kept_on_server(source, destination)?
        }
        (Zone::Client | Zone::Shared, Zone::Actions | Zone::Server) => crossing.check_no_user_in_browser()?,
        (Zone::Shared, Zone::Client) => crossing.check_no_user_on_server()?,
        (Zone::Client, Zone::Shared) => crossing.check_is_plain()?,
        (Zone::Shared, Zone::Shared) => crossing.ask_if_newly_sent(draft)?,
        _ => {}
    }
    Ok(copied)
}

struct BorderCheck<'c> {
    users: &'c JsUsers<'c>,
    /// The moved values, as a message lists them.
    values: String,
    from: Zoning,
    into: Zoning,
}

impl BorderCheck<'_> {
    /// The same functions must be endpoints afterwards, no more and no fewer.
    fn check_actions(&self, takes_action: bool) -> Result<()> {
        let (project, transfer, values) = (self.users.project, self.users.transfer, &self.values);
        let Transfer { source, destination, .. } = transfer;
        let (leaves, enters) = (self.from.zone == Zone::Actions, self.into.zone == Zone::Actions);
        if leaves && takes_action && (!enters || transfer.keep_export) {
            let message = format!(
                "{values} is a server action by the {} of {source}, and would not be one as before",
                self.from.mark
            );
            return Err(refusal(message, "move it to a new file or to another of actions, and keep no export behind"));
        }
        let is_action = |name: &str| leaves && self.users.exports.iter().any(|export| export.local == name);
        let returned = transfer.returns.iter().filter(|need| need.time() != Time::Types).map(|need| need.name.as_str());
        let mut exported =
            returned.chain(self.users.exports.iter().filter(|it| !it.is_type).map(|it| it.local.as_str()));
        if let Some(name) = exported.find(|name| enters && !is_action(name)) {
            let message =
                format!("{destination} would export `{name}`, which makes it an endpoint that anyone can call");
            return Err(refusal(message, "choose a file that has no \"use server\""));
        }
        let exports = &project.module(source)?.exports;
        for need in transfer.needs.iter().filter(|need| leaves && need.imports.is_empty()) {
            if exports.iter().all(|export| export.name != need.name) && !names_a_type(project, source, &need.name)? {
                let message =
                    format!("{source} would export `{}`, which makes it an endpoint that anyone can call", need.name);
                return Err(refusal(message, format!("first move `{}` to a new file of its own", need.name)));
            }
        }
        Ok(())
    }

    /// The files that will import a moved value from the destination.
    fn takers(&self) -> Result<Vec<RelPath>> {
        let (project, transfer) = (self.users.project, self.users.transfer);
        let mut takers = Vec::new();
        for path in self.users.files()?.into_iter().filter(|path| !is_test_path(path)) {
            let is_importer =
                project.module(&path)?.imports.iter().any(|it| self.users.is_source(&path, &it.specifier));
            takers.extend((is_importer && self.users.may_take_a_departure(&path)?).then_some(path));
        }
        takers.extend((!transfer.returns.is_empty() || transfer.keep_export).then(|| transfer.source.clone()));
        Ok(takers)
    }

    fn check_no_user_in_browser(&self) -> Result<()> {
        let (project, destination) = (self.users.project, &self.users.transfer.destination);
        for taker in self.takers()? {
            if let Some(page) = project.browser_loading(&taker)? {
                let message = format!(
                    "{page} needs {} in the browser, and {destination} is kept on the server by {}",
                    self.values, self.into.mark
                );
                return Err(refusal(message, "choose a file that both sides can load"));
            }
        }
        Ok(())
    }

    fn check_no_user_on_server(&self) -> Result<()> {
        let (project, transfer) = (self.users.project, self.users.transfer);
        for taker in self.takers()? {
            if project.zoning(&taker)?.zone != Zone::Client {
                let message = format!(
                    "{taker} may run {} on the server, and {} is the browser's by {}",
                    self.values, transfer.destination, self.into.mark
                );
                return Err(refusal(message, "choose a file that both sides can load"));
            }
        }
        Ok(())
    }

    /// Components and hooks need the directive. A plain function does not.
    fn check_is_plain(&self) -> Result<()> {
        let transfer = self.users.transfer;
        let is_hook = |name: &str| name.strip_prefix("use").is_some_and(|rest| rest.starts_with(char::is_uppercase));
        let has_jsx = |parsed: &Parsed| {
            parsed
                .nodes()
                .iter()
                .filter_map(|it| it.kind().as_jsx_element())
                .any(|it| transfer.carries(it.span.start as usize))
        };
        let needs_library = transfer
            .needs
            .iter()
            .any(|need| need.time() != Time::Types && matches!(need.name.as_str(), "React" | "createContext"));
        if needs_library
            || transfer.carried_reads().any(|read| is_hook(&read.name))
            || self.users.project.parse(&transfer.source, has_jsx)?
        {
            let message = format!(
                "{} runs in the browser by the {} of {}, which {} lacks",
                self.values, self.from.mark, transfer.source, transfer.destination
            );
            return Err(refusal(message, "move it to a new file, or to another that is the browser's"));
        }
        Ok(())
    }

    /// Code that only the server loaded may hold a secret, or need the server. A function that needs nothing is safe.
    fn ask_if_newly_sent(&self, draft: &mut Draft) -> Result<()> {
        let (project, transfer) = (self.users.project, self.users.transfer);
        let Transfer { source, destination, .. } = transfer;
        let text = project.snapshot.text(source)?;
        let is_function = |code: &str| code.contains("function") || code.contains("=>");
        let is_bare = transfer.needs.iter().all(|need| need.time() == Time::Types)
            && transfer.cargo.iter().all(|it| is_function(&text[it.clone()]) && !text[it.clone()].contains(".env"));
        let is_split = project.depends_on(source, SERVER_COMPONENTS) || project.depends_on(source, "@sveltejs/kit");
        if is_split
            && !is_bare
            && project.browser_loading(source)?.is_none()
            && let Some(page) = project.browser_loading(destination)?
        {
            let reason = format!("no browser loads {source}, but {page} would bring this to one with {destination}");
            transfer
                .cargo
                .iter()
                .take(1)
                .for_each(|it| _ = draft.ask(&Span::new(source, it.clone()), "newly sent to a browser", &reason));
        }
        Ok(())
    }
}

/// Refuses to give a file a place in which it would be compiled or guarded otherwise.
pub(super) fn check_moves(project: &JsProject, moves: &Moves) -> Result<()> {
    for (from, to) in moves
        .files
        .iter()
        .filter(|(from, _)| is_source(from) && project.snapshot.try_text(from).is_ok_and(|it| it.is_some()))
    {
        let has_runes = |parsed: &Parsed| {
            parsed.scoping().root_unresolved_references().keys().any(|name| is_rune_name(name.as_str()))
        };
        if may_use_runes(from) && !may_use_runes(to) && project.parse(from, has_runes)? {
            return Err(refusal(
                format!("{from} uses runes, and Svelte would not compile {to}"),
                "keep `.svelte` in its name",
            ));
        }
        // A package that moves whole takes its manifest along, and with that the meaning of its folders.
        let is_carried = project.package_folder(from).is_some_and(|folder| moves.place_of(folder) != *folder);
        let (was, is) = (project.zoning_by_place(from), project.zoning_by_place(to));
        if was.zone == is.zone || is_carried || project.zoning_by_text(from)?.is_some_and(|it| it.zone == was.zone) {
            continue;
        }
        let message = match (was.zone, is.zone, project.browser_loading(from)?) {
            (Zone::Shared, Zone::Server, None) => continue,
            (Zone::Shared, Zone::Server, Some(page)) => {
                format!("{page} loads {from} in the browser, and {to} would be for the server alone")
            }
            (Zone::Shared, ..) => format!("{to} would run elsewhere than {from} does, by {}", is.mark),
            _ => format!("{from} is kept on its side by {}, and {to} would not be", was.mark),
        };
        return Err(refusal(message, "choose a name that says the same of where it runs"));
    }
    Ok(())
}
