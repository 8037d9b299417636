//! Repointing the code that takes moved items from their old module.

use regraft_model::{
    is_test_path,
    relocate::{ImportForm, Origin, Read, Time, Transfer},
};
use regraft_plan::{Draft, RelPath, Result};
use ruff_python_ast::{Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};

use super::anatomy;
use crate::{
    edit::{ImportSpot, Imports, exports},
    knowledge::Fact,
    semantic::{
        address::{AddressStyle, address},
        names::is_exported,
        program::Program,
        project::is_python,
        reads,
    },
    syntax::{
        ImportEntry, Module, ScopeId, all_imports, entries, expressions, is_name_char, last_name, member_at, root,
        span_of,
    },
};

pub(super) struct PythonUsers<'p, 'a> {
    program: &'p Program<'a>,
    pub transfer: &'p Transfer,
    pub old: RelPath,
    pub new: RelPath,
    /// The source's other names that only the cargo reads, so that a patch must now replace the destination's.
    pub followers: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ModuleAccess {
    Read,
    Patch,
}

impl<'p, 'a> PythonUsers<'p, 'a> {
    pub fn new(program: &'p Program<'a>, transfer: &'p Transfer) -> Self {
        let is_left = |name: &str| transfer.from.reads_of(name).any(|read| !read.is_within(&transfer.cargo));
        let carried = transfer.needs.iter().filter(|need| !need.is_deferred && !is_left(&need.name));
        let followers = carried.map(|need| need.name.clone()).collect();
        Self { program, transfer, old: address(&transfer.source), new: address(&transfer.destination), followers }
    }

    /// Whether `old.name` becomes `new.name`. A patch stays where the code that reads the name is.
    pub fn follows(&self, name: &str, access: ModuleAccess) -> bool {
        let is_read_there = self.transfer.returns.iter().any(|need| need.name == name && !need.is_deferred);
        match access {
            ModuleAccess::Read => self.transfer.names.contains(name),
            ModuleAccess::Patch => {
                self.transfer.names.contains(name) && !is_read_there || self.followers.iter().any(|it| it == name)
            }
        }
    }

    /// Whether the source and the destination will each read a copy of `name`, which stays.
    pub fn is_copied(&self, name: &str) -> bool {
        self.transfer.needs.iter().any(|need| need.name == name && !need.is_deferred)
            && !self.follows(name, ModuleAccess::Patch)
    }

    /// Whether the patch of a copied name at `token` is in a test that calls the moved code, and no other reader.
    pub fn is_patched_for_cargo(&self, name: &str, module: &Module, token: TextRange) -> bool {
        let around = module.ancestors(token);
        let Some(test) = around.iter().find(|node| node.is_stmt_function_def()) else { return false };
        let words: Vec<&str> = module.text()[test.range()].split(|c| !is_name_char(c)).collect();
        let from = &self.transfer.from;
        let called = from.items.iter().filter(|item| item.names.iter().any(|own| words.contains(&own.as_str())));
        let readers = called.filter(|item| from.reads_in(&item.extent).iter().any(|read| read.name == name));
        let moves: Vec<bool> = readers.map(|item| self.transfer.carries(item.extent.start)).collect();
        self.is_copied(name) && !moves.is_empty() && !moves.contains(&false)
    }

    /// `ends` gather the imports of the source and the destination.
    pub fn repoint(&self, ends: [&mut Imports<'p, 'a>; 2], draft: &mut Draft) -> Result<()> {
        let Transfer { names, source, destination, .. } = self.transfer;
        let needed = self.transfer.needs.iter().map(|need| &need.name);
        let patched = needed.flat_map(|name| [format!("\"{name}\""), format!("'{name}'"), format!(".{name} =")]);
        let needles: Vec<String> =
            names.iter().cloned().chain(patched).chain([format!("{} import *", self.old.file_name())]).collect();
        let needles: Vec<&str> = needles.iter().map(String::as_str).collect();
        let is_other = |path: &RelPath| {
            is_python(path) && path != source && path != destination && self.transfer.filled_at.is_none()
        };
        for path in self.program.snapshot.containing_any(&needles, is_other)? {
            let mut imports = Imports::of(self.program, &path)?;
            self.repoint_in(&mut imports, draft)?;
            imports.write(draft);
        }
        ends.into_iter().try_for_each(|imports| self.repoint_in(imports, draft))
    }

