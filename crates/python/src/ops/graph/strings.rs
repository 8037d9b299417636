//! Names in strings: quoted types, dotted paths, names that are put together, and doctests.

use regraft_model::graph::{GraphReach, Relation, names_in_code, names_in_string};
use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::{Ranged, TextRange};

use super::uses::PythonUseReader;
use crate::{
    semantic::{lookups::fixed_ends, reference::whole_path},
    syntax::is_name_char,
};

impl<'a> PythonUseReader<'_, 'a> {
    /// Reads `expression` if it is a string, or makes one.
    pub(super) fn text(&mut self, expression: &'a Expr) {
        let source = self.module.text();
        let inside: Vec<TextRange> = match expression {
            Expr::StringLiteral(string) => {
                self.dotted_path(string);
                string.value.iter().map(ast::StringLiteral::content_range).collect()
            }
            Expr::FString(string) => string.value.elements().filter_map(|it| Some(it.as_literal()?.range)).collect(),

            _ => Vec::new(),
        };
        for range in inside {
            match self.in_annotation {
                true => self.unit.uses.extend(names_in_code(&source[range], range.start().into())),
                false => self.unit.uses.extend(names_in_string(&source[range], range.start().into())),
            }
        }
        if expression.is_f_string_expr() || expression.is_bin_op_expr() {
            self.add(expression.range(), self.built_name(expression), Relation::Reference);
        }
    }

    /// A string such as `"visit_" + kind` may be on its way to a lookup elsewhere.
    pub(super) fn built_name(&self, expression: &Expr) -> Vec<GraphReach> {
        let is_name = |(prefix, suffix): &(&str, &str)| {
            let is_marked = prefix.len() > 1 && prefix.ends_with('_') || suffix.len() > 1 && suffix.starts_with('_');
            is_marked && prefix.chars().chain(suffix.chars()).all(is_name_char)
        };
        let ends = fixed_ends(expression).filter(is_name).filter(|_| !self.module.is_test());
        ends.map(|(prefix, suffix)| GraphReach::Pattern { prefix: prefix.into(), suffix: suffix.into() })
            .into_iter()
            .collect()
    }

    /// Whatever loads a module or a class by its dotted path takes from it what it likes.
    fn dotted_path(&mut self, string: &ast::ExprStringLiteral) {
        let text = string.value.to_str();
        let path = text.rsplit('=').next().unwrap_or(text).trim();
        let Some((head, last)) = path.rsplit_once(['.', ':']).filter(|_| whole_path(text)) else { return };
        let modules = self.context.modules.get(path).into_iter().flatten();
        self.add(string.range, modules.cloned().map(GraphReach::Exports), Relation::Reference);
        if self.context.modules.contains_key(head)
            && let Some(target) =
                self.program.import(self.module, 0, head).and_then(|it| self.program.member(&it, last))
        {
            let tokens: Vec<_> = self.meaning(target).variables.iter().filter_map(|it| it.span()).collect();
            self.add(string.range, tokens.into_iter().map(GraphReach::Interface), Relation::Reference);
        }
    }

    pub(super) fn docstring(&mut self, range: TextRange) {
        let lines = self.module.text()[range].lines().map(str::trim_start);
        let examples = lines.filter(|line| line.contains(">>> ") || line.starts_with("... "));
        self.unit.add_examples(examples.flat_map(|line| names_in_code(line, 0)));
    }

    pub(super) fn type_comments(&mut self) {
        let text = self.module.text();
        for at in memchr::memmem::find_iter(text.as_bytes(), "# type:") {
            let comment = text[at..].lines().next().filter(|line| !line.contains("ignore"));
            let start = at + "# type:".len();
            self.unit.uses.extend(comment.into_iter().flat_map(|line| names_in_code(&line[start - at..], start)));
        }
    }
}
