//! Gate 1: what Python's parser or its compiler would reject, at the project's language version.

use regraft_plan::{Fault, RelPath, Result};
use ruff_python_ast::PySourceType;
use ruff_python_parser::{ParseOptions, parse_unchecked};
use ruff_text_size::TextRange;
use ty_python_core::semantic_index;
use ty_python_semantic::Db;

use super::fault;
use crate::program::Program;

pub(crate) fn syntax_errors(program: &Program, path: &RelPath) -> Result<Vec<Fault>> {
    let fault =
        |range, message: &dyn ToString| fault(program.snapshot, path, range, "invalid-syntax", message.to_string());
    if program.snapshot.try_text(path)?.is_none() {
        return Ok(vec![fault(TextRange::default(), &"the file is not text")]);
    }
    let module = program.module(path)?;
    let mut faults: Vec<Fault> = module.parsed.errors().iter().map(|it| fault(it.location, &it.error)).collect();

    let package = program.layout().package_of(path);
    let older = (package.language_version() != package.running_version).then(|| {
        let options = ParseOptions::from(PySourceType::from(path.as_str()));
        parse_unchecked(module.text(), options.with_target_version(package.language_version()))
    });
    let too_new = older.as_ref().map_or(module.parsed.unsupported_syntax_errors(), |it| it.unsupported_syntax_errors());
    faults.extend(too_new.iter().map(|error| fault(error.range, error)));

    let index = semantic_index(program.db, program.db.program_file(module.file));
    faults.extend(index.semantic_syntax_errors().iter().map(|error| fault(error.range, error)));
    Ok(faults)
}
