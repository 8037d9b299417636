//! Python's statements as pieces and branches.

use std::ops::Range;

use regraft_model::marks::{BranchWay, Lexeme, Piece, PieceKind, Removal, Witness};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;

use super::{
    PythonSketcher,
    spots::{after_block, before_expression, before_statement, is_docstring, when_false},
};

/// Decorators that neither read a function's annotations nor hand it to anyone.
const PLAIN_DECORATORS: &[&str] = &[
    "abstractmethod",
    "cached_property",
    "classmethod",
    "contextmanager",
    "deleter",
    "final",
    "overload",
    "override",
    "property",
    "setter",
    "staticmethod",
];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum MarkLevel {
    Module,
    Class { has_bases: bool, is_protocol: bool },
    Function,
}

impl PythonSketcher<'_> {
    fn level(&self) -> MarkLevel {
        self.levels.last().copied().unwrap_or(MarkLevel::Module)
    }

    /// `defines` if the statements are directly in a module or a class.
    pub(super) fn pieces(&mut self, body: &[Stmt], defines: bool) {
        for statement in body {
            let mut piece = Piece::code(statement.range().into(), before_statement(statement));
            match statement {
                Stmt::Import(_) | Stmt::ImportFrom(_) if self.imports(statement, &piece) => continue,
                Stmt::FunctionDef(function) if !self.is_stub(function) => {
                    let is_member = matches!(self.level(), MarkLevel::Class { has_bases: true, .. });
                    let is_hook = is_member || function.name.ends_with("__") || !is_plain(&function.decorator_list);
                    piece.kind = PieceKind::Function;
                    piece.removal = if is_hook { Removal::Gap } else { Removal::Unused };
                    piece.name = Some(function.name.to_string());
                }
                Stmt::ClassDef(class) if !is_protocol(class) || has_code(class) => {
                    let is_plain = class.decorator_list.is_empty() && class.bases().is_empty();
                    piece.removal = if is_plain { Removal::Unused } else { Removal::Gap };
                    piece.name = Some(class.name.to_string());
                }
                Stmt::Assign(it) => {
                    piece.name = it.targets.first().and_then(Expr::as_name_expr).map(|it| it.id.to_string())
                }
                Stmt::AnnAssign(it) if !self.is_type(it) => {
                    piece.name = it.target.as_name_expr().map(|it| it.id.to_string())
                }
                Stmt::If(it) if !is_type_checking(&it.test) || !it.elif_else_clauses.is_empty() => {}
                Stmt::FunctionDef(_)
                | Stmt::ClassDef(_)
                | Stmt::AnnAssign(_)
                | Stmt::If(_)
                | Stmt::TypeAlias(_)
                | Stmt::Pass(_) => {
                    piece.kind = PieceKind::Inert;
                }
                _ if is_docstring(statement) => piece.kind = PieceKind::Inert,
                _ => {}
            }
            piece.name = piece.name.filter(|_| defines);
            self.sketch.piece(piece);
        }
    }

    /// Whether an annotated assignment only tells a type. In a class it may declare a field.
    fn is_type(&self, assignment: &ast::StmtAnnAssign) -> bool {
        let is_bare = assignment.value.is_none() && !matches!(self.level(), MarkLevel::Class { .. });
        is_bare || last_name(&assignment.annotation) == Some("TypeAlias")
    }

    /// Whether a function only declares a signature.
    fn is_stub(&self, function: &ast::StmtFunctionDef) -> bool {
        let mut decorators = function.decorator_list.iter().filter_map(|it| last_name(&it.expression));
        let declares = decorators.any(|name| matches!(name, "overload" | "abstractmethod"))
            || matches!(self.level(), MarkLevel::Class { is_protocol: true, .. });
        declares && function.body.iter().all(is_filler)
    }

    /// Adds a piece for each name. Tells whether it did, which it does not for a star.
    fn imports(&mut self, statement: &Stmt, whole: &Piece) -> bool {
        let (names, from) = match statement {
            Stmt::ImportFrom(it) => (&it.names, Some((it.level, it.module.as_deref().unwrap_or_default()))),
            Stmt::Import(it) => (&it.names, None),
            _ => return false,
        };
        if names.iter().any(|alias| alias.name.as_str() == "*") {
            return false;
        }
        for alias in names {
            let (own, name) = (alias.name.as_str(), alias.asname.as_ref().unwrap_or(&alias.name).to_string());
            let module = match from {
                Some((_, "")) => self.package.as_str(),
                Some((_, module)) => module.rsplit('.').next().unwrap_or(module),
                None => "",
            };
            if self.level() == MarkLevel::Module {
                self.sketch.imported.insert(name.clone(), (module.into(), own.into()));
            }
            let kind = PieceKind::Import { source: format!("{from:?} {own}"), is_exported: true };
            self.sketch.piece(Piece { range: alias.range().into(), kind, name: Some(name), ..whole.clone() });
        }
        true
    }

    fn block(&mut self, body: &[Stmt], way: BranchWay, guard: Range<usize>) {
        if let Some(range) = extent(body) {
            self.sketch.branch(range, way, guard, after_block(self.sketch.text, body));
            self.pieces(body, false);
        }
    }

    /// A block that is entered according to all that stands between `header`'s start and itself.
    fn headed_block(&mut self, header: &impl Ranged, body: &[Stmt], way: BranchWay) {
        self.block(body, way, header.start().to_usize()..extent(body).map_or(0, |range| range.start));
    }

    pub(super) fn branches(&mut self, statement: &Stmt) {
        match statement {
            Stmt::FunctionDef(function) => self.function(function),
            Stmt::ClassDef(class) => {
                self.levels
                    .push(MarkLevel::Class { has_bases: !class.bases().is_empty(), is_protocol: is_protocol(class) });
                self.sketch.branch(extent(&class.body).unwrap_or_default(), BranchWay::Always, 0..0, Witness::Next);
                self.pieces(&class.body, true);
            }
            Stmt::If(it) => self.condition(it),
            Stmt::For(ast::StmtFor { body, orelse, .. }) | Stmt::While(ast::StmtWhile { body, orelse, .. }) => {
                self.headed_block(statement, body, BranchWay::Arm);
                self.block(orelse, BranchWay::Arm, 0..0);
            }
            Stmt::With(it) => self.block(&it.body, BranchWay::Always, 0..0),
            Stmt::Match(it) => it.cases.iter().for_each(|case| self.headed_block(case, &case.body, BranchWay::Arm)),
            Stmt::Try(it) => {
                self.block(&it.body, BranchWay::Always, 0..0);
                for handler in it.handlers.iter().filter_map(|handler| handler.as_except_handler()) {
                    self.headed_block(handler, &handler.body, BranchWay::Arm);
                }
                self.block(&it.orelse, BranchWay::Arm, 0..0);
                self.block(&it.finalbody, BranchWay::Always, 0..0);
            }
            Stmt::AnnAssign(it) if !matches!(self.level(), MarkLevel::Class { .. }) => {
                self.ignore_between(&*it.target, &*it.annotation);
            }
            Stmt::Assert(it) => it.msg.iter().for_each(|message| self.lazy(message, BranchWay::Arm, 0..0)),
            Stmt::Expr(it) if it.value.is_call_expr() || it.value.is_await_expr() => {
                self.sketch.break_with(it.range().into(), "pass");
            }
            Stmt::Raise(it) => self.sketch.break_with(it.range().into(), "pass"),
            Stmt::Return(ast::StmtReturn { value: Some(value), .. }) | Stmt::Assign(ast::StmtAssign { value, .. }) => {
                self.sketch
                    .break_with(value.range().into(), if value.is_none_literal_expr() { "True" } else { "None" });
            }
            _ => {}
        }
    }

    fn function(&mut self, function: &ast::StmtFunctionDef) {
        self.levels.push(MarkLevel::Function);
        self.headed_block(function, &function.body, BranchWay::Body);
        // A framework may act on the annotations of a function that it decorates.
        if is_plain(&function.decorator_list) {
            for parameter in function.parameters.iter() {
                parameter.annotation().into_iter().for_each(|it| self.ignore_between(parameter.name(), it));
            }
            function.returns.iter().for_each(|it| self.ignore_between(&*function.parameters, &**it));
            function.type_params.iter().for_each(|it| self.ignore_between(&function.name, &**it));
        }
    }

    fn ignore_between(&mut self, after: &impl Ranged, last: &impl Ranged) {
        self.sketch.read(after.end().to_usize()..last.end().to_usize(), Lexeme::Ignored);
    }

    /// Each `elif` is an `if` inside the `else` of the one before.
    fn condition(&mut self, statement: &ast::StmtIf) {
        let (mut start, mut test, mut body) = (statement.start().to_usize(), &*statement.test, &statement.body[..]);
        let mut clauses = statement.elif_else_clauses.iter();
        loop {
            let guard: Range<usize> = test.range().into();
            self.sketch.break_with(guard.clone(), format!("(not ({}))", &self.sketch.text[guard.clone()]));
            match extent(body).filter(|_| is_type_checking(test)) {
                Some(range) => {
                    self.sketch.branch(range.clone(), BranchWay::Always, 0..0, Witness::Needless);
                    self.sketch.piece(Piece::inert(range));
                }
                None => self.block(body, BranchWay::Then, guard.clone()),
            }
            let Some(clause) = clauses.next() else {
                return self.sketch.branch(start..start, BranchWay::Else, guard, when_false(test));
            };
            let Some(next) = &clause.test else { return self.block(&clause.body, BranchWay::Else, guard) };
            (start, test, body) = (clause.start().to_usize(), next, &clause.body[..]);
            self.sketch.arm(start..statement.end().to_usize(), BranchWay::Else, guard, before_expression(test));
        }
    }
}

