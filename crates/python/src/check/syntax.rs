//! Gate 1: what Python's parser or its compiler would reject, at the project's language version.

use regraft_plan::{Fault, RelPath, Result};
use ruff_python_ast::PySourceType;
use ruff_python_parser::{ParseOptions, parse_unchecked};
use ruff_text_size::TextRange;
use ty_python_core::semantic_index;
use ty_python_semantic::Db;

use super::{fault, screen::may_not_compile};
use crate::{semantic::program::Program, syntax::Module};

pub(crate) fn syntax_errors(program: &Program, path: &RelPath) -> Result<Vec<Fault>> {
    let fault = |(range, message)| fault(program.snapshot, path, range, "invalid-syntax", message);
    if program.snapshot.try_text(path)?.is_none() {
        return Ok(vec![fault((TextRange::default(), "the file is not text".to_owned()))]);
    }
    let module = program.module(path)?;
    Ok(module.syntax_errors.get_or_init(|| errors(program, path, module)).iter().cloned().map(fault).collect())
}

fn errors(program: &Program, path: &RelPath, module: &Module) -> Vec<(TextRange, String)> {
    let mut errors: Vec<_> = module.parsed.errors().iter().map(|it| (it.location, it.error.to_string())).collect();

    let package = program.layout().package_of(path);
    let older = (package.language_version() != package.running_version).then(|| {
        let options = ParseOptions::from(PySourceType::from(path.as_str()));
        parse_unchecked(module.text(), options.with_target_version(package.language_version()))
    });
    let too_new = older.as_ref().map_or(module.parsed.unsupported_syntax_errors(), |it| it.unsupported_syntax_errors());
    errors.extend(too_new.iter().map(|error| (error.range, error.to_string())));

    if may_not_compile(module, package.running_version) {
        let index = semantic_index(program.db, program.db.program_file(module.file));
        errors.extend(index.semantic_syntax_errors().iter().map(|error| (error.range, error.to_string())));
    }
    errors
}
