//! One file as a transform sees it: its nodes, what its names mean, and where sites are recorded.

use regraft_model::transform::{Findings, Obstacle, Pass};
use regraft_plan::{RelPath, Span};
use ruff_python_ast::{
    AnyNodeRef, Expr, PythonVersion,
    token::{Token, TokenKind, parenthesized_range},
};
use ruff_python_trivia::leading_indentation;
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::{Outcome, Reaches, imports::ImportChanges};
use crate::{
    semantic::program::Program,
    syntax::{BinderForm, Import, Module, Nodes, span_of},
};

pub(super) struct PythonFile<'f, 'a> {
    pub program: &'f Program<'a>,
    pub module: &'a Module,
    pub path: &'f RelPath,
    pub pass: &'f Pass<'f>,
    pub reaches: &'f Reaches,
    pub findings: &'f mut Findings,
    pub imports: ImportChanges<'a>,
}

impl<'a> PythonFile<'_, 'a> {
    pub fn nodes(&self) -> Nodes<'a> {
        Nodes::of(self.module.body())
    }

    /// Records a site, and with it the imports that were asked for since the last one. Tells whether it is rewritten.
    pub fn site(&mut self, site: impl Ranged, outcome: Outcome) -> bool {
        let is_rewritten = self.findings.site(self.span(site), outcome);
        self.imports.conclude_site(is_rewritten);
        is_rewritten
    }

    pub fn span(&self, node: impl Ranged) -> Span {
        span_of(self.path, node.range())
    }

    pub fn edit(&self, node: impl Ranged, text: impl Into<String>) -> (Span, String) {
        (self.span(node), text.into())
    }

    pub fn blocked(&self, by: impl Ranged, reason: impl Into<String>) -> Obstacle {
        Obstacle::at(self.span(by), reason)
    }

    pub fn text(&self, node: impl Ranged) -> &'a str {
        &self.module.text()[node.range()]
    }

    /// The nodes around `node`, innermost first. One that has the same range is not among them.
    pub fn around(&self, node: impl Ranged) -> impl Iterator<Item = AnyNodeRef<'a>> {
        let range = node.range();
        self.module.ancestors(range).into_iter().filter(move |up| up.range() != range)
    }

    /// The range of `expression` with its own parentheses.
    pub fn enclosed(&self, expression: &Expr, parent: impl Into<AnyNodeRef<'a>>) -> TextRange {
        parenthesized_range(expression.into(), parent.into(), self.module.parsed.tokens()).unwrap_or(expression.range())
    }

    pub fn tokens(&self, range: TextRange) -> &'a [Token] {
        let tokens = self.module.parsed.tokens();
        let from = &tokens[tokens.partition_point(|token| token.start() < range.start())..];
        &from[..from.partition_point(|token| token.end() <= range.end())]
    }

    pub fn has_comment(&self, range: TextRange) -> bool {
        self.tokens(range).iter().any(|token| token.kind().is_comment())
    }

    pub fn keep_comments(&self, range: TextRange) -> Outcome<()> {
        super::require(!self.has_comment(range), "a comment would be lost")
    }

    pub fn line_start(&self, offset: TextSize) -> TextSize {
        let before = self.text(TextRange::up_to(offset));
        offset - TextSize::of(before.rsplit(['\n', '\r']).next().unwrap_or_default())
    }

    /// Before the line end.
    pub fn line_end(&self, offset: TextSize) -> TextSize {
        offset + TextSize::of(self.module.text()[offset.to_usize()..].split(['\n', '\r']).next().unwrap_or_default())
    }

    pub fn indentation(&self, offset: TextSize) -> &'a str {
        leading_indentation(&self.module.text()[self.line_start(offset).to_usize()..])
    }

    pub fn starts_line(&self, offset: TextSize) -> bool {
        self.text(TextRange::new(self.line_start(offset), offset)).trim().is_empty()
    }

    /// The dotted name that `expression` certainly has, such as `functools.cache`. A built-in has its plain name.
    pub fn meaning(&self, expression: &Expr) -> Option<String> {
        let mut root = expression;
        while let Expr::Attribute(attribute) = root {
            root = &attribute.value;
        }
        let variable = self.program.variable(self.module, root.as_name_expr()?);
        if let (None, Expr::Name(built_in)) = (&variable, expression) {
            return Some(built_in.id.to_string());
        }
        if let Some(variable) = variable {
            let source = |import: &'a Import| (import.module.split('.').next(), &import.member);
            let sources: Option<Vec<_>> = variable.binders().map(|binder| binder.import().map(source)).collect();
            if variable.module != self.module || sources?.windows(2).any(|pair| pair[0] != pair[1]) {
                return None;
            }
        }
        self.program.qualified_name(self.module, expression)
    }

    pub fn means(&self, expression: &Expr, name: &str) -> bool {
        self.meaning(expression).is_some_and(|meaning| meaning == name)
    }

    /// Fails unless `name`, written in the place of `at`, would be the built-in.
    pub fn require_builtin(&self, at: &Expr, name: &str) -> Outcome<()> {
        let outline = &self.module.outline;
        // A class's members hide a built-in from type checkers and deferred annotations, wherever they are defined.
        let class = outline.scopes().rfind(|(_, it)| it.kind.is_class() && it.range.contains_range(at.range()));
        let in_body =
            || self.around(at).filter(|up| up.is_statement()).skip(1).take(1).any(|up| up.is_stmt_class_def());
        let members = class.into_iter().flat_map(|(scope, _)| outline.binders_of(scope, name));
        let member = members.filter(|it| it.form != BinderForm::Attribute).find(|_| in_body());
        let hider = match (member, self.program.lookup(self.module, at.into(), name)) {
            (Some(member), _) => Some(self.span(member.range)),
            (None, Some(variable)) => variable.span(),
            (None, None) => return Ok(()),
        };
        Err(Obstacle::at(hider, format!("`{name}` means something else here")))
    }

    /// Fails unless the file only has to run on Python 3.`minor` or later.
    pub fn needs(&self, minor: u8) -> Outcome<()> {
        let needed = PythonVersion { major: 3, minor };
        let has_f_string = || self.module.parsed.tokens().iter().any(|token| token.kind() == TokenKind::FStringStart);
        match self.program.layout().package_of(self.path).declared_version {
            Some(oldest) if oldest >= needed => Ok(()),
            None if minor <= 6 && has_f_string() => Ok(()),
            Some(oldest) => Err(Obstacle::new(format!("it needs Python {needed}, and the project supports {oldest}"))),
            None => Err(Obstacle::new(format!(
                "it needs Python {needed}, and the project names no version: set `requires-python` in pyproject.toml"
            ))),
        }
    }
}