    fn repoint_in(&self, imports: &mut Imports<'p, 'a>, draft: &mut Draft) -> Result<()> {
        let (module, path) = (imports.module, imports.path.clone());
        for statement in all_imports(module) {
            for (entry, range) in entries(statement) {
                let is_wanted =
                    entry.is_star() || entry.member.as_ref().is_some_and(|it| self.transfer.names.contains(it));
                if !is_wanted || self.program.address_of(module, &entry.source).as_ref() != Some(&self.old) {
                    continue;
                }
                let source = || self.program.spell(&path, &self.new, &AddressStyle::of(&entry.source, &self.old));
                if entry.is_star() {
                    let lost = self.lost_by_star(imports)?;
                    self.extend_borrowed_list(imports, &lost, draft)?;
                    for name in lost {
                        imports.add(ImportEntry::member(source()?, name), ImportSpot::Beside(statement.range()));
                    }
                } else if let Some(reads) = self.late_reads(imports, statement, &entry)? {
                    let entry = ImportEntry { source: source()?, ..entry.clone() };
                    imports.remove(range);
                    if imports.defer(&entry, &reads, draft) {
                        imports.add(entry.clone(), ImportSpot::Types);
                    }
                    draft.warn(format!(
                        "an import cycle would fail at load time, so {path} imports `{}` where it is used",
                        entry.bound()
                    ));
                } else if path != self.transfer.destination
                    || entry.alias.is_some() && !module.body().contains(statement)
                {
                    imports.replace(statement, range, ImportEntry { source: source()?, ..entry.clone() });
                } else {
                    imports.remove(range);
                }
            }
        }
        self.repoint_quoted(imports, draft)?;
        self.repoint_attributes(imports, draft)
    }

    /// The reads of what `entry` imports, if the file must put that import off, and only its own functions need it.
    fn late_reads(
        &self,
        imports: &Imports<'p, 'a>,
        statement: &Stmt,
        entry: &ImportEntry,
    ) -> Result<Option<Vec<Read>>> {
        let (module, name) = (imports.module, entry.bound());
        if !self.transfer.late_users.contains(&imports.path) || !module.body().contains(statement) {
            return Ok(None);
        }
        let reads: Vec<Read> = reads::of(self.program, module).into_iter().filter(|read| read.name == name).collect();
        let is_offered = entry.is_doubled() || exports::lists(module, name) || imports.is_taken(name, false)?;
        let can_wait = !reads.is_empty() && reads.iter().all(|read| read.time >= Time::Call && !read.is_write);
        Ok((can_wait && !is_offered).then_some(reads))
    }

    /// `"module.Name"` as an annotation.
    fn repoint_quoted(&self, imports: &mut Imports<'p, 'a>, draft: &mut Draft) -> Result<()> {
        let Transfer { names, source, destination, .. } = self.transfer;
        let (text, path) = (imports.module.text(), imports.path.clone());
        if !names.iter().any(|name| text.contains(&format!(".{name}"))) {
            return Ok(());
        }
        let anatomy = anatomy::of(self.program, imports.module, &path);
        let import_of = |file: &RelPath| anatomy.imports.iter().find(|it| it.origin == Origin::Module(file.clone()));
        let Some(old) = import_of(source) else { return Ok(()) };
        let is_moved = |read: &&Read| {
            read.time == Time::Types
                && read.member.is_none()
                && member_at(text, read.range.end).is_some_and(|name| names.contains(name))
        };
        let moved: Vec<&Read> = anatomy.reads_of(&old.name).filter(is_moved).collect();
        let binding = imports.entry_at(old.entry.start);
        for read in &moved {
            let new = match import_of(destination) {
                Some(present) => present.name.clone(),
                None => imports.import_like(binding.clone(), &path, &self.new)?,
            };
            draft.rewrite(&path, read.range.clone(), new);
        }
        let is_spent = !moved.is_empty() && moved.len() == anatomy.reads_of(&old.name).count();
        if is_spent && old.form != ImportForm::Reexport {
            imports.remove_unless_taken(std::slice::from_ref(old), &[])?;
        }
        Ok(())
    }

