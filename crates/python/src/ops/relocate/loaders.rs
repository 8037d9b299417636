//! Making the relative names that `import_module` is given follow the modules that move.

use regraft_plan::{Draft, RelPath, Result};
use ruff_python_ast::{self as ast, Expr};

use ruff_text_size::Ranged;

use super::follow::{PythonFollower, moved};
use crate::{
    knowledge::Fact,
    semantic::project::is_python,
    syntax::{ImportSource, last_name, span_of},
};

const LOADED: &str = "a module that is imported by name";

impl PythonFollower<'_, '_> {
    /// Asks about a call that starts from the file's own package, by a name that the plan cannot follow:
    /// `import_module(name, __package__)`, or `resources.files(__package__)`.
    pub fn anchored_call(&self, expression: &Expr, draft: &mut Draft) {
        let (module, path) = (self.imports.module, &self.imports.path);
        let Some(call) = expression.as_call_expr() else { return };
        let mut given = call.arguments.iter_source_order().map(|argument| argument.value());
        let Some(anchor) =
            given.find(|it| it.is_name_expr() && matches!(last_name(it), Some("__package__" | "__name__")))
        else {
            return;
        };
        let is_import = self.program.may_be(module, &call.func, Fact::ImportsByName);
        let is_built = is_import && call.arguments.args.first().is_some_and(|it| !it.is_string_literal_expr());
        if !is_built && !self.program.may_be(module, &call.func, Fact::ReadsPackageData) {
            return;
        }
        let (old, new) = (path.parent(), self.to.parent());
        let is_parted = |file: &RelPath| {
            file != path && is_python(file) == is_import && self.moves.place_of(file).below(&new) != file.below(&old)
        };
        if self.program.snapshot.files_under(&old).iter().any(is_parted) {
            let reason = "it finds a file by its place in this package, which the move changes";
            draft.ask(&span_of(path, anchor.range()), "code that reads its own place", reason);
        }
    }

    /// `import_module(".name", __package__)`.
    pub fn loader_call(&self, expression: &Expr, draft: &mut Draft) -> Result<()> {
        let Some(call) = expression
            .as_call_expr()
            .filter(|call| self.program.may_be(self.imports.module, &call.func, Fact::ImportsByName))
        else {
            return Ok(());
        };
        let name = call.arguments.args.first().and_then(|it| it.as_string_literal_expr()?.as_single_part_string());
        let own = if self.imports.path.stem() == "__init__" { "__name__" } else { "__package__" };
        let package = call.arguments.find_argument_value("package", 1);
        let Some(name) = name.filter(|name| name.starts_with('.')) else { return Ok(()) };
        if let Some(package) = package.and_then(Expr::as_string_literal_expr) {
            return self.named_in_package(name, package.value.to_str(), draft);
        }
        if !package.and_then(last_name).is_some_and(|it| it == own || it == "__package__") {
            return Ok(());
        }
        let module = name.trim_start_matches('.');
        let source = ImportSource::new((name.len() - module.len()) as u32, module);
        if let Some(old) = self.program.address_of(self.imports.module, &source) {
            let span = span_of(&self.imports.path, name.content_range());
            draft.by_rule(&span, self.respell(&source, &old, &old)?.to_string(), LOADED);
        }
        Ok(())
    }

    /// `import_module(".name", "package")`.
    fn named_in_package(&self, name: &ast::StringLiteral, package: &str, draft: &mut Draft) -> Result<()> {
        let find = |dotted: &str| self.program.address_of(self.imports.module, &ImportSource::new(0, dotted));
        let (Some(base), Some(old)) = (find(package), find(&format!("{package}{}", &name.value))) else {
            return Ok(());
        };
        let new = moved(self.moves, &old);
        let text = match new.below(&moved(self.moves, &base)) {
            Some(below) => format!(".{}", below.replace('/', ".")),
            None => self.program.dotted(&new, None)?,
        };
        if new != old {
            draft.by_rule(&span_of(&self.imports.path, name.content_range()), text, LOADED);
        }
        Ok(())
    }
}
