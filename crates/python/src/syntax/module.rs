//! One parsed file, of the project or of a library.

use std::{
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
};

use regraft_plan::{RelPath, Span};
use ruff_db::{files::File, parsed::ParsedModuleRef, source::SourceText};
use ruff_python_ast::{
    self as ast, AnyNodeRef, Expr, Stmt,
    find_node::covering_node,
    statement_visitor::{StatementVisitor, walk_stmt},
    visitor::source_order::{SourceOrderVisitor, walk_expr},
};
use ruff_text_size::TextRange;

use super::{Outline, last_name, span_of};

/// Offsets are those of the snapshot's text.
pub(crate) struct Module {
    pub file: File,
    /// Absolute, or for ty's own stubs a path in its archive.
    pub location: String,
    /// `None` for a library's file, and for one that the project ignores.
    pub path: Option<RelPath>,
    pub source: SourceText,
    pub parsed: ParsedModuleRef,
    pub outline: Outline,
}

/// What a module's `__all__` lists.
#[derive(Default)]
pub(crate) struct Exports<'a> {
    pub names: Vec<&'a ast::ExprStringLiteral>,
    /// Whether it also takes names from somewhere else, as in `__all__ += core.__all__`.
    pub is_computed: bool,
}

impl Module {
    pub fn text(&self) -> &str {
        self.source.as_str()
    }

    pub fn body(&self) -> &[Stmt] {
        self.parsed.suite()
    }

    pub fn is_broken(&self) -> bool {
        !self.parsed.errors().is_empty()
    }

    pub fn span(&self, range: TextRange) -> Option<Span> {
        self.path.as_ref().map(|path| span_of(path, range))
    }

    /// The nodes that hold `range`, innermost first.
    pub fn ancestors(&self, range: TextRange) -> Vec<AnyNodeRef<'_>> {
        let root = self.parsed.syntax();
        if !root.range.contains_range(range) {
            return vec![root.into()];
        }
        covering_node(root.into(), range).ancestors().collect()
    }

    /// `None` if the module has no `__all__`.
    pub fn exports(&self) -> Option<Exports<'_>> {
        self.outline.binds(super::ScopeId::MODULE, "__all__").then(|| {
            let mut exports = Exports::default();
            StatementVisitor::visit_body(&mut exports, self.body());
            exports
        })
    }
}

impl<'a> StatementVisitor<'a> for Exports<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let is_all = |target: &Expr| target.is_name_expr() && last_name(target) == Some("__all__");
        match statement {
            Stmt::Assign(assign) if assign.targets.iter().any(is_all) => self.visit_expr(&assign.value),
            Stmt::AugAssign(assign) if is_all(&assign.target) => self.visit_expr(&assign.value),
            Stmt::AnnAssign(assign) if is_all(&assign.target) => assign.value.iter().for_each(|it| self.visit_expr(it)),
            Stmt::Expr(ast::StmtExpr { value, .. })
                if let Expr::Call(call) = &**value
                    && let Expr::Attribute(method) = &*call.func
                    && is_all(&method.value)
                    && matches!(method.attr.as_str(), "append" | "extend" | "insert") =>
            {
                call.arguments.args.iter().for_each(|argument| self.visit_expr(argument));
            }
            Stmt::ImportFrom(import) => self.is_computed |= import.names.iter().any(|it| it.name.id == "__all__"),
            Stmt::FunctionDef(_) | Stmt::ClassDef(_) => {}
            _ => walk_stmt(self, statement),
        }
    }
}

impl<'a> SourceOrderVisitor<'a> for Exports<'a> {
    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::StringLiteral(name) => self.names.push(name),
            Expr::List(_) | Expr::Tuple(_) | Expr::Set(_) | Expr::BinOp(_) => walk_expr(self, expression),
            _ => self.is_computed = true,
        }
    }
}

impl PartialEq for Module {
    fn eq(&self, other: &Self) -> bool {
        self.file == other.file
    }
}

impl Eq for Module {}

/// By location, as ty's own ids depend on the order in which threads met the files.
impl Ord for Module {
    fn cmp(&self, other: &Self) -> Ordering {
        self.location.cmp(&other.location)
    }
}

impl PartialOrd for Module {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Module {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.file.hash(state);
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.location)
    }
}
