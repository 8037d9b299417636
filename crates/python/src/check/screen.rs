//! A quick look at a file, which tells whether Python's compiler could have anything against it.
//!
//! ty finds those errors while it indexes a file, which takes several times as long as parsing. This runs the same
//! checker of Ruff's without the index. Where only the index could answer a question, the answer is the one that
//! makes an error, so a file that passes here has none, and any other is indexed.

use std::cell::Cell;

use ruff_python_ast::{
    Expr, PythonVersion, Stmt,
    visitor::{self, Visitor},
};
use ruff_python_parser::semantic_errors::{
    LazyImportContext, SemanticSyntaxChecker, SemanticSyntaxContext, SemanticSyntaxError,
};
use ruff_text_size::TextRange;

use crate::syntax::Module;

pub(super) fn may_not_compile(module: &Module, version: PythonVersion) -> bool {
    let surroundings =
        Surroundings { module, version, position: CodePosition::default(), is_suspect: Cell::new(false) };
    let mut screen = CompilerScreen { checker: SemanticSyntaxChecker::new(), surroundings };
    screen.visit_body(module.body());
    screen.surroundings.is_suspect.get()
}

#[derive(Clone, Copy, Default)]
struct CodePosition {
    /// Whether any scope but the module's holds the code.
    is_nested: bool,
    /// These tell of the nearest `def` or `class`.
    in_function: bool,
    in_coroutine: bool,
    in_loop: bool,
    /// Whether a lambda or a comprehension lies between that and the code.
    in_expression_scope: bool,
}

struct CompilerScreen<'a> {
    checker: SemanticSyntaxChecker,
    surroundings: Surroundings<'a>,
}

struct Surroundings<'a> {
    module: &'a Module,
    version: PythonVersion,
    position: CodePosition,
    is_suspect: Cell<bool>,
}

impl CompilerScreen<'_> {
    fn within(&mut self, position: CodePosition, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.surroundings.position, position);
        visit(self);
        self.surroundings.position = outer;
    }

    fn visit_loop(&mut self, body: &[Stmt], otherwise: &[Stmt]) {
        self.within(CodePosition { in_loop: true, ..self.surroundings.position }, |it| it.visit_body(body));
        self.visit_body(otherwise);
    }
}

impl Visitor<'_> for CompilerScreen<'_> {
    fn visit_stmt(&mut self, statement: &Stmt) {
        self.checker.visit_stmt(statement, &self.surroundings);
        let class = CodePosition { is_nested: true, ..CodePosition::default() };
        match statement {
            Stmt::Global(_) | Stmt::Nonlocal(_) | Stmt::TypeAlias(_) => self.surroundings.is_suspect.set(true),
            Stmt::FunctionDef(it) => {
                // The header is taken to be in a class, where the least is allowed.
                self.within(class, |screen| {
                    it.decorator_list.iter().for_each(|decorator| screen.visit_decorator(decorator));
                    it.type_params.iter().for_each(|parameters| screen.visit_type_params(parameters));
                    screen.visit_parameters(&it.parameters);
                    it.returns.iter().for_each(|annotation| screen.visit_annotation(annotation));
                });
                let function = CodePosition { in_function: true, in_coroutine: it.is_async, ..class };
                self.within(function, |screen| screen.visit_body(&it.body));
            }
            Stmt::ClassDef(_) => self.within(class, |screen| visitor::walk_stmt(screen, statement)),
            Stmt::For(it) => {
                self.visit_expr(&it.iter);
                self.visit_expr(&it.target);
                self.visit_loop(&it.body, &it.orelse);
            }
            Stmt::While(it) => {
                self.visit_expr(&it.test);
                self.visit_loop(&it.body, &it.orelse);
            }
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &Expr) {
        self.checker.visit_expr(expression, &self.surroundings);
        match expression {
            Expr::Lambda(_) | Expr::ListComp(_) | Expr::SetComp(_) | Expr::DictComp(_) | Expr::Generator(_) => {
                let inside = CodePosition { in_expression_scope: true, ..self.surroundings.position };
                self.within(inside, |screen| visitor::walk_expr(screen, expression));
            }
            _ => visitor::walk_expr(self, expression),
        }
    }
}

impl SemanticSyntaxContext for Surroundings<'_> {
    fn report_semantic_error(&self, _: SemanticSyntaxError) {
        self.is_suspect.set(true);
    }

    fn python_version(&self) -> PythonVersion {
        self.version
    }

    fn source(&self) -> &str {
        self.module.text()
    }

    fn in_module_scope(&self) -> bool {
        !self.position.is_nested
    }

    fn in_function_scope(&self) -> bool {
        self.position.in_function && !self.position.in_expression_scope
    }

    fn in_async_context(&self) -> bool {
        self.position.in_coroutine && !self.position.in_expression_scope
    }

    fn in_await_allowed_context(&self) -> bool {
        self.in_async_context()
    }

    fn in_yield_allowed_context(&self) -> bool {
        self.in_function_scope()
    }

    fn in_loop_context(&self) -> bool {
        self.position.in_loop
    }

    fn in_sync_comprehension(&self) -> bool {
        self.position.in_expression_scope
    }

    fn in_class_body_comprehension(&self) -> bool {
        self.position.in_expression_scope && self.position.is_nested && !self.position.in_function
    }

    fn future_annotations_or_stub(&self) -> bool {
        true
    }

    fn lazy_import_context(&self) -> Option<LazyImportContext> {
        Some(LazyImportContext::Function)
    }

    fn in_generator_context(&self) -> bool {
        false
    }

    fn in_notebook(&self) -> bool {
        false
    }

    // The last three are asked about `global` and `nonlocal`, which make a file suspect anyway.

    fn global(&self, _: &str) -> Option<TextRange> {
        None
    }

    fn has_nonlocal_binding(&self, _: &str) -> bool {
        false
    }

    fn is_bound_parameter(&self, _: &str) -> bool {
        true
    }
}
