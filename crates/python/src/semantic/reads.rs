//! Where a file reads its top-level names, and when each read runs.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;
use regraft_model::{
    Lookup,
    relocate::{Read, Time},
};
use regraft_plan::{lines, pattern};
use ruff_python_ast::{
    self as ast, Expr, Stmt,
    visitor::{self, Visitor},
};
use ruff_text_size::{Ranged, TextSize};

use crate::{
    knowledge::Fact,
    semantic::{lookups::Searched, program::Program},
    syntax::{Binder, BinderForm, Module, ScopeId, comments, is_docstring, is_name_char, last_name, types_block},
};

/// A name that is no attribute and no keyword's label, or a quoted text to pass over.
static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r#"'[^'\n]*'|"[^"\n]*"|#.*|\.\s*\w+|\w+=[^=]|(\w+)"#));
static EXAMPLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^[ \t]*(?:>>>|\.\.\.) (.*)$"));

/// How the names of methods start that change their receiver.
static CHANGER: LazyLock<Regex> =
    LazyLock::new(|| pattern("^(add|append|clear|discard|extend|insert|pop|register|remove|set|sort|update)"));

pub(crate) fn of<'a>(program: &Program<'a>, module: &'a Module) -> Vec<Read> {
    let mut reader = ReadCollector {
        program,
        module,
        time: Time::Load,
        in_type: false,
        lazy_annotations: has_lazy_annotations(module),
        are_types_read: are_types_read(program, module),
        reads: Vec::new(),
        changed: None,
    };
    reader.visit_body(module.body());
    for comment in comments(module) {
        let written = module.text()[comment.clone()].strip_prefix("# type: ").filter(|it| !it.starts_with("ignore"));
        written.into_iter().for_each(|code| reader.quoted_code(code, comment.end - code.len(), Time::Types, |_| false));
    }
    reader.reads.sort_by_key(|read| read.range.start);
    reader.reads
}

/// Whether code that spells one of the module's classes or functions asks for evaluated annotations.
fn are_types_read(program: &Program, module: &Module) -> bool {
    let readers = program.paths_spelling(&["get_type_hints"]);
    let is_definition =
        |it: &&Binder| it.scope == ScopeId::MODULE && matches!(it.form, BinderForm::Class | BinderForm::Function);
    readers.iter().filter_map(|path| program.snapshot.text(path).ok()).any(|text| {
        let mut definitions = module.outline.binders.iter().filter(is_definition);
        definitions.any(|it| text.contains(&format!("get_type_hints({}", it.name)) || text.as_str() == module.text())
    })
}

pub(crate) fn has_lazy_annotations(module: &Module) -> bool {
    let is_future = |binder: &Binder| binder.import().is_some_and(|it| it.module == "__future__");
    module.location.ends_with(".pyi") || module.outline.binders_of(ScopeId::MODULE, "annotations").any(is_future)
}

struct ReadCollector<'p, 'a> {
    program: &'p Program<'a>,
    module: &'a Module,
    time: Time,
    /// A string here spells a type.
    in_type: bool,
    lazy_annotations: bool,
    are_types_read: bool,
    /// The start of the expression that was last seen to change a value, and so of the name that holds it.
    changed: Option<TextSize>,
    reads: Vec<Read>,
}

impl<'a> ReadCollector<'_, 'a> {
    fn with(&mut self, time: Time, in_type: bool, walk: impl FnOnce(&mut Self)) {
        let outer = (self.time, self.in_type);
        (self.time, self.in_type) = (self.time.max(time), in_type);
        walk(self);
        (self.time, self.in_type) = outer;
    }

    /// Pydantic and `get_type_hints` evaluate annotations, however lazy they are.
    fn time_of_types(&self) -> Time {
        if self.are_types_read || self.module.text().contains("pydantic") { Time::Later } else { Time::Types }
    }

    /// What a function's body or a `TYPE_CHECKING` block says of types is never evaluated.
    fn time_of_quoted_types(&self) -> Time {
        if self.are_types_read && self.time <= Time::Later { Time::Later } else { Time::Types }
    }

    fn name(&mut self, name: &ast::ExprName, member: Option<&ast::Identifier>) {
        let is_global = self.program.variable(self.module, name).is_none_or(|it| it.scope == ScopeId::MODULE);
        if is_global && !(name.ctx.is_store() && self.time == Time::Load) {
            self.reads.push(Read {
                is_write: !name.ctx.is_load() && self.time != Time::Load,
                is_change: self.changed == Some(name.start()),
                member: member.map(|member| member.range.into()),
                ..Read::new(name.id.as_str(), name.range.into(), self.time)
            });
        }
    }

    /// The top-level names that `expression` may read by a string.
    fn looked_up(&mut self, expression: &'a Expr) {
        let (program, module) = (self.program, self.module);
        let Some(site) = program.lookup_at(module, expression) else { return };
        let is_spelled = site.names.iter().all(|it| matches!(it, Lookup::Exact(_)));
        let reads_globals =
            matches!(site.namespace, Searched::Globals) || matches!(site.namespace, Searched::Scope) && is_spelled;
        if !reads_globals {
            return;
        }
        // A name that arrives as data is taken to be one of the project's own.
        let is_own = |binder: &Binder| {
            let is_data = binder.import().is_none_or(|it| it.member.is_some() && program.is_own_import(module, it));
            is_data && !binder.name.starts_with("__") && binder.name != "_"
        };
        let top = module
            .outline
            .binders
            .iter()
            .filter(|it| it.scope == ScopeId::MODULE && it.form != BinderForm::Declaration);
        let fitting = top.filter(|it| site.can_reach(&it.name) && (site.names != [Lookup::Any] || is_own(it)));
        // An import in a function would not serve, and a key that is not spelled finds only what is defined by then.
        let (time, at) =
            (if is_spelled { self.time.min(Time::Later) } else { Time::Later }, expression.start().to_usize());
        let names: BTreeSet<&str> = fitting.map(|binder| binder.name.as_str()).collect();
        self.reads.extend(names.into_iter().map(|name| Read::new(name, at..at, time)));
    }

    /// The top-level names in a piece of code that is held in a string, starting at `offset`.
    fn quoted_code(&mut self, code: &str, offset: usize, time: Time, is_own: impl Fn(&str) -> bool) {
        for word in NAME.captures_iter(code).filter_map(|found| found.get(1)) {
            if self.program.global(self.module, word.as_str()).is_some() && !is_own(word.as_str()) {
                self.reads.push(Read::new(word.as_str(), offset + word.start()..offset + word.end(), time));
            }
        }
    }

    /// A doctest runs with its module's names, besides those that it binds.
    fn doctest(&mut self, docstring: &Stmt) {
        let (start, text) = (usize::from(docstring.start()), &self.module.text()[docstring.range()]);
        let examples: Vec<_> = EXAMPLE.captures_iter(text).filter_map(|found| found.get(1)).collect();
        let binds = |name: &str, line: &str| {
            let mut words = line.split(|c| !is_name_char(c)).filter(|word| !word.is_empty());
            match words.next() {
                Some("from" | "import") => words.any(|word| word == name),
                Some("def" | "class") => words.next() == Some(name),
                first => first == Some(name) && line.trim_start()[name.len()..].starts_with(" = "),
            }
        };
        for example in &examples {
            let is_own = |name: &str| examples.iter().any(|line| binds(name, line.as_str()));
            self.quoted_code(example.as_str(), start + example.start(), Time::Call, is_own);
        }
    }

    fn function(&mut self, function: &'a ast::StmtFunctionDef) {
        function.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
        function.type_params.iter().for_each(|parameters| self.visit_type_params(parameters));
        self.visit_parameters(&function.parameters);
        function.returns.iter().for_each(|returns| self.visit_annotation(returns));
        let text = self.module.text();
        let has_block =
            function.body.first().is_some_and(|first| lines::before(text, first.start().into()).trim().is_empty());
        self.with(if has_block { Time::Call } else { Time::Later }, false, |this| this.visit_body(&function.body));
    }
}

