//! A module's top-level items and imports.

use std::{collections::BTreeSet, ops::Range};

use regraft_model::relocate::{Anatomy, ImportForm, Imported, Item, Origin};
use regraft_plan::{RelPath, lines};
use ruff_python_ast::{Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};

use crate::{
    edit::exports,
    knowledge::Fact,
    semantic::{decorators::is_harmless, entities::Target, names::is_exported, program::Program, reads},
    syntax::{
        Import, ImportEntry, ImportSource, Module, ScopeId, comments, entries, is_docstring, is_import, types_block,
    },
};

pub(super) fn of<'a>(program: &Program<'a>, module: &'a Module, path: &RelPath) -> Anatomy {
    let gap = if path.extension() == "pyi" { 1 } else { 2 };
    let mut anatomy = Anatomy { reads: reads::of(program, module), gap, ..Anatomy::default() };
    let (comments, body) = (comments(module), module.body());
    for (index, statement) in body.iter().enumerate() {
        let block = types_block(statement);
        for (entry, range) in block.unwrap_or(std::slice::from_ref(statement)).iter().flat_map(entries) {
            let form = if block.is_some() { ImportForm::Types } else { form_of(module, path, &entry) };
            if !entry.is_star() {
                let origin = origin(program, module, &entry, range);
                anatomy.imports.push(Imported { name: entry.bound().into(), entry: range.into(), origin, form });
            }
        }
        if !is_import(statement) && !is_docstring(statement) && !block.is_some_and(|block| block.iter().all(is_import))
        {
            let is_assignment = matches!(statement, Stmt::Assign(_) | Stmt::AnnAssign(_) | Stmt::TypeAlias(_));
            let docstring = body.get(index + 1).filter(|next| is_assignment && is_docstring(next));
            let range = statement.range().cover(docstring.unwrap_or(statement).range());
            let mut item = item(program, module, statement, lines::extent(module.text(), range.into(), &comments));
            // A loop's variable, or the `_` of a registered function, is defined only in passing.
            item.names.retain(|name| {
                let is_passing = statement.is_for_stmt() || name == "_" && item.registers;
                !is_passing || anatomy.reads_of(name).any(|read| !item.extent.contains(&read.range.start))
            });
            anatomy.items.push(item);
        }
    }
    let unbound: BTreeSet<&str> = anatomy.reads.iter().map(|read| read.name.as_str()).collect();
    let unbound = unbound.into_iter().filter(|name| !module.outline.binds(ScopeId::MODULE, name));
    let starred: Vec<Imported> = unbound.filter_map(|name| starred(program, module, name)).collect();
    anatomy.imports.extend(starred);
    anatomy
}

fn item<'a>(program: &Program<'a>, module: &'a Module, statement: &Stmt, extent: Range<usize>) -> Item {
    let (own, decorators) = match statement {
        Stmt::FunctionDef(function) => (Some(&function.name), &function.decorator_list[..]),
        Stmt::ClassDef(class) => (Some(&class.name), &class.decorator_list[..]),
        _ => (None, &[][..]),
    };
    let bound = module.outline.binders_within(statement.range()).iter().filter(|binder| {
        let is_types_import = binder.import().is_some() && types_block(statement).is_some();
        binder.scope == ScopeId::MODULE && own.is_none_or(|own| own.range == binder.range) && !is_types_import
    });
    let maker = statement.as_assign_stmt().and_then(|it| it.value.as_call_expr());
    Item {
        names: bound.map(|binder| binder.name.to_string()).collect(),
        serves: served(module, statement),
        follows_closely: own.is_none(),
        is_trailer: super::scripts::is_main_block(module, statement),
        registers: decorators.iter().any(|it| !is_harmless(program.decorator_facts(module, &it.expression))),
        is_interchangeable: maker.is_some_and(|call| program.is(module, &call.func, Fact::TypeVariable)),
        extent,
    }
}

/// The function or class that `name.attribute = value` completes.
fn served(module: &Module, statement: &Stmt) -> Option<String> {
    let [Expr::Attribute(target)] = &statement.as_assign_stmt()?.targets[..] else { return None };
    let name = &target.value.as_name_expr()?.id;
    let is_item = module.outline.binders_of(ScopeId::MODULE, name).any(|binder| binder.import().is_none());
    is_item.then(|| name.to_string())
}

fn form_of(module: &Module, path: &RelPath, entry: &ImportEntry) -> ImportForm {
    let is_listed = exports::lists(module, entry.bound());
    let is_facade = path.stem() == "__init__" && entry.source.level > 0 && module.exports().is_none();
    if is_listed || entry.is_doubled() || is_facade { ImportForm::Reexport } else { ImportForm::Plain }
}

fn origin<'a>(program: &Program<'a>, module: &'a Module, entry: &ImportEntry, range: TextRange) -> Origin {
    let ImportEntry { source, member, alias, .. } = entry;
    let spelled = match member {
        Some(member) => format!("{source}.{member}"),
        None => format!("module {}", if alias.is_some() { &source.module } else { entry.bound() }),
    };
    let import = Import {
        level: source.level,
        module: source.module.clone(),
        member: member.as_deref().map(Into::into),
        range,
        has_alias: alias.is_some(),
    };
    let target = program.address_of(module, source).and_then(|_| program.imported(module, &import));
    target.and_then(|target| traced(program, target)).unwrap_or(Origin::Outside(spelled))
}

/// Follows re-exports to the module that defines the name, or that takes it from a library.
/// `str = str` only passes a built-in on.
fn traced<'a>(program: &Program<'a>, mut target: Target<'a>) -> Option<Origin> {
    let mut seen = Vec::new();
    loop {
        let variable = match target {
            Target::Module(namespace) => return namespace.modules.first()?.path.clone().map(Origin::Module),
            Target::Variable(variable) => variable,
        };
        let (module, binder) = (variable.module, variable.binders().next()?);
        let own = Origin::Item(module.path.clone()?, variable.name.to_string());
        let is_echo =
            |it: &Stmt| it.range() == binder.extent && module.text()[it.range()] == format!("{0} = {0}", variable.name);
        if variable.binders().count() == 1
            && module.outline.star_imports.is_empty()
            && module.body().iter().any(is_echo)
        {
            return Some(Origin::Outside(variable.name.to_string()));
        }
        let mut statements = module.body().iter().flat_map(|it| types_block(it).unwrap_or(std::slice::from_ref(it)));
        let is_plain =
            statements.any(|it| it.range() == binder.extent) && variable.binders().all(|it| it.import().is_some());
        let Some(import) = binder.import().filter(|_| is_plain && !seen.contains(&own)) else { return Some(own) };
        if program.address_of(module, &ImportSource::new(import.level, &import.module)).is_none() {
            return import.member.as_ref().map(|member| Origin::Outside(format!("{}.{member}", import.module)));
        }
        seen.push(own);
        target = program.imported(module, import)?;
    }
}

fn starred<'a>(program: &Program<'a>, module: &'a Module, name: &str) -> Option<Imported> {
    let gives = |import: &&Import| {
        let sources = program.import(module, import.level, &import.module).map(|it| it.modules).unwrap_or_default();
        sources.into_iter().any(|source| is_exported(source, name) && program.global(source, name).is_some())
    };
    let import = module.outline.star_imports.iter().rev().find(gives)?;
    let entry = ImportEntry::member(ImportSource::new(import.level, &import.module), name);
    let origin = origin(program, module, &entry, import.range);
    Some(Imported { name: name.into(), entry: import.range.into(), origin, form: ImportForm::Star })
}