fn extent(body: &[Stmt]) -> Option<Range<usize>> {
    Some(body.first()?.start().to_usize()..body.last()?.end().to_usize())
}

fn last_name(expression: &Expr) -> Option<&str> {
    match expression {
        Expr::Name(name) => Some(&name.id),
        Expr::Attribute(attribute) => Some(&attribute.attr),
        Expr::Subscript(subscript) => last_name(&subscript.value),
        Expr::Call(call) => last_name(&call.func),
        _ => None,
    }
}

fn is_plain(decorators: &[ast::Decorator]) -> bool {
    decorators.iter().all(|it| last_name(&it.expression).is_some_and(|name| PLAIN_DECORATORS.contains(&name)))
}

fn is_type_checking(test: &Expr) -> bool {
    last_name(test) == Some("TYPE_CHECKING")
}

fn is_protocol(class: &ast::StmtClassDef) -> bool {
    class.bases().iter().any(|base| last_name(base) == Some("Protocol"))
}

fn has_code(class: &ast::StmtClassDef) -> bool {
    !class.body.iter().all(|member| match member {
        Stmt::FunctionDef(function) => function.body.iter().all(is_filler),
        Stmt::AnnAssign(assignment) => assignment.value.is_none(),
        other => is_filler(other),
    })
}

/// Whether a statement only fills a body that has to be there.
fn is_filler(statement: &Stmt) -> bool {
    match statement {
        Stmt::Expr(it) => it.value.is_ellipsis_literal_expr() || is_docstring(statement),
        Stmt::Raise(it) => it.exc.as_deref().and_then(last_name) == Some("NotImplementedError"),
        other => other.is_pass_stmt(),
    }
}