impl<'a> Visitor<'a> for ReadCollector<'_, 'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(function) => self.function(function),
            Stmt::TypeAlias(_) => self.with(Time::Later, true, |this| visitor::walk_stmt(this, statement)),
            Stmt::AnnAssign(alias) if last_name(&alias.annotation) == Some("TypeAlias") => {
                self.with(self.time, true, |this| visitor::walk_stmt(this, statement));
            }
            Stmt::If(block) if types_block(statement).is_some() => {
                self.visit_expr(&block.test);
                self.with(Time::Types, false, |this| this.visit_body(&block.body));
            }
            _ if is_docstring(statement) => self.doctest(statement),
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn visit_annotation(&mut self, annotation: &'a Expr) {
        let time = if self.lazy_annotations { self.time_of_types() } else { self.time };
        self.with(time, true, |this| this.visit_expr(annotation));
    }

    fn visit_decorator(&mut self, decorator: &'a ast::Decorator) {
        if ast::helpers::map_callable(&decorator.expression).is_attribute_expr() {
            self.changed = Some(decorator.expression.start());
        }
        self.visit_expr(&decorator.expression);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        if is_change(expression) {
            self.changed = Some(expression.start());
        }
        if self.time < Time::Types {
            self.looked_up(expression);
        }
        match expression {
            Expr::Name(name) => self.name(name, None),
            Expr::Attribute(attribute) if let Expr::Name(name) = &*attribute.value => {
                self.name(name, Some(&attribute.attr))
            }
            Expr::Lambda(lambda) => {
                lambda.parameters.iter().for_each(|parameters| self.visit_parameters(parameters));
                self.with(Time::Later, false, |this| this.visit_expr(&lambda.body));
            }
            Expr::StringLiteral(string) if self.in_type => {
                for range in string.value.iter().map(ast::StringLiteral::content_range) {
                    self.quoted_code(
                        &self.module.text()[range],
                        range.start().into(),
                        self.time_of_quoted_types(),
                        |_| false,
                    );
                }
            }
            Expr::Subscript(subscript) => {
                self.visit_expr(&subscript.value);
                let name = last_name(&subscript.value).unwrap_or_default();
                let is_generic = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
                    || matches!(name, "list" | "dict" | "set" | "tuple" | "type");
                self.with(self.time, name != "Literal" && (self.in_type || is_generic), |this| {
                    this.visit_expr(&subscript.slice)
                });
            }
            Expr::Call(call) => {
                let facts = self.program.facts(self.module, &call.func);
                let is_type_variable = facts.contains(&Fact::TypeVariable);
                self.visit_expr(&call.func);
                for (index, argument) in call.arguments.args.iter().enumerate() {
                    let is_type = if index == 0 { facts.contains(&Fact::TakesType) } else { is_type_variable };
                    self.with(self.time, is_type, |this| this.visit_expr(argument));
                }
                for keyword in &call.arguments.keywords {
                    self.with(self.time, is_type_variable, |this| this.visit_expr(&keyword.value));
                }
            }
            _ => visitor::walk_expr(self, expression),
        }
    }
}

fn is_change(expression: &Expr) -> bool {
    match expression {
        Expr::Attribute(it) => !it.ctx.is_load(),
        Expr::Subscript(it) => !it.ctx.is_load(),
        Expr::Call(call) => call.func.as_attribute_expr().is_some_and(|method| CHANGER.is_match(&method.attr)),
        _ => false,
    }
}
