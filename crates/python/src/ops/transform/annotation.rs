//! Where a type is written, and whether anything evaluates it there.

use regraft_model::transform::Obstacle;
use regraft_plan::RelPath;
use ruff_python_ast::{AnyNodeRef, Expr};
use ruff_text_size::{Ranged, TextRange};

use super::{Outcome, PythonFile};
use crate::{
    semantic::reads::has_lazy_annotations,
    syntax::{Binder, Module, ScopeId, Token, last_name},
};

/// Functions and libraries that evaluate deferred annotations.
const EVALUATORS: &str = r"get_type_hints\(|eval_str|(?m:^)\s*(?:from|import) (?:pydantic|fastapi|typer|msgspec|cattrs?|dacite|sqlmodel|beartype|typeguard|strawberry)|Mapped\[|singledispatch";

/// Code that looks at annotations, or prints them.
const READERS: &str = r"__annotations__|get_type_hints\(|get_annotations\(|\.(?:return_)?annotation(?-u:\b)|(?:print|str|repr)\((?:inspect\.)?signature\(|\.type(?-u:\b).* in (?:dataclasses\.)?fields\(|fields\(\w+\)(?:\[\d+\]|:\s.*)\.type(?-u:\b)";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum AnnotationEvaluation {
    /// In a stub, for a local variable, or deferred where nothing in the project evaluates annotations.
    Never,
    AtRunTime,
}

impl PythonFile<'_, '_> {
    /// Fails unless `expression` is a type or a part of one, where Python 3.`minor`'s way to write it may be used.
    pub fn as_type(&self, expression: &Expr, minor: u8) -> Outcome<AnnotationEvaluation> {
        let mut whole = expression.range();
        let mut around = self.around(expression).peekable();
        while let Some(up) = around.next_if(|up| is_part_of_type(*up, whole, expression)) {
            whole = up.range();
        }
        let evaluation = match around.next() {
            Some(holder) if self.path.extension() == "pyi" && !holder.is_expr_subscript() => {
                return Ok(AnnotationEvaluation::Never);
            }
            Some(AnyNodeRef::StmtAnnAssign(it)) if it.annotation.range() == whole && is_local(self.around(whole)) => {
                AnnotationEvaluation::Never
            }
            Some(holder) if (holder.is_parameter() || holder.is_statement()) && self.module.is_in_annotation(whole) => {
                self.annotation_evaluation()?
            }
            Some(holder) if self.takes_type(holder, whole) => AnnotationEvaluation::AtRunTime,
            _ => return Err(Obstacle::new("it is used as a value, which would print and compare differently")),
        };
        if evaluation == AnnotationEvaluation::AtRunTime {
            self.needs(minor)?;
        }
        Ok(evaluation)
    }

    pub fn defers_annotations(&self) -> bool {
        has_lazy_annotations(self.module)
    }

    /// Fails if something in sight reads the annotations of this file.
    pub fn annotation_evaluation(&self) -> Outcome<AnnotationEvaluation> {
        if let Some(reader) = self.pass.search(READERS).iter().find(|reader| self.is_in_sight_of(&reader.path)) {
            return Err(Obstacle::at(reader.clone(), "this reads annotations as values"));
        }
        let is_unread = self.defers_annotations() && self.pass.search(EVALUATORS).is_empty();
        Ok(if is_unread { AnnotationEvaluation::Never } else { AnnotationEvaluation::AtRunTime })
    }

    /// Whether `reader` is this file, or imports from it.
    fn is_in_sight_of(&self, reader: &RelPath) -> bool {
        let imports_it = |module: &Module| {
            let mut imports =
                module.outline.binders.iter().filter_map(Binder::import).chain(&module.outline.star_imports);
            imports.any(|it| {
                it.module
                    .rsplit('.')
                    .next()
                    .into_iter()
                    .chain(it.member.as_deref())
                    .any(|name| name == self.path.stem())
            })
        };
        reader == self.path || self.program.module(reader).is_ok_and(imports_it)
    }

    /// Whether `holder` only hands the type at `whole` on to type checkers and to other annotations.
    fn takes_type(&self, holder: AnyNodeRef, whole: TextRange) -> bool {
        let callee = || self.around(whole).find_map(AnyNodeRef::expr_call).and_then(|call| self.meaning(&call.func));
        match holder {
            AnyNodeRef::StmtTypeAlias(_) => true,
            AnyNodeRef::StmtAnnAssign(alias) => last_name(&alias.annotation) == Some("TypeAlias"),
            AnyNodeRef::StmtAssign(alias) => {
                matches!(&alias.targets[..], [Expr::Name(name)] if self.is_alias(&name.id))
            }
            AnyNodeRef::Arguments(_) | AnyNodeRef::Keyword(_) => match callee().as_deref() {
                Some("typing.cast") => {
                    holder.as_arguments().and_then(|it| it.args.first()).is_some_and(|it| it.range() == whole)
                }
                callee => callee == Some("typing.TypeVar"),
            },
            _ => false,
        }
    }

    /// Whether the project uses the top-level `name` in annotations and other types, and in nothing else.
    fn is_alias(&self, name: &str) -> bool {
        let users = self.pass.search(&format!(r"(?-u:\b){}(?-u:\b)", regex::escape(name)));
        let mut users = users.iter().filter_map(|user| self.program.module(&user.path).ok());
        let is_type = |module: &Module, range: TextRange| {
            let mut around = module.ancestors(range).into_iter().take_while(|up| !up.is_statement());
            module.is_in_annotation(range)
                || around.any(|up| up.as_expr_subscript().is_some_and(|it| it.slice.range().contains_range(range)))
        };
        self.module.outline.binders_of(ScopeId::MODULE, name).count() == 1
            && users.all(|module| {
                let is_use =
                    |range: &TextRange| matches!(Token::at(module, *range), Token::Name(_) | Token::Attribute(_));
                module.occurrences(name, module.range()).filter(is_use).all(|range| is_type(module, range))
            })
    }
}

fn is_part_of_type(up: AnyNodeRef, inner: TextRange, expression: &Expr) -> bool {
    match up {
        AnyNodeRef::ExprSubscript(it) => {
            it.slice.range() == inner || inner == expression.range() && !expression.is_subscript_expr()
        }
        AnyNodeRef::ExprBinOp(union) => union.op.is_bit_or(),
        other => other.is_expr_tuple() || other.is_expr_list(),
    }
}

fn is_local<'a>(mut around: impl Iterator<Item = AnyNodeRef<'a>>) -> bool {
    around.find(|up| up.is_stmt_function_def() || up.is_stmt_class_def()).is_some_and(|up| up.is_stmt_function_def())
}
