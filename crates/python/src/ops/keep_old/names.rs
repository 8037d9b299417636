//! Keeping the old name of a renamed item or member.

use std::collections::BTreeSet;

use regraft_model::publishing::Renamed;
use regraft_plan::{Draft, RelPath, Result, lines};
use ruff_text_size::Ranged;

use super::{
    forwarders::{self, Forwarding},
    served::{Served, serve},
};
use crate::{
    edit::{ImportSpot, Imports, exports},
    semantic::{
        address::{AddressStyle, address},
        entities::{Class, Function, Target, Variable},
        program::Program,
        project::is_python,
        types::call_of,
    },
    syntax::{ImportEntry, ImportSource, Module, ScopeId, Token, comments, entries, range_of},
};

pub(super) fn keep(program: &Program, renamed: &Renamed, draft: &mut Draft) -> Result<()> {
    let mut variables: Vec<Variable> = Vec::new();
    for definition in &renamed.family {
        let module = program.module(&definition.span.path)?;
        let variable = module.outline.binder_at(range_of(&definition.span)).map(|it| Variable::of(module, it));
        variables.extend(variable.filter(|it| !variables.contains(it)));
    }
    let (top, mut members): (Vec<Variable>, Vec<Variable>) =
        variables.into_iter().partition(|it| it.scope == ScopeId::MODULE);
    members.sort_by_key(|it| &it.module.path);
    for members in members.chunk_by(|a, b| a.module == b.module) {
        keep_members(program, renamed, members, draft)?;
    }
    if top.is_empty() {
        return Ok(());
    }
    let is_stub = |it: &&Variable| it.module.path.as_ref().is_some_and(|path| path.extension() == "pyi");
    let is_forwarded = top.iter().filter(|it| !is_stub(it)).all(|it| plain_function(it).is_some())
        && is_only_called(program, renamed)?;
    let mut files: BTreeSet<RelPath> = renamed.files().into_iter().cloned().collect();
    files.extend(program.snapshot.containing_any(&[" import *"], is_python)?);
    for path in &files {
        let mut imports = Imports::of(program, path)?;
        let home = OldHome { renamed, top: &top, is_eager: is_forwarded || path.extension() == "pyi" };
        home.keep(&mut imports, draft)?;
        imports.write(draft);
    }
    Ok(())
}

/// The function that is all there is to `variable`, and that no decorator has made into something else.
fn plain_function<'a>(variable: &Variable<'a>) -> Option<Function<'a>> {
    let function = Function::bound_to(variable).next().filter(|it| it.node.decorator_list.is_empty())?;
    let is_unconditional = variable.module.body().iter().any(|it| it.range() == function.node.range);
    (is_unconditional && variable.binders().count() == 1).then_some(function)
}

