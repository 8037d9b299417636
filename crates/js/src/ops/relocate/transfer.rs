//! The imports and exports of the two files between which items move.

use std::collections::BTreeSet;

use oxc_ast::AstKind;
use oxc_span::GetSpan;
use regraft_model::relocate::{Need, Time, Transfer};
use regraft_plan::{Draft, Error, Result, lines};

use super::{
    addresses, boundaries, own_exports,
    users::{JsUsers, names_a_type},
};
use crate::{
    edit::{
        exports,
        habits::Habits,
        header::{Header, ImportAddition},
        imports::{as_seen_from, import_of},
        specifier::Sample,
    },
    semantic::{
        modules::{
            ImportKind,
            links::{LinkEntry, LinkVerb},
        },
        project::JsProject,
        strictness::is_strict,
        zones::{CLIENT_ONLY, SERVER_ONLY, Zoning},
    },
    syntax::{Parsed, component::is_component, is_typed, tree::range},
};

/// Names whose value depends on the file that they are in.
const OF_ITS_PLACE: [&str; 4] = ["__dirname", "__filename", "import.meta.dirname", "import.meta.url"];

/// The starts of loads whose paths begin at the file's folder, and that no specifier spells whole.
const BUILT_LOADS: [&str; 4] = ["import(`.", "require(`.", "import.meta.glob", "require.context"];

pub(super) fn write(project: &JsProject, transfer: &Transfer, draft: &mut Draft) -> Result<()> {
    let (source, destination) =
        (Header::read(project, &transfer.source)?, Header::read(project, &transfer.destination)?);
    let mut both = JsTransferFiles {
        project,
        transfer,
        habit: project.habit(&transfer.source)?,
        source,
        destination,
        deferred: Vec::new(),
    };
    both.check_systems()?;
    let users = JsUsers::new(project, transfer)?;
    let zoning = boundaries::check_transfer(&users, draft)?;
    addresses::check_exports(&users, draft)?;
    both.source.open_after(&transfer.cargo);
    if both.destination.text.trim().is_empty() {
        both.open_destination(zoning, draft);
    } else {
        both.ask_of_mode(draft)?;
    }
    own_exports::carry(project, transfer, &mut both.destination, draft)?;
    both.carry_pragmas(draft)?;
    both.supply_needs(draft)?;
    both.supply_returns(&users, draft)?;
    both.write_deferred(draft);
    both.respell_inner_specifiers(draft)?;
    transfer.unused.iter().for_each(|import| both.source.remove(&import.entry));
    transfer.displaced.iter().for_each(|import| both.destination.remove(&import.entry));
    users.repoint([&mut both.source, &mut both.destination], draft)?;
    transfer.warn_of_own_place(&OF_ITS_PLACE, draft)?;
    transfer.ask_of_own_folder(&[OF_ITS_PLACE, BUILT_LOADS].concat(), draft)?;
    users.write(both.source, draft);
    users.write(both.destination, draft);
    Ok(())
}

struct JsTransferFiles<'p> {
    project: &'p JsProject,
    transfer: &'p Transfer,
    /// How the source names the project's modules.
    habit: Sample,
    source: Header,
    destination: Header,
    /// What functions require for themselves, by the start of their first statement.
    deferred: Vec<(usize, ImportAddition)>,
}

