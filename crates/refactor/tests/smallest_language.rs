//! The smallest language that can rename: settings files, with one `NAME=value` a line and `$NAME` for a use.
//! `CONTRIBUTING.md` walks through it.

#![allow(clippy::unwrap_used, reason = "a set-up step that fails should fail the test")]

use std::sync::Arc;

use regraft_model::{
    Binding, Capabilities, Census, Decisions, Definition, Kind, Language, Languages, Referent, Renaming, Role, Scope,
    Site, SiteClass,
};
use regraft_plan::{Draft, Error, Fault, Note, Plan, RelPath, Result, Snapshot, Span};
use regraft_refactor::{CensusCache, Inline, Planner, RenameSymbol};
use regraft_testkit::Project;

struct SettingsFiles;

impl SettingsFiles {
    /// The name token of each line that sets a name.
    fn assigned(snapshot: &Snapshot, path: &RelPath) -> Result<Vec<(String, Span)>> {
        let (mut found, mut start) = (Vec::new(), 0);
        for line in snapshot.text(path)?.split_inclusive('\n') {
            if let Some((name, _)) = line.split_once('=') {
                found.push((name.to_owned(), Span::new(path, start..start + name.len())));
            }
            start += line.len();
        }
        Ok(found)
    }
}

impl Language for SettingsFiles {
    fn name(&self) -> &'static str {
        "settings"
    }

    fn owns(&self, path: &RelPath) -> bool {
        path.extension() == "settings"
    }

    fn definitions(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Vec<Definition>> {
        let definition = |(name, span): (String, Span)| Definition {
            names: vec![name],
            kind: Kind::Variable,
            extent: span.clone(),
            span,
        };
        Ok(Self::assigned(snapshot, path)?.into_iter().map(definition).collect())
    }

    fn definition_of(&self, snapshot: &Snapshot, span: &Span) -> Result<Option<Definition>> {
        let text = snapshot.text(&span.path)?;
        Ok(self.definitions(snapshot, &span.path)?.into_iter().find(|it| it.name() == &text[span.range()]))
    }

    fn bind(&self, snapshot: &Snapshot, symbols: &[Definition], sites: &mut [Site]) -> Result<Binding> {
        let own = &symbols[0].span;
        for site in sites.iter_mut().filter(|site| site.span.path == own.path) {
            if site.span == *own {
                (site.class, site.role) = (SiteClass::Resolved, Role::Definition);
            } else if snapshot.text(&own.path)?[..site.span.start].ends_with('$') {
                (site.class, site.role) = (SiteClass::Resolved, Role::Use);
            }
        }
        Ok(Binding { family: vec![own.clone()], ..Binding::default() })
    }

    fn scoped_names(&self, snapshot: &Snapshot, path: &RelPath) -> Result<Vec<Span>> {
        let text = snapshot.text(path)?;
        let end = |start: usize| text.len() - text[start..].trim_start_matches(|c| self.continues_name(c)).len();
        Ok(text.match_indices('$').map(|(at, _)| Span::new(path, at + 1..end(at + 1))).collect())
    }

    fn resolve(&self, snapshot: &Snapshot, spans: &[Span]) -> Result<Vec<Referent>> {
        let referent = |span: &Span| match self.definition_of(snapshot, span)? {
            Some(definition) => Ok(Referent::Project(definition.span)),
            None => Ok(Referent::Outside(snapshot.text(&span.path)?[span.range()].into())),
        };
        spans.iter().map(referent).collect()
    }

    /// Any text is a settings file.
    fn check_syntax(&self, _: &Snapshot, _: &RelPath) -> Result<Vec<Fault>> {
        Ok(Vec::new())
    }

    /// It has no imports.
    fn check_imports(&self, _: &Snapshot, _: Scope) -> Result<Vec<Fault>> {
        Ok(Vec::new())
    }

    fn capabilities(&self) -> Capabilities<'_> {
        Capabilities { renaming: Some(self), ..Capabilities::default() }
    }
}

impl Renaming for SettingsFiles {
    fn check_name(&self, _: &Snapshot, _: &Definition, name: &str) -> Result<()> {
        if name.chars().all(|c| self.continues_name(c)) {
            return Ok(());
        }
        Err(Error::invalid("bad-name", format!("`{name}` is not a name"), "use letters, digits and `_`"))
    }

    fn collisions(&self, snapshot: &Snapshot, census: &Census, name: &str) -> Result<Vec<Note>> {
        let taken = Self::assigned(snapshot, &census.symbol().span.path)?.into_iter().filter(|(own, _)| own == name);
        Ok(taken.map(|(_, span)| Note { site: snapshot.place(&span), text: "it is set here".into() }).collect())
    }

    fn complete_rename(&self, _: &Census, _: &str, _: &mut Draft) -> Result<()> {
        Ok(())
    }
}

/// The file after `operation`.
fn after(operation: impl FnOnce(&Planner) -> Result<Plan>) -> Result<String> {
    let project = Project::new(&[("app.settings", "ROOT=/srv\nLOGS=$ROOT/logs of ROOT\nKEYS=$HOME/keys\n")]);
    let (snapshot, languages) = (project.snapshot(), Languages::new(vec![Arc::new(SettingsFiles)]));
    let plan = operation(&Planner::new(&snapshot, &languages, &Decisions::default(), &CensusCache::default()))?;
    Ok(snapshot.with(&plan).text(&RelPath::new("app.settings").unwrap())?.as_str().into())
}

fn rename_to(name: &str) -> Result<String> {
    let rename = RenameSymbol { target: "ROOT".into(), to: name.into(), ..RenameSymbol::default() };
    after(|planner| rename.plan(planner))
}

#[test]
fn the_core_and_one_capability_rename() {
    assert_eq!(rename_to("BASE").unwrap(), "BASE=/srv\nLOGS=$BASE/logs of ROOT\nKEYS=$HOME/keys\n");
}

#[test]
fn the_rebind_check_comes_with_them() {
    assert_eq!(rename_to("HOME").unwrap_err().code, "name-conflict");
}

#[test]
fn an_operation_that_needs_another_capability_is_refused() {
    let inline = Inline { target: "ROOT".into(), ..Inline::default() };
    assert_eq!(after(|planner| inline.plan(planner)).unwrap_err().message, "Regraft cannot inline in settings");
}