/// A function that is used as a value may be told by its identity, as a marker is, and a forwarder has another.
fn is_only_called(program: &Program, renamed: &Renamed) -> Result<bool> {
    for site in &renamed.sites {
        let module = program.module(&site.path)?;
        let expression = match Token::at(module, range_of(site)) {
            Token::Name(name) => name.range,
            Token::Attribute(member) => member.range,
            _ => continue,
        };
        if call_of(module, expression).is_none() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// A module that may have offered the old name of a top-level item.
struct OldHome<'h, 'a> {
    renamed: &'h Renamed<'h>,
    top: &'h [Variable<'a>],
    /// The old name is bound like any other, and not served on demand.
    is_eager: bool,
}

impl<'a> OldHome<'_, 'a> {
    fn keep(&self, imports: &mut Imports<'_, 'a>, draft: &mut Draft) -> Result<()> {
        let (Renamed { old, new, .. }, module, path) = (self.renamed, imports.module, imports.path.clone());
        let was_listed = exports::lists(module, new);
        let own = self.top.iter().find(|it| it.module == module);
        let taken = module.body().iter().find_map(|statement| {
            let (entry, _) = entries(statement)
                .into_iter()
                .find(|(it, _)| it.member.as_deref() == Some(*new) && it.bound() == *new)?;
            Some((statement, entry))
        });
        let is_facade =
            path.stem() == "__init__" || was_listed || taken.as_ref().is_some_and(|(_, it)| it.is_doubled());
        let is_star_hub = taken.is_none() && imports.is_star_imported();
        if own.is_none() && !((is_facade || is_star_hub) && self.is_reached_from(imports.program, module)) {
            return Ok(());
        }
        if !self.is_eager {
            let served =
                Served { old: (*old).into(), advice: (*new).into(), value: (*new).into(), import: None, was_listed };
            return serve(&[served], imports, draft);
        }
        match (own, taken) {
            (Some(own), _) => match plain_function(own).filter(|_| path.extension() != "pyi") {
                Some(function) => {
                    let text = Forwarding::new(self.renamed, imports, "").function(function, true);
                    draft.insert_lines(&path, end_of(own), format!("\n\n{text}"));
                }
                None => draft.insert_lines(&path, end_of(own), format!("{old} = {new}  # deprecated\n")),
            },
            (None, Some((statement, entry))) => {
                // The module that it has the new name from may only have imported that for its own use.
                let source = self.source_for(imports, &entry)?;
                let alias = entry.is_doubled().then(|| (*old).to_owned());
                imports.add(
                    ImportEntry { alias, ..ImportEntry::member(source, old) },
                    ImportSpot::Beside(statement.range()),
                );
            }
            (None, None) => {}
        }
        if was_listed {
            exports::add(module, &path, &[&(*old).to_owned()], draft);
        }
        Ok(())
    }

    fn is_reached_from(&self, program: &Program<'a>, module: &'a Module) -> bool {
        let origins = program.global(module, self.renamed.new).map(|it| program.origins(Target::Variable(it)));
        let mut variables = origins.into_iter().flatten().filter_map(Target::into_variable);
        variables.any(|it| self.top.contains(&it))
    }

    /// The module that defines the forwarder, spelled in the manner of `entry`.
    fn source_for(&self, imports: &Imports<'_, 'a>, entry: &ImportEntry) -> Result<ImportSource> {
        let program = imports.program;
        let mut homes = self.top.iter().filter_map(|it| it.module.path.as_ref()).map(address);
        match (program.address_of(imports.module, &entry.source), homes.clone().next()) {
            (Some(taken), Some(home)) if !homes.any(|it| it == taken) => {
                program.spell(&imports.path, &home, &AddressStyle::of(&entry.source, &taken))
            }
            _ => Ok(entry.source.clone()),
        }
    }
}

/// The end of the last top-level statement that binds `variable`.
fn end_of(variable: &Variable) -> usize {
    let module = variable.module;
    let last =
        module.body().iter().rfind(|it| variable.binders().any(|binder| it.range().contains_range(binder.range)));
    last.map_or(module.text().len(), |it| lines::extent(module.text(), it.range().into(), &comments(module)).end)
}

/// An alias in each class that has the member and inherits no alias. All `members` are in one file.
fn keep_members<'a>(
    program: &Program<'a>,
    renamed: &Renamed,
    members: &[Variable<'a>],
    draft: &mut Draft,
) -> Result<()> {
    let Some(path) = members.first().and_then(|it| it.module.path.as_ref()) else { return Ok(()) };
    let mut imports = Imports::of(program, path)?;
    for member in members {
        let Some(class) = Class::owning(member) else { return Err(renamed.has_no_alias("a name inside a function")) };
        let ancestry = program.ancestry(class);
        let inherits =
            ancestry.classes[1..].iter().any(|base| base.module.is_own() && base.own_member(renamed.new).is_some());
        // A member of a protocol would become one more that every implementation needs.
        if class.is_protocol() && renamed.family.len() == 1 {
            return Err(renamed.has_no_alias("a member of a protocol"));
        }
        if !inherits && !class.is_protocol() {
            forwarders::add_to_class(renamed, class, member, &mut imports, draft)?;
        }
    }
    imports.write(draft);
    Ok(())
}