impl JsTransferFiles<'_> {
    fn check_systems(&self) -> Result<()> {
        let Transfer { source, destination, .. } = self.transfer;
        let refuse = |message: String, hint: &str| Err(Error::refused("module-system", message, hint));
        if let Some(component) = [source, destination].into_iter().find(|path| is_component(path)) {
            return refuse(format!("{component} is a component, and not a plain module"), "move items between modules");
        }
        let is_commonjs = match destination.extension() {
            "cjs" => true,
            "mjs" => false,
            _ if self.project.module(destination)?.is_script => self.source.habits.is_commonjs,
            _ => self.destination.habits.is_commonjs,
        };
        let is_global =
            self.project.module(source)?.is_script && (is_typed(source) || self.project.resolver.manifests.is_empty());
        if is_global && !self.transfer.returns.is_empty() {
            let hint = "give it an import or an export first";
            return refuse(format!("{source} is a script, whose names are global"), hint);
        }
        if is_commonjs != self.source.habits.is_commonjs {
            let hint = "choose a file of the same kind";
            return refuse(format!("only one of {source} and {destination} is CommonJS"), hint);
        }
        Ok(())
    }

    /// A new file starts as the source does. Of the marks that say where it runs, it gets only that of `zoning`.
    fn open_destination(&mut self, zoning: Option<Zoning>, draft: &mut Draft) {
        self.destination.habits = self.source.habits.clone();
        let (Habits { quote, end, .. }, mark) = (&self.source.habits, zoning.map_or("", |zoning| zoning.mark));
        let is_wanted = |directive: &&str| {
            !["use server", "use client"].iter().any(|it| directive.contains(it) && !mark.contains(it))
        };
        let directives = self.source.directives.iter().map(|it| &self.source.text[it.clone()]).filter(is_wanted);
        let mut directives: String = directives.map(|directive| format!("{directive}\n")).collect();
        if [SERVER_ONLY, CLIENT_ONLY].contains(&mark) {
            directives += &format!("{}{end}\n", mark.replace('"', &quote.to_string()));
        }
        let notice = lines::notice(&self.source.text, &self.source.comments);
        draft.insert(&self.destination.path, 0, lines::paragraphs(&[notice, &directives]));
    }

    /// Only one of the files may run in strict mode. What comes from an ES module makes its destination one.
    fn ask_of_mode(&self, draft: &mut Draft) -> Result<()> {
        let (project, Transfer { source, destination, .. }) = (self.project, self.transfer);
        let is_into_strict = project.parse(destination, is_strict)?;
        if !self.source.habits.is_commonjs || project.parse(source, is_strict)? == is_into_strict {
            return Ok(());
        }
        let tie = project.parse(source, |parsed| {
            let carried =
                parsed.nodes().iter().skip(1).filter(|it| self.transfer.carries(range(it.kind().span()).start));
            project.tie_to_mode(parsed, carried)
        })??;
        if let Some((at, reason)) = tie {
            let strict = if is_into_strict { destination } else { source };
            draft.ask(
                &at,
                "a change of strict mode",
                format!("of the two files only {strict} is strict, and {reason}"),
            );
        }
        Ok(())
    }

    /// JSX must be compiled at its new place as it was at its old.
    fn carry_pragmas(&self, draft: &mut Draft) -> Result<()> {
        let Transfer { source, destination, .. } = self.transfer;
        let read = |parsed: &Parsed| {
            let is_jsx = |kind: &AstKind| matches!(kind, AstKind::JSXElement(_) | AstKind::JSXFragment(_));
            let elements = parsed.nodes().iter().map(|node| node.kind()).filter(is_jsx);
            let pragmas = parsed.jsx_pragmas().map(|(pragma, value)| format!("/** {pragma} {value} */\n"));
            (pragmas.collect::<BTreeSet<_>>(), elements.map(|it| it.span().start as usize).collect::<Vec<_>>())
        };
        let ((ours, elements), (theirs, present)) =
            (self.project.parse(source, read)?, self.project.parse(destination, read)?);
        if !elements.iter().any(|start| self.transfer.carries(*start)) {
            return Ok(());
        }
        if !self.project.compiles_jsx(destination)? {
            let message =
                format!("{} has JSX, which the project keeps out of files like {destination}", self.transfer.listed());
            return Err(Error::invalid(
                "bad-destination",
                message,
                format!("name a file that ends with .{}", source.extension()),
            ));
        }
        if ours == theirs {
            return Ok(());
        }
        if !present.is_empty() || !theirs.is_empty() {
            let message = format!("{source} and {destination} compile JSX differently");
            return Err(Error::refused(
                "module-system",
                message,
                "give both the same `@jsx` pragmas, or choose another file",
            ));
        }
        let text = &self.destination.text;
        draft.insert(
            destination,
            if text.starts_with("#!") { lines::next(text, 0) } else { 0 },
            String::from_iter(ours),
        );
        Ok(())
    }

    fn supply_needs(&mut self, draft: &mut Draft) -> Result<()> {
        let Transfer { destination, needs, .. } = self.transfer;
        for need in needs.iter().filter(|need| !self.transfer.destination_imports(&need.name)) {
            let is_type = need.imports.is_empty() && self.is_type(need);
            let addition = import_of(self.project, &mut self.source, &need.name, destination, is_type, draft)?;
            if !self.defer(need, &addition, draft)? {
                self.destination.add(addition);
            }
        }
        Ok(())
    }

    fn supply_returns(&mut self, users: &JsUsers, draft: &mut Draft) -> Result<()> {
        let Transfer { source, destination, returns, .. } = self.transfer;
        let specifier = self.project.specifier(source, destination, &self.habit);
        let is_commonjs = self.source.habits.is_commonjs;
        let is_kept =
            |name: &str| self.transfer.keep_export && is_commonjs && users.exports.iter().any(|it| it.local == name);
        let wanted: BTreeSet<&String> =
            returns.iter().map(|need| &need.name).chain(users.exports.iter().map(|it| &it.local)).collect();
        for name in wanted {
            exports::from_destination(self.project, &self.source, &mut self.destination, name, draft)?;
            let need = returns.iter().find(|need| need.name == *name);
            let entry = LinkEntry::named(name, name, need.is_some_and(|need| self.is_type(need)));
            let addition = ImportAddition::new(self.source.import_verb(), Some(specifier.clone()), entry);
            let is_supplied = need.map_or(Ok(!is_kept(name)), |need| self.defer(need, &addition, draft))?;
            if !is_supplied {
                self.source.add(addition);
            }
        }
        for export in &users.exports {
            let entry = LinkEntry::named(&export.local, &export.name, export.is_type);
            match (&export.entry, self.transfer.keep_export, is_commonjs) {
                (Some(_), true, true) => {}
                (None, true, true) => self.source.add(ImportAddition::new(LinkVerb::Assign, None, entry)),
                (listed, keep, _) => {
                    listed.iter().for_each(|range| self.source.remove(range));
                    if keep {
                        self.source.add(ImportAddition::new(LinkVerb::Export, Some(specifier.clone()), entry));
                    }
                }
            }
        }
        Ok(())
    }

    /// Decorators may emit the classes that annotations name, which an import of a type would not provide.
    fn is_type(&self, need: &Need) -> bool {
        let has_decorators = self.source.text.lines().any(|line| line.trim_start().starts_with('@'));
        let may_be_emitted =
            || has_decorators && !names_a_type(self.project, &self.transfer.source, &need.name).unwrap_or_default();
        need.time() == Time::Types && is_typed(&self.transfer.source) && !may_be_emitted()
    }

    /// Makes the reads plain names. If the need is deferred, requires it in each function that reads it, and says so.
    fn defer(&mut self, need: &Need, addition: &ImportAddition, draft: &mut Draft) -> Result<bool> {
        let (path, text) = (&self.transfer.source, &self.source.text);
        for read in need.reads.iter().filter(|read| !read.range.is_empty() && text[read.range.clone()] != need.name) {
            draft.rewrite(path, read.range.clone(), &need.name);
        }
        if !need.is_deferred {
            return Ok(false);
        }
        self.project.parse(path, |parsed| {
            for read in &need.reads {
                let mut bodies = parsed.nodes().iter().filter_map(|node| node.kind().as_function_body());
                let first = bodies
                    .find(|body| range(body.span).contains(&read.range.start))
                    .and_then(|body| body.statements.first());
                self.deferred.extend(first.map(|first| (first.span().start as usize, addition.clone())));
            }
            true
        })
    }

    fn write_deferred(&mut self, draft: &mut Draft) {
        self.deferred.sort();
        self.deferred.dedup();
        let together = |(here, a): &(usize, ImportAddition), (there, b): &(usize, ImportAddition)| {
            here == there && a.specifier == b.specifier && a.is_listed() && b.is_listed()
        };
        for group in self.deferred.chunk_by(together) {
            let statement = self.source.statement(&group.iter().map(|(_, addition)| addition).collect::<Vec<_>>());
            let start = group[0].0;
            draft.insert(&self.source.path, start, format!("{statement}\n{}", lines::indent(&self.source.text, start)));
        }
    }

    fn respell_inner_specifiers(&self, draft: &mut Draft) -> Result<()> {
        let module = self.project.module(&self.transfer.source)?;
        for import in
            module.imports.iter().filter(|it| it.kind != ImportKind::Static && self.transfer.carries(it.span.start))
        {
            let new =
                as_seen_from(self.project, &self.transfer.destination, &self.transfer.source, &import.specifier, draft);
            draft.rewrite(&import.span.path, import.span.range(), new);
        }
        Ok(())
    }
}
