//! Functions, methods and properties that warn, and then do what the new name does.

use regraft_model::publishing::Renamed;
use regraft_plan::{Draft, Result, lines};
use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::Ranged;

use super::warning;
use crate::{
    edit::{Imports, indent_unit},
    knowledge::Fact,
    semantic::entities::{Class, Function, Variable},
    syntax::{BinderForm, comments, root},
};

pub(super) fn add_to_class<'a>(
    renamed: &Renamed,
    class: Class<'a>,
    member: &Variable<'a>,
    imports: &mut Imports<'_, 'a>,
    draft: &mut Draft,
) -> Result<()> {
    let (program, module, path) = (imports.program, class.module, imports.path.clone());
    let functions: Vec<Function> = Function::bound_to(member).collect();
    let is_of_instances = member.binders().any(|it| matches!(it.form, BinderForm::Attribute | BinderForm::Declaration));
    let holds_it = |it: &&ast::Stmt| member.binders().any(|binder| it.range().contains_range(binder.range));
    let last = if is_of_instances && functions.is_empty() {
        class.node.body.last()
    } else {
        class.node.body.iter().rfind(holds_it)
    };
    let Some(last) = last.filter(|it| lines::whole(module.text(), &it.range().into()).is_some()) else {
        return Err(renamed.has_no_alias("a member that shares its line"));
    };
    let indent = lines::indent(module.text(), last.start().into());
    let is_property = functions.iter().any(|it| program.decorations(*it).any(|facts| facts.contains(&Fact::Property)));
    let ancestry = program.ancestry(class);
    // A library's base class may make something of each attribute, as a model makes a column.
    let is_plain = ancestry.unknown.is_empty()
        && ancestry.classes.iter().all(|it| it.module.is_own() || it.module.standard_name().is_some());
    let alias = || format!("{indent}{} = {}  # deprecated\n", renamed.old, renamed.new);
    let text = match functions.last() {
        _ if path.extension() == "pyi" => alias(),
        Some(_) if is_property => {
            let has_setter =
                functions.iter().flat_map(Function::decorators).any(|it| it == "setter" || it == "cached_property");
            Forwarding::new(renamed, imports, indent).property(has_setter)
        }
        Some(function) => {
            let is_plain = functions.len() == 1 && program.is_plain(*function);
            format!("\n{}", Forwarding::new(renamed, imports, indent).function(*function, is_plain))
        }
        None if program.is_record(class)
            || !is_plain && member.binders().any(|it| it.form != BinderForm::Attribute) =>
        {
            return Err(renamed.has_no_alias("a field that a constructor may take by name"));
        }
        None if is_of_instances => Forwarding::new(renamed, imports, indent).property(true),
        None => alias(),
    };
    draft.insert_lines(&path, lines::extent(module.text(), last.range().into(), &comments(module)).end, text);
    Ok(())
}

pub(super) struct Forwarding<'f> {
    old: &'f str,
    new: &'f str,
    warning: String,
    /// That of the `def`, and of one level more.
    indent: &'f str,
    unit: String,
}

impl<'f> Forwarding<'f> {
    pub fn new(renamed: &Renamed<'f>, imports: &mut Imports, indent: &'f str) -> Self {
        let warning = warning(&imports.standard_module("warnings"), renamed.old, renamed.new);
        Self { old: renamed.old, new: renamed.new, warning, indent, unit: indent_unit(imports.module) }
    }

    /// `is_as_written` says that callers meet the function's own list of parameters, and no decorator's or overload's.
    pub fn function(&self, function: Function, is_as_written: bool) -> String {
        let (node, text) = (function.node, function.module.text());
        let binding = function.decorators().find(|name| matches!(*name, "staticmethod" | "classmethod"));
        let receiver = function.receiver().map(|it| it.name().as_str());
        let callee = match (receiver, function.class()) {
            (Some(receiver), _) => format!("{receiver}.{}", self.new),
            (None, Some(class)) => format!("{}.{}", class.qualified_name(), self.new),
            (None, None) => self.new.into(),
        };
        let parameters = &node.parameters;
        let is_copied = is_as_written
            && !parameters.includes(self.new)
            && parameters.iter_non_variadic_params().filter_map(|it| it.default()).all(is_same_each_time);
        let (signature, arguments) = match is_copied {
            true => {
                let end = node.returns.as_ref().map_or(parameters.end(), |it| it.end()).to_usize();
                let end = end + text[end..].find(':').unwrap_or_default();
                (text[node.name.end().to_usize()..end].to_owned(), passed_on(parameters, receiver))
            }
            false => (
                format!("({}*args, **kwargs)", receiver.map(|it| format!("{it}, ")).unwrap_or_default()),
                "*args, **kwargs".into(),
            ),
        };
        let is_awaited = node.is_async && is_as_written && !function.results().is_generator;
        let (keyword, wait) = if is_awaited { ("async def", "await ") } else { ("def", "") };
        let head = format!("{keyword} {}{signature}:", self.old);
        self.definition(binding, &head, &format!("return {wait}{callee}({arguments})"))
    }

    pub fn property(&self, has_setter: bool) -> String {
        let Self { old, new, .. } = self;
        let getter = self.definition(Some("property"), &format!("def {old}(self):"), &format!("return self.{new}"));
        let setter = self.definition(
            Some(&format!("{old}.setter")),
            &format!("def {old}(self, value):"),
            &format!("self.{new} = value"),
        );
        if has_setter { format!("\n{getter}\n{setter}") } else { format!("\n{getter}") }
    }

    fn definition(&self, decorator: Option<&str>, head: &str, action: &str) -> String {
        let Self { indent, unit, warning, new, .. } = self;
        let decorator = decorator.map(|it| format!("{indent}@{it}\n")).unwrap_or_default();
        let docstring = format!("\"\"\"Deprecated: use `{new}`.\"\"\"");
        let body = [docstring.as_str(), warning.as_str(), action].map(|line| format!("{indent}{unit}{line}\n"));
        format!("{decorator}{indent}{head}\n{}", body.concat())
    }
}

/// Whether a second evaluation of a default gives the same object, or one as good.
fn is_same_each_time(default: &Expr) -> bool {
    match default {
        Expr::UnaryOp(unary) => unary.operand.is_literal_expr(),
        Expr::Tuple(tuple) => tuple.is_empty(),
        other => other.is_literal_expr() || root(other).is_some(),
    }
}

/// The arguments that hand on all `parameters` but the receiver.
fn passed_on(parameters: &ast::Parameters, receiver: Option<&str>) -> String {
    let positional = parameters.posonlyargs.iter().chain(&parameters.args).map(|it| it.name().to_string());
    let rest = parameters.vararg.iter().map(|it| format!("*{}", it.name));
    let named = parameters.kwonlyargs.iter().map(|it| format!("{0}={0}", it.name()));
    let options = parameters.kwarg.iter().map(|it| format!("**{}", it.name));
    let all: Vec<String> =
        positional.skip(usize::from(receiver.is_some())).chain(rest).chain(named).chain(options).collect();
    all.join(", ")
}
