//! `Optional` and `Union` become `|`.

use regraft_model::transform::{About, Obstacle, Safety, Tier};
use regraft_plan::Span;
use ruff_python_ast::{self as ast, AnyNodeRef, Expr};
use ruff_text_size::{Ranged, TextRange};

use crate::{
    ops::transform::{Outcome, PythonFile, PythonRule, annotation::AnnotationEvaluation, require},
    semantic::{entities::Target, types::assigned_value},
    syntax::{BinderForm, Module, last_name},
};

pub(super) const RULE: PythonRule = PythonRule {
    about: About {
        id: "pep604_optional_union",
        tier: Tier::Style,
        safety: Safety::KeepsBehaviour,
        summary: "`Optional` and `Union` become `|`",
        before: "from typing import Optional, Union\n\nlimit: Optional[Union[int, float]] = None\n",
        after: "limit: int | float | None = None\n",
        preconditions: "The type is never evaluated, or the project needs Python 3.10 and every member is known to be a \
            class or a type. No member is quoted. Neither the file nor one that imports it reads annotations, and the project does not test for \
            `Union` without `UnionType`. Members keep their order.",
        trigger: r"(?:Optional|Union)(?-u:\b)",
    },
    find,
};

/// How many aliases are followed.
const MOST_STEPS: usize = 6;

#[derive(Clone, Copy, PartialEq)]
enum UnionSpelling {
    Optional,
    Union,
}

/// A union with those directly inside it.
#[derive(Default)]
struct Flattened<'a> {
    /// `None` stands for the `None` of an `Optional`.
    members: Vec<Option<&'a Expr>>,
    spellings: Vec<&'a Expr>,
}

fn find(file: &mut PythonFile) {
    let mut covered: Vec<TextRange> = Vec::new();
    for whole in file.nodes().expressions {
        let mut flattened = Flattened::default();
        if form_of(file, whole).is_some() && !covered.iter().any(|range| range.start() == whole.start()) {
            flatten(file, whole, &mut flattened);
            let outcome = rewrite(file, whole, &flattened);
            if file.site(whole, outcome) {
                covered.extend(flattened.spellings.iter().map(|spelling| spelling.range()));
            }
        }
    }
}

fn form_of<'a>(file: &PythonFile, expression: &'a Expr) -> Option<(UnionSpelling, &'a ast::ExprSubscript)> {
    let subscript = expression
        .as_subscript_expr()
        .filter(|it| matches!(file.module.outline.original_name(&it.value), Some("Optional" | "Union")))?;
    match file.meaning(&subscript.value)?.as_str() {
        "typing.Optional" => Some((UnionSpelling::Optional, subscript)),
        "typing.Union" => Some((UnionSpelling::Union, subscript)),
        _ => None,
    }
}

fn flatten<'a>(file: &PythonFile, expression: &'a Expr, into: &mut Flattened<'a>) {
    match (form_of(file, expression), expression) {
        (Some((form, subscript)), _) => {
            into.spellings.push(&subscript.value);
            match (form, &*subscript.slice) {
                (UnionSpelling::Union, Expr::Tuple(members)) => {
                    members.iter().for_each(|member| flatten(file, member, into))
                }
                (_, member) => flatten(file, member, into),
            }
            into.members.extend((form == UnionSpelling::Optional).then_some(None));
        }
        (None, Expr::BinOp(union)) if union.op.is_bit_or() => {
            [&union.left, &union.right].into_iter().for_each(|it| flatten(file, it, into))
        }
        (None, Expr::NoneLiteral(_)) => into.members.push(None),
        (None, member) => into.members.push(Some(member)),
    }
}

fn rewrite<'a>(file: &mut PythonFile<'_, 'a>, whole: &'a Expr, flattened: &Flattened<'a>) -> Outcome {
    let evaluation = file.as_type(whole, 10)?;
    file.keep_comments(whole.range())?;
    check_inspectors(file)?;
    require(flattened.members.iter().any(Option::is_some), "it has no member but `None`")?;
    for member in flattened.members.iter().flatten() {
        if !matches!(member, Expr::Name(_) | Expr::Attribute(_) | Expr::Subscript(_)) {
            return Err(file.blocked(*member, "a member is quoted or computed, and `|` would not take it"));
        }
        if evaluation == AnnotationEvaluation::AtRunTime
            && (is_hidden(file, member) || !takes_pipe(file, file.module, member, MOST_STEPS))
        {
            return Err(file.blocked(*member, "a member is not known to be a class, and `|` might not take it"));
        }
    }
    flattened.spellings.iter().for_each(|spelling| file.release(spelling));
    Ok(join(file, whole, &flattened.members))
}

