//! A file that is run as a script is the module `__main__`. Importing it by its name runs it a second time, and the two
//! copies share no variable and no class.

use std::collections::BTreeSet;

use regraft_model::relocate::{Anatomy, Need, Time, Transfer};
use regraft_plan::{Draft, RelPath, Result, Span};
use ruff_python_ast::Stmt;
use ruff_text_size::Ranged;

use crate::{semantic::program::Program, syntax::Module};

/// Asks about a script that would load the other file of the move, while that file imports the script.
pub(super) fn ask_of_second_copy(program: &Program, transfer: &Transfer, draft: &mut Draft) -> Result<()> {
    let runs = |need: &&Need| need.imports.is_empty() && need.time() < Time::Types;
    let names = |needs: &[Need]| needs.iter().filter(runs).map(|need| need.name.clone()).collect::<BTreeSet<_>>();
    let (needed, returned) = (names(&transfer.needs), names(&transfer.returns));
    let is_loaded = !returned.is_empty() || transfer.enrols || transfer.keep_export;
    let (source, destination) = (&transfer.source, &transfer.destination);
    let ways = [(source, destination, &needed, is_loaded), (destination, source, &returned, !needed.is_empty())];
    for (script, importer, taken, loads_importer) in ways {
        let module = program.module(script)?;
        let Some(start) = start_of_script(program, module, script).filter(|_| loads_importer && !taken.is_empty())
        else {
            continue;
        };
        let source_module = program.module(source)?;
        let what = match with_identity(program, source_module, &transfer.from, taken) {
            Some(name) => format!("with its own `{name}`"),
            None if acts_unguarded(program, module) => "with all that its top level does".into(),
            None => continue,
        };
        let reason = format!(
            "{importer} would import this script and so run it a second time, {what}; move that to a module of its own first"
        );
        draft.ask(&start, "a script that is imported", reason);
    }
    Ok(())
}

/// The statement that starts the program, if the file is one: its main block, or a call in a file that nothing imports.
fn start_of_script(program: &Program, module: &Module, path: &RelPath) -> Option<Span> {
    let is_unimported = || program.paths_spelling(&[path.stem()]).iter().all(|other| other == path);
    let is_call = |it: &&Stmt| it.as_expr_stmt().is_some_and(|it| it.value.is_call_expr());
    let last_call = || module.body().iter().rfind(is_call).filter(|_| path.stem() == "__main__" || is_unimported());
    let start = module.body().iter().find(|it| is_main_block(module, it)).or_else(last_call)?.start().to_usize();
    Some(Span::new(path, start..start)).filter(|_| !module.is_test() && path.stem() != "__init__")
}

pub(super) fn is_main_block(module: &Module, statement: &Stmt) -> bool {
    statement.as_if_stmt().is_some_and(|it| module.text()[it.test.range()].contains("__main__"))
}

fn acts_unguarded<'a>(program: &Program<'a>, module: &'a Module) -> bool {
    let mut statements = module.body().iter().filter(|it| it.is_expr_stmt() || it.is_for_stmt() || it.is_with_stmt());
    statements.any(|it| program.effects_of_loading(module, it).writes_shared)
}

/// One of `names`, or of the items that they read, of which a second copy is not as good: a class, an object that can
/// change, or a variable that is assigned again.
fn with_identity<'a>(
    program: &Program<'a>,
    module: &'a Module,
    anatomy: &Anatomy,
    names: &BTreeSet<String>,
) -> Option<String> {
    let (mut seen, mut waiting) = (BTreeSet::new(), Vec::from_iter(names));
    while let Some(name) = waiting.pop() {
        let Some(item) = anatomy.item(name).filter(|_| seen.insert(name)) else { continue };
        let statement = module.body().iter().find(|it| item.extent.contains(&it.start().to_usize()))?;
        let is_alike = match statement {
            Stmt::FunctionDef(it) => program.only_wrap(module, &it.decorator_list),
            Stmt::TypeAlias(_) => true,
            Stmt::Assign(it) => program.is_immutable(module, &it.value),
            Stmt::AnnAssign(it) => it.value.as_deref().is_some_and(|value| program.is_immutable(module, value)),
            _ => false,
        };
        if !is_alike || anatomy.items_of(name).count() > 1 || anatomy.reads_of(name).any(|read| read.is_write) {
            return Some(name.clone());
        }
        waiting.extend(anatomy.reads_in(&item.extent).iter().filter(|it| it.time < Time::Types).map(|it| &it.name));
    }
    None
}
