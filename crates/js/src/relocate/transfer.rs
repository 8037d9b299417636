//! The imports and exports of the two files between which items move.

use std::{collections::BTreeSet, ops::Range};

use oxc_ast::{AstKind, ast::Statement};
use oxc_span::GetSpan;
use regraft_code::relocate::{Anatomy, Edits, Need, Time, Transfer, lines};
use regraft_plan::{Error, RelPath, Result};

use super::{
    header::{Addition, Header},
    links::{Entry, Verb},
    range,
    specifier::Sample,
    users::{Users, names_a_type},
};
use crate::{
    modules::ImportKind,
    project::Project,
    syntax::{component::is_component, is_declaration_file, is_typed},
};

/// Names whose value depends on the file that they are in.
pub(super) const OF_THE_MODULE: [&str; 4] = ["__dirname", "__filename", "import.meta.dirname", "import.meta.url"];

pub(super) fn write(project: &Project, transfer: &Transfer, edits: &mut Edits) -> Result<()> {
    let (source, destination) =
        (Header::read(project, &transfer.source)?, Header::read(project, &transfer.destination)?);
    let mut both =
        Both { project, transfer, habit: project.habit(&transfer.source)?, source, destination, deferred: Vec::new() };
    both.check_systems()?;
    if both.destination.text.trim().is_empty() {
        both.open_destination(edits);
    }
    let users = Users::new(project, transfer)?;
    both.supply_needs(edits)?;
    both.supply_returns(&users, edits)?;
    both.write_deferred(edits);
    both.respell_inner_specifiers(edits)?;
    transfer.unused.iter().for_each(|import| both.source.remove(&import.entry));
    transfer.displaced.iter().for_each(|import| both.destination.remove(&import.entry));
    users.repoint([&mut both.source, &mut both.destination], edits)?;
    both.warn(&users, edits);
    both.source.write(edits);
    both.destination.write(edits);
    Ok(())
}

struct Both<'p> {
    project: &'p Project,
    transfer: &'p Transfer,
    /// How the source names the project's modules.
    habit: Sample,
    source: Header,
    destination: Header,
    /// What functions require for themselves, by the start of their first statement.
    deferred: Vec<(usize, Addition)>,
}