/// Rewrites only the text between the members, so that what they spell still counts as used.
fn join(file: &PythonFile, whole: &Expr, members: &[Option<&Expr>]) -> Vec<(Span, String)> {
    let first = members.iter().flatten().next().map_or(whole.start(), |member| member.start());
    let is_stacked = file.starts_line(first) && file.line_start(first) > whole.start();
    let line = |at| format!("\n{}", file.indentation(at));
    let (mut gap, pipe, close) = match is_stacked {
        true => (format!("({}", line(first)), format!("{}| ", line(first)), format!("{})", line(whole.end()))),
        false => (String::new(), " | ".into(), String::new()),
    };
    let (mut edits, mut done) = (Vec::new(), whole.start());
    let none = members.iter().position(Option::is_none);
    let kept = members.iter().enumerate().filter(|(at, member)| member.is_some() || Some(*at) == none);
    for (count, (_, member)) in kept.enumerate() {
        gap += if count == 0 { "" } else { &pipe };
        match member {
            Some(member) => {
                edits.push(file.edit(TextRange::new(done, member.start()), std::mem::take(&mut gap)));
                done = member.end();
            }
            None => gap += "None",
        }
    }
    edits.push(file.edit(TextRange::new(done, whole.end()), gap + &close));
    edits
}

/// `int | None` has another class and origin than `Optional[int]` has.
fn check_inspectors(file: &PythonFile) -> Outcome<()> {
    let tests = file.pass.search(r"(?:==|!=| is| is not| in \() ?(?:\w+\.)?Union\s*[:,)\r\n]|(?:==| is) (?:\w+\.)?Union (?:and|or|else) |\.__origin__");
    let aware = file.pass.search("UnionType");
    match tests.iter().find(|test| aware.iter().all(|other| other.path != test.path)) {
        Some(test) => Err(Obstacle::at(test.clone(), "the project tests for `Union`, and would not know the new form")),
        None => Ok(()),
    }
}

/// In `date: Optional[date] = None` the value is stored before the annotation is evaluated.
fn is_hidden(file: &PythonFile, member: &Expr) -> bool {
    let name = file.text(member).split(['.', '[']).next();
    let assignment = file.around(member).find_map(AnyNodeRef::stmt_ann_assign);
    assignment.is_some_and(|it| it.value.is_some() && it.target.is_name_expr() && last_name(&it.target) == name)
}

fn takes_pipe<'a>(file: &PythonFile<'_, 'a>, module: &'a Module, member: &'a Expr, steps: usize) -> bool {
    let Some(steps) = steps.checked_sub(1) else { return false };
    let from_typing = |it: &Expr| {
        file.program
            .qualified_name(module, it)
            .is_some_and(|it| it.starts_with("typing.") || it.starts_with("typing_extensions."))
    };
    let is_alias = |target: Target<'a>| {
        let Target::Variable(variable) = target else { return false };
        let is_type = |binder| {
            assigned_value(variable.module, binder).is_some_and(|it| takes_pipe(file, variable.module, it, steps))
        };
        variable.module.standard_name() == Some("typing")
            || variable
                .binders()
                .all(|it| matches!(it.form, BinderForm::TypeAlias | BinderForm::TypeParameter) || is_type(it))
    };
    let overloads_pipe = || {
        let classes =
            file.target(module, member).and_then(|target| file.program.defined_values(target)).unwrap_or_default();
        let mut metaclasses = classes.classes().filter_map(|class| file.program.metaclass(class));
        let subscripts =
            |class| file.program.class_member(class, "__class_getitem__").is_some_and(|it| it.module.is_own());
        metaclasses.any(|metaclass| ["__or__", "__ror__"].iter().any(|name| metaclass.own_member(name).is_some()))
            || classes.classes().any(subscripts)
    };
    match member {
        Expr::Subscript(generic) => takes_pipe(file, module, &generic.value, steps),
        Expr::BinOp(union) => union.op.is_bit_or(),
        Expr::Call(call) => from_typing(&call.func) && last_name(&call.func) != Some("cast"),
        _ if from_typing(member) => !matches!(last_name(member), Some("NamedTuple" | "TypedDict")),
        _ if file.is_class(module, member) => !overloads_pipe(),
        _ => {
            let origins = file.target(module, member).map(|target| file.program.origins(target)).unwrap_or_default();
            !origins.is_empty() && origins.into_iter().all(is_alias)
        }
    }
}
