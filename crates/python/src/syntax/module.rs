//! One parsed file, of the project or of a library.

use std::{
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
    sync::OnceLock,
};

use regraft_plan::{RelPath, Span};
use ruff_db::{files::File, parsed::ParsedModuleRef, source::SourceText};
use ruff_python_ast::{
    self as ast, AnyNodeRef, AnyRootNodeRef, Expr, Stmt,
    find_node::covering_node,
    statement_visitor::{StatementVisitor, walk_stmt},
    visitor::source_order::{SourceOrderVisitor, walk_expr},
};
use ruff_text_size::{Ranged, TextLen, TextRange, TextSize};

use super::{Outline, ScopeId, last_name, span_of, word_offsets};

/// Ends the name of a module that exists only in memory.
pub(crate) const EXCERPT_SUFFIX: &str = "_regraft_excerpt.py";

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
    /// What gate 1 found. A module lasts for as long as its file's content does.
    pub syntax_errors: OnceLock<Vec<(TextRange, String)>>,
}

/// What a module's `__all__` lists.
#[derive(Default)]
pub(crate) struct AllList<'a> {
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

    /// Whether it is the project's: one of its files, or the doctests of one.
    pub fn is_own(&self) -> bool {
        self.path.is_some() || self.location.ends_with(EXCERPT_SUFFIX)
    }

    pub fn is_test(&self) -> bool {
        self.path.as_ref().is_some_and(regraft_model::is_test_path)
    }

    /// For a stub of the standard library, the top-level module that it belongs to.
    pub fn standard_name(&self) -> Option<&str> {
        self.location.strip_prefix("vendored://stdlib/")?.split(['/', '.']).next()
    }

    /// For messages, with no path of this machine in it.
    pub fn describe(&self) -> String {
        match (&self.path, self.standard_name()) {
            (Some(path), _) => path.to_string(),
            (_, Some(name)) => format!("the standard library's `{name}`"),
            _ if self.is_own() => "a doctest".into(),
            _ => match self.location.rsplit_once("-packages/") {
                Some((_, installed)) => format!("the installed {installed}"),
                None => format!(
                    "{}, which is outside the project or ignored",
                    self.location.rsplit('/').next().unwrap_or_default()
                ),
            },
        }
    }

    pub fn range(&self) -> TextRange {
        TextRange::up_to(self.text().text_len())
    }

    /// The whole words that spell `name` within `range`.
    pub fn occurrences<'m>(&'m self, name: &'m str, range: TextRange) -> impl Iterator<Item = TextRange> + 'm {
        let offsets = word_offsets(&self.text()[range], name);
        offsets.map(move |offset| TextRange::at(range.start() + TextSize::new(offset as u32), name.text_len()))
    }

    /// The expression that spans exactly `range`.
    pub fn expression_at(&self, range: TextRange) -> Option<&Expr> {
        let mut finder = ExpressionAt { range, found: None };
        self.ancestors(range).into_iter().find(|node| node.range() != range)?.visit_source_order(&mut finder);
        finder.found
    }

    pub fn is_in_annotation(&self, range: TextRange) -> bool {
        let holds = |annotation: Option<&Expr>| annotation.is_some_and(|it| it.range().contains_range(range));
        self.ancestors(range).iter().any(|node| match node {
            AnyNodeRef::Parameter(parameter) => holds(parameter.annotation()),
            AnyNodeRef::StmtFunctionDef(function) => holds(function.returns.as_deref()),
            AnyNodeRef::StmtAnnAssign(assignment) => holds(Some(&assignment.annotation)),
            _ => false,
        })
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
        // Ruff tries each sibling in turn, so the long blocks on the way are searched here.
        let (mut outer, mut start, mut block) = (Vec::new(), AnyNodeRef::from(root), self.body());
        while let Some(statement) = block.get(block.partition_point(|it| it.end() < range.end())) {
            if !statement.range().contains_range(range) {
                break;
            }
            outer.push(std::mem::replace(&mut start, statement.into()));
            block = match statement {
                Stmt::FunctionDef(function) => &function.body,
                Stmt::ClassDef(class) => &class.body,
                _ => &[],
            };
        }
        covering_node(start, range).ancestors().chain(outer.into_iter().rev()).collect()
    }

    /// The `class` and `def` statements that hold `range`, innermost first, each with the scope that it opens.
    pub fn definitions_around(&self, range: TextRange) -> impl Iterator<Item = (ScopeId, &Stmt)> {
        let scopes = self.outline.scopes_around(range.start()).filter(move |(_, it)| it.range.contains_range(range));
        scopes.filter_map(|(id, _)| Some((id, self.definition(id)?)))
    }

    /// The `class` or `def` that opens `scope`.
    pub fn definition(&self, scope: ScopeId) -> Option<&Stmt> {
        match self.parsed.get_by_index(self.outline.scope(scope).node?) {
            AnyRootNodeRef::Stmt(statement) => Some(statement),
            _ => None,
        }
    }

    /// `None` if the module has no `__all__`.
    pub fn exports(&self) -> Option<AllList<'_>> {
        self.outline.binds(ScopeId::MODULE, "__all__").then(|| {
            let mut exports = AllList::default();
            StatementVisitor::visit_body(&mut exports, self.body());
            exports
        })
    }
}

impl<'a> StatementVisitor<'a> for AllList<'a> {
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
                    && matches!(method.attr.as_str(), "append" | "extend" | "insert" | "remove") =>
            {
                call.arguments.args.iter().for_each(|argument| self.visit_expr(argument));
            }
            Stmt::ImportFrom(import) => self.is_computed |= import.names.iter().any(|it| it.name.id == "__all__"),
            Stmt::FunctionDef(_) | Stmt::ClassDef(_) => {}
            _ => walk_stmt(self, statement),
        }
    }
}

impl<'a> SourceOrderVisitor<'a> for AllList<'a> {
    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::StringLiteral(name) => self.names.push(name),
            Expr::List(_) | Expr::Tuple(_) | Expr::Set(_) | Expr::BinOp(_) => walk_expr(self, expression),
            _ => self.is_computed = true,
        }
    }
}

struct ExpressionAt<'a> {
    range: TextRange,
    found: Option<&'a Expr>,
}

impl<'a> SourceOrderVisitor<'a> for ExpressionAt<'a> {
    fn visit_expr(&mut self, expression: &'a Expr) {
        if expression.range() == self.range {
            self.found = Some(expression);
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
