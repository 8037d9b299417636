//! `--keep-old`: leaves a deprecated alias for the users of a name that changes, or else says that they will break.
//!
//! ```fixture
//! $ rename text.js::shout yell --keep-old --skip-tests
//! ? applied
//! -- text.js --
//! export const shout = (word) => word.toUpperCase();
//! -- after text.js --
//! export const yell = (word) => word.toUpperCase();
//!
//! /** @deprecated Use {@link yell}. */
//! export const shout = yell;
//! ```

use regraft_model::{
    Census, Definition, Kind, Language,
    publishing::{Audience, Renamed},
    relocate::{Moves, Transfer},
};
use regraft_plan::{Draft, Plan, Result, Span};

use crate::Planner;

/// The rename `plan`, followed by the aliases for the old name.
pub(crate) fn name(planner: &Planner, census: &Census, new: &str, plan: Plan) -> Result<Plan> {
    let (language, after, symbol) = (&census.language, planner.snapshot.with(&plan), census.symbol());
    let moved = |span: &Span| {
        let (path, start) = plan.forward(&span.path, span.start).filter(|(path, _)| language.owns(path))?;
        Some(Span::new(&path, start..start + new.len()))
    };
    let mut family = Vec::new();
    for span in std::iter::once(&symbol.span).chain(&census.binding.family).filter_map(moved) {
        let is_it = |it: &Definition| span.contains(&it.span) && it.kind != Kind::Import;
        let found = language.definitions(&after, &span.path)?.into_iter().find(is_it);
        family.extend(found.filter(|found| !family.contains(found)));
    }
    let sites = census.references().filter_map(|site| moved(&site.span)).collect();
    let renamed = Renamed { before: planner.snapshot, old: census.name(), new, family, sites };
    if symbol.kind.is_local() {
        return Err(renamed.has_no_alias("a parameter or a local name"));
    }
    let mut draft = Draft::new(&after, "");
    language.publishing()?.keep_name(&renamed, &mut draft)?;
    let mut aliases = draft.finish()?;
    if aliases.is_empty() {
        aliases.warnings.push(format!("no code outside the project can name `{}`, so it gets no alias", renamed.old));
    } else if symbol.kind == Kind::Method {
        let warning =
            format!("where code outside the project overrides `{}`, the project no longer calls that", renamed.old);
        aliases.warnings.push(warning);
    }
    Ok(plan.then(aliases))
}

/// The `plan` of a move of items, followed by what keeps their old path.
pub(crate) fn items(planner: &Planner, transfer: &Transfer, plan: Plan) -> Result<Plan> {
    let after = planner.snapshot.with(&plan);
    let mut draft = Draft::new(&after, "");
    planner.languages.require(&transfer.source)?.publishing()?.keep_items(transfer, &mut draft)?;
    Ok(plan.then(draft.finish()?))
}

/// The `plan` of a move of files, followed by a module in each old place.
pub(crate) fn modules(planner: &Planner, moves: &Moves, plan: Plan) -> Result<Plan> {
    let after = planner.snapshot.with(&plan);
    let mut draft = Draft::new(&after, "");
    for language in planner.languages.iter() {
        if let Some(text) = moves.files.keys().find(|path| language.owns(path)).map(|path| planner.snapshot.text(path))
        {
            draft.imitate(&*text?);
            language.publishing()?.keep_modules(planner.snapshot, moves, &mut draft)?;
        }
    }
    let mut aliases = draft.finish()?;
    if aliases.is_empty() {
        aliases.warnings.push("no module that other code can import changes its name, so none is left behind".into());
    }
    Ok(plan.then(aliases))
}

/// The warning that a published name changes, if `symbol` is one.
pub(crate) fn notice_of_name(
    planner: &Planner,
    language: &dyn Language,
    symbol: &Definition,
) -> Result<Option<String>> {
    let Some(publishing) = language.capabilities().publishing.filter(|_| !symbol.kind.is_local()) else {
        return Ok(None);
    };
    let is_public = publishing.audience(planner.snapshot, symbol)? == Audience::Public;
    Ok(is_public.then(|| notice(&format!("`{}`", symbol.qualified_name()))))
}

/// The warning that a published module changes its name, if one does.
pub(crate) fn notice_of_modules(planner: &Planner, moves: &Moves) -> Result<Option<String>> {
    // A module that becomes a package, or the reverse, keeps its name.
    let keeps_name =
        |from: &str, to: &str| from.rsplit_once('.').is_some_and(|(stem, _)| to.starts_with(&format!("{stem}/")));
    for (from, to) in &moves.files {
        if let Some(publishing) = planner.languages.of(from).and_then(|language| language.capabilities().publishing)
            && !keeps_name(from.as_str(), to.as_str())
            && !keeps_name(to.as_str(), from.as_str())
            && publishing.is_published_module(planner.snapshot, from)?
        {
            return Ok(Some(notice(from.as_str())));
        }
    }
    Ok(None)
}

fn notice(what: &str) -> String {
    format!("{what} is public, so users of the package outside this project may break; --keep-old leaves them an alias")
}