impl Both<'_> {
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
            return refuse(
                format!("{source} is a script, whose names are global"),
                "give it an import or an export first",
            );
        }
        if is_commonjs != self.source.habits.is_commonjs {
            return refuse(
                format!("only one of {source} and {destination} is CommonJS"),
                "choose a file of the same kind",
            );
        }
        Ok(())
    }

    /// A new file starts as the source does.
    fn open_destination(&mut self, edits: &mut Edits) {
        self.destination.habits = self.source.habits.clone();
        let directives: String =
            self.source.directives.iter().map(|it| format!("{}\n", &self.source.text[it.clone()])).collect();
        let parts = [lines::notice(&self.source.text, &self.source.comments), &directives];
        let opening: String = parts.iter().filter(|part| !part.is_empty()).map(|part| format!("{part}\n")).collect();
        edits.insert(&self.destination.path, 0, opening);
    }

    fn supply_needs(&mut self, edits: &mut Edits) -> Result<()> {
        let Transfer { source, destination, needs, from, .. } = self.transfer;
        for need in needs {
            let carried = need.imports.first().and_then(|import| self.source.entry_at(&import.entry));
            let addition = match carried {
                _ if self.transfer.into.import(&need.name).is_some_and(|it| !self.transfer.displaced.contains(it)) => {
                    continue;
                }
                Some((index, entry)) => {
                    let link = &self.source.links[index];
                    let specifier = link.specifier().map(|specifier| self.seen_by_destination(specifier));
                    Addition {
                        is_type: link.is_type,
                        turn: if self.source.is_sorted() { usize::MAX } else { index },
                        attributes: link.attributes.clone(),
                        remark: self.source.text[self.source.extent(link).start..link.range.start].trim_start().into(),
                        ..Addition::new(link.verb, specifier, entry.clone())
                    }
                }
                None => {
                    let exported = export(self.project, &mut self.source, from, &need.name, edits)?;
                    let specifier = self.project.specifier(destination, source, &self.habit);
                    let entry = Entry::named(&exported, &need.name, self.is_type(need));
                    Addition::new(self.source.import_verb(), Some(specifier), entry)
                }
            };
            if !self.defer(need, &addition, edits)? {
                self.destination.add(addition);
            }
        }
        Ok(())
    }

    fn supply_returns(&mut self, users: &Users, edits: &mut Edits) -> Result<()> {
        let Transfer { source, destination, returns, .. } = self.transfer;
        let specifier = self.project.specifier(source, destination, &self.habit);
        let is_commonjs = self.source.habits.is_commonjs;
        let is_kept =
            |name: &str| self.transfer.keep_export && is_commonjs && users.exports.iter().any(|it| it.local == name);
        let wanted: BTreeSet<&String> =
            returns.iter().map(|need| &need.name).chain(users.exports.iter().map(|it| &it.local)).collect();
        for name in wanted {
            self.export_from_destination(name, edits)?;
            let need = returns.iter().find(|need| need.name == *name);
            let entry = Entry::named(name, name, need.is_some_and(|need| self.is_type(need)));
            let addition = Addition::new(self.source.import_verb(), Some(specifier.clone()), entry);
            let is_supplied = need.map_or(Ok(!is_kept(name)), |need| self.defer(need, &addition, edits))?;
            if !is_supplied {
                self.source.add(addition);
            }
        }
        for export in &users.exports {
            let entry = Entry::named(&export.local, &export.name, export.is_type);
            match (&export.entry, self.transfer.keep_export, is_commonjs) {
                (Some(_), true, true) => {}
                (None, true, true) => self.source.add(Addition::new(Verb::Assign, None, entry)),
                (listed, keep, _) => {
                    listed.iter().for_each(|range| self.source.remove(range));
                    if keep {
                        self.source.add(Addition::new(Verb::Export, Some(specifier.clone()), entry));
                    }
                }
            }
        }
        Ok(())
    }

    /// The moved item is exported under its own name, however the source exported it.
    fn export_from_destination(&mut self, name: &str, edits: &mut Edits) -> Result<()> {
        let (path, text) = (&self.transfer.source, self.source.text.clone());
        let statements = statements_of(self.project, path, &self.transfer.from, name)?;
        let is_listed = |link: &super::links::Link| {
            link.specifier.is_none() && link.entries.iter().any(|(it, _)| it.name() == Some(name) && it.given == name)
        };
        if self.destination.links.iter().any(is_listed) {
            return Ok(());
        }
        for statement in statements {
            match statement.export {
                Some(default) => edits.remove(path, default),
                None if text[statement.start..].starts_with("exports.")
                    || text[statement.start..].starts_with("module.exports.") => {}
                None if self.source.habits.is_commonjs => list_export(self.project, &mut self.destination, name)?,
                None => edits.prefix(path, statement.start, "export "),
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
    fn defer(&mut self, need: &Need, addition: &Addition, edits: &mut Edits) -> Result<bool> {
        let (path, text) = (&self.transfer.source, &self.source.text);
        for read in need.reads.iter().filter(|read| !read.range.is_empty() && text[read.range.clone()] != need.name) {
            edits.replace(path, read.range.clone(), &need.name);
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

    fn write_deferred(&mut self, edits: &mut Edits) {
        self.deferred.sort();
        self.deferred.dedup();
        let together = |(here, a): &(usize, Addition), (there, b): &(usize, Addition)| {
            here == there && a.specifier == b.specifier && a.is_listed() && b.is_listed()
        };
        for group in self.deferred.chunk_by(together) {
            let statement = self.source.statement(&group.iter().map(|(_, addition)| addition).collect::<Vec<_>>());
            let start = group[0].0;
            edits.insert(&self.source.path, start, format!("{statement}\n{}", lines::indent(&self.source.text, start)));
        }
    }

    fn seen_by_destination(&self, specifier: &str) -> String {
        let Transfer { source, destination, .. } = self.transfer;
        match self.project.sample(source, specifier) {
            Some(sample) if !self.project.names(destination, specifier, &sample.target) => {
                self.project.specifier(destination, &sample.target, &sample)
            }
            _ => specifier.into(),
        }
    }

    fn respell_inner_specifiers(&self, edits: &mut Edits) -> Result<()> {
        let module = self.project.module(&self.transfer.source)?;
        for import in
            module.imports.iter().filter(|it| it.kind != ImportKind::Static && self.transfer.carries(it.span.start))
        {
            edits.replace(&import.span.path, import.span.range(), self.seen_by_destination(&import.specifier));
        }
        Ok(())
    }

    fn warn(&self, users: &Users, edits: &mut Edits) {
        let Transfer { source, destination, cargo, .. } = self.transfer;
        let is_spelled = |name: &&&str| cargo.iter().any(|extent| self.source.text[extent.clone()].contains(**name));
        for name in OF_THE_MODULE.iter().filter(is_spelled) {
            edits.draft.warn(format!("the moved code reads `{name}`, which is now that of {destination}"));
        }
        if users.exports.is_empty() || self.transfer.keep_export {
            return;
        }
        if let Some(twin) =
            self.project.with_twins(source).iter().find(|twin| *twin != source && is_declaration_file(twin))
        {
            edits.draft.warn(format!("{twin} still declares what has left {source}"));
        }
        let is_entry = self.project.resolver.manifests_of(source).take(1).any(|manifest| {
            let from = manifest.folder.join("package.json").unwrap_or_default();
            manifest.entries().iter().flatten().any(|entry| self.project.names(&from, &format!("./{entry}"), source))
        });
        if is_entry {
            edits
                .draft
                .warn(format!("{source} is an entry of its package, which loses an export; --keep-export keeps it"));
        }
    }
}

/// One statement that declares a name.
struct Declaring {
    start: usize,
    /// If it is exported, the range of any `default ` in that.
    export: Option<Range<usize>>,
}

fn statements_of(project: &Project, path: &RelPath, anatomy: &Anatomy, name: &str) -> Result<Vec<Declaring>> {
    let declares = |start: usize| {
        anatomy.items.iter().any(|it| it.extent.contains(&start) && it.names.iter().any(|own| own == name))
    };
    project.parse(path, |parsed| {
        let declaring = |statement: &Statement| {
            let whole = range(statement.span());
            let export = match parsed.kind(statement.node_id()) {
                AstKind::ExportDeclaration(_) => Some(0..0),
                AstKind::ExportDefaultDeclaration(_) => {
                    let start = whole.start + parsed.source(statement.span()).find("default ").unwrap_or(0);
                    Some(start..start + "default ".len())
                }
                _ => None,
            };
            // By custom `export` comes after the decorators.
            let decorated = match statement {
                Statement::ClassDeclaration(class) => class.decorators.last().map(|last| last.span.end as usize),
                _ => None,
            };
            let text = parsed.program.source_text;
            Declaring {
                start: decorated.map_or(whole.start, |end| text.len() - text[end..].trim_start().len()),
                export,
            }
        };
        parsed.program.body.iter().filter(|it| declares(it.span().start as usize)).map(declaring).collect()
    })
}

/// The name under which the file exports its item `name`, which it is made to do if it does not.
fn export(project: &Project, header: &mut Header, anatomy: &Anatomy, name: &str, edits: &mut Edits) -> Result<String> {
    let module = project.module(&header.path)?;
    let is_it =
        |export: &&crate::modules::Export| export.local.as_ref().map_or(&export.name, |(local, _)| local) == name;
    let usable = module.exports.iter().filter(is_it).filter(|export| !(module.is_commonjs && export.name == "default"));
    if let Some(export) = usable.min_by_key(|export| export.name != name) {
        return Ok(export.name.clone());
    }
    if module.exports.iter().any(|export| export.name == name) {
        let message = format!("{} would have to export `{name}`, and exports something else by that name", header.path);
        return Err(Error::refused("name-conflict", message, format!("rename one `{name}`, or move it as well")));
    }
    if header.habits.is_commonjs {
        list_export(project, header, name)?;
    } else {
        statements_of(project, &header.path, anatomy, name)?
            .iter()
            .for_each(|it| edits.prefix(&header.path, it.start, "export "));
    }
    Ok(name.into())
}

/// Exports `name` from a CommonJS module: in its object of exports if it has or can get one.
fn list_export(project: &Project, header: &mut Header, name: &str) -> Result<()> {
    let has_object = header.links.iter().any(|link| link.verb == Verb::Exports && !link.entries.is_empty());
    let verb = if has_object || !project.module(&header.path)?.is_commonjs { Verb::Exports } else { Verb::Assign };
    header.add(Addition::new(verb, None, Entry::named(name, name, false)));
    Ok(())
}
