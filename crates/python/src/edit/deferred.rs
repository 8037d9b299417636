//! Importing a name only where it is read, because an import at the top would fail.

use regraft_model::relocate::{Read, Time};
use regraft_plan::{Draft, RelPath, Span, lines};
use ruff_python_ast::AnyNodeRef;
use ruff_text_size::{Ranged, TextRange};

use super::imports::{ImportSpot, Imports};
use crate::syntax::{ImportEntry, range_of};

impl Imports<'_, '_> {
    /// Imports `entry` in each function or doctest that holds one of `reads`. Says whether annotations read it too.
    pub fn defer(&mut self, entry: &ImportEntry, reads: &[Read], draft: &mut Draft) -> bool {
        let (module, path) = (self.module, &self.path.clone());
        for read in reads.iter().filter(|read| read.time == Time::Call) {
            let range = range_of(&Span::new(path, read.range.clone()));
            let around = module.ancestors(range);
            let body = around.iter().rev().find_map(|node| match node {
                AnyNodeRef::StmtFunctionDef(it) => it.body.first().filter(|first| first.start() <= range.start()),
                _ => None,
            });
            match (around.iter().find(|node| node.is_expr_string_literal()), body) {
                (Some(docstring), _) => import_in_doctest(module.text(), path, docstring.range(), entry, draft),
                (None, Some(first)) => self.add(entry.clone(), ImportSpot::Opening(first.range())),
                (None, None) => {}
            }
        }
        reads.iter().any(|read| read.time == Time::Types)
    }
}

fn import_in_doctest(text: &str, path: &RelPath, docstring: TextRange, entry: &ImportEntry, draft: &mut Draft) {
    if let Some(prompt) = text[docstring].find(">>> ").map(|at| usize::from(docstring.start()) + at) {
        draft.insert(path, prompt, format!(">>> {}\n{}", entry.statement(), lines::indent(text, prompt)));
    }
}