    /// The moved names that a star import brought into a file that reads them or passes them on.
    fn lost_by_star(&self, imports: &Imports<'p, 'a>) -> Result<Vec<&'p String>> {
        let (source, module, transfer) = (self.program.module(&self.transfer.source)?, imports.module, self.transfer);
        if imports.path == transfer.destination || transfer.keep_export {
            return Ok(Vec::new());
        }
        let reads = reads::of(self.program, module);
        let own = address(&imports.path);
        let is_hub = imports.path.stem() == "__init__"
            || !self.program.snapshot.containing_any(&[&format!("{} import ", own.file_name())], is_python)?.is_empty();
        let is_lost = |name: &&String| {
            let is_used = is_hub || reads.iter().any(|read| read.name == **name) || exports::lists(module, name);
            is_used && is_exported(source, name) && !module.outline.binds(ScopeId::MODULE, name)
        };
        Ok(transfer.names.iter().filter(is_lost).collect())
    }

    /// A package whose `__all__` is built from the source's must now list the `lost` names itself.
    fn extend_borrowed_list(&self, imports: &Imports<'p, 'a>, lost: &[&String], draft: &mut Draft) -> Result<()> {
        let is_borrowed = |it: &&Expr| {
            let list = it.as_attribute_expr().filter(|list| &list.attr == "__all__");
            let holder = list.and_then(|list| self.program.module_value(imports.module, &list.value));
            // A package has the submodules that it imports from, although nothing binds their names.
            holder.map_or_else(
                || list.and_then(|list| last_name(&list.value)) == Some(self.old.file_name()),
                |holder| self.program.namespace_address(&holder).as_ref() == Some(&self.old),
            )
        };
        let source = self.program.module(&self.transfer.source)?;
        for list in expressions(imports.module).into_iter().filter(is_borrowed).filter(|_| !lost.is_empty()) {
            draft.insert(&imports.path, list.end().into(), format!(" + {}", exports::literal(source, lost)));
        }
        Ok(())
    }

    fn repoint_attributes(&self, imports: &mut Imports<'p, 'a>, draft: &mut Draft) -> Result<()> {
        let (module, path) = (imports.module, imports.path.clone());
        let mut rewritten: Vec<&Expr> = Vec::new();
        for (holder, name, token, access) in
            expressions(module).into_iter().filter_map(|it| access(self.program, module, it))
        {
            let is_copy = access == ModuleAccess::Patch && self.is_copied(name);
            let follows = self.follows(name, access)
                || is_copy && is_test_path(&path) && self.is_patched_for_cargo(name, module, token);
            let is_ours = self.transfer.names.contains(name) || follows || is_copy;
            let held = || self.program.namespace_address(&self.program.module_value(module, holder)?);
            if !is_ours || held().as_ref() != Some(&self.old) {
                continue;
            }
            let span = span_of(&path, token);
            draft.claim(&span);
            let is_shared = !follows && !is_test_path(&path);
            let reason = || {
                format!("{} reads its own copy of `{name}`, so one assignment cannot reach both", self.transfer.source)
            };
            let is_included = is_shared && draft.ask(&span, "an assignment to a moved name", reason());
            if !is_included && (!follows || draft.choice(&span) == Some(false)) {
                continue;
            }
            let is_dotted = module.text()[TextRange::new(holder.end(), token.start())].trim() == ".";
            if path == self.transfer.destination && access == ModuleAccess::Read && is_dotted && imports.is_free(name) {
                draft.rewrite(&path, holder.range().cover(token).into(), name);
            } else {
                draft.rewrite(&path, holder.range().into(), imports.qualifier(holder, &path, &self.new)?);
            }
            rewritten.push(holder);
        }
        let ranges: Vec<TextRange> = rewritten.iter().map(Ranged::range).collect();
        rewritten.into_iter().filter_map(root).for_each(|name| imports.remove_if_spent(name, &ranges));
        Ok(())
    }
}

/// What may be a module, and the name that `expression` takes from it with its token.
fn access<'a>(
    program: &Program<'a>,
    module: &'a Module,
    expression: &'a Expr,
) -> Option<(&'a Expr, &'a str, TextRange, ModuleAccess)> {
    match expression {
        Expr::Attribute(it) => Some((
            &it.value,
            &it.attr,
            it.attr.range,
            if it.ctx.is_load() { ModuleAccess::Read } else { ModuleAccess::Patch },
        )),
        Expr::Call(call) => {
            let [holder, Expr::StringLiteral(name), ..] = &call.arguments.args[..] else { return None };
            let facts = program.likely_facts(module, &call.func);
            let access = if facts.contains(&Fact::ReadsMember) { ModuleAccess::Read } else { ModuleAccess::Patch };
            (access == ModuleAccess::Read || facts.contains(&Fact::WritesMember))
                .then(|| (holder, name.value.to_str(), name.range, access))
        }
        _ => None,
    }
}
