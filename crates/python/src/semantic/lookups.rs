//! Where a program looks a name up by text, and which names it can reach there.
//!
//! `getattr(self, f"on_{kind}")`, `globals()[name]` and `eval("total")` spell no name that a search would find as code.
//! Rename, move, inline and the graph all ask here what such an expression looks into, and for what.

use std::{collections::HashSet, sync::LazyLock};

use regraft_model::{Lookup, graph::words};
use ruff_python_ast::{self as ast, AnyNodeRef, Expr, InterpolatedStringElement, Operator};
use ruff_text_size::Ranged;

use super::{program::Program, types::assigned_value};
use crate::{
    knowledge::{Fact, names_with},
    syntax::{Module, ScopeId, expressions, is_name_char, last_name, string_value, word_offsets},
};

/// Whatever spells one of these may hold a lookup. The rest need not be parsed.
pub(crate) const LOOKUP_WORDS: &[&str] = &[
    "getattr",
    "hasattr",
    "__getattribute__",
    "attrgetter",
    "methodcaller",
    "__dict__",
    "vars",
    "globals",
    "locals",
    "dir",
    "getmembers",
    "eval",
    "exec",
];

static CALLEES: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let with_rows = [Fact::ReadsMember, Fact::MakesGetter, Fact::ListsMembers].into_iter().flat_map(names_with);
    with_rows.chain(["eval", "exec", "globals", "locals", "vars"]).collect()
});

pub(crate) struct PythonLookupSite<'a> {
    pub namespace: Searched<'a>,
    pub names: Vec<Lookup>,
    /// The expression that gives the name. With none, all names are taken at once.
    pub key: Option<&'a Expr>,
}

/// What a lookup looks into.
#[derive(Clone, Copy)]
pub(crate) enum Searched<'a> {
    Globals,
    /// The variables of the function around it.
    Locals,
    /// Whatever a name would mean in the place of the lookup, as with `eval`.
    Scope,
    Members(&'a Expr),
    /// The entries of an object's `__dict__`, which for an instance has no methods.
    Fields(&'a Expr),
    /// The members of an object that is given later, as to `attrgetter`.
    AnyObject,
}

impl PythonLookupSite<'_> {
    pub fn can_reach(&self, name: &str) -> bool {
        self.names.iter().any(|lookup| lookup.can_reach(name))
    }

    pub fn is_of_variables(&self) -> bool {
        matches!(self.namespace, Searched::Globals | Searched::Locals | Searched::Scope)
    }
}

impl<'a> Program<'a> {
    pub fn lookups_in(&self, module: &'a Module) -> Vec<(&'a Expr, PythonLookupSite<'a>)> {
        if !LOOKUP_WORDS.iter().any(|word| word_offsets(module.text(), word).next().is_some()) {
            return Vec::new();
        }
        // Tracing a callee reads other files, so only those are traced that are called as a lookup is, or assigned one.
        let is_likely = |callee: &'a Expr| {
            let is_listed = |it: &Expr| module.outline.original_name(it).is_some_and(|name| CALLEES.contains(name));
            is_listed(callee) || self.only_value(module, callee).is_some_and(is_listed)
        };
        let likely =
            expressions(module).into_iter().filter(|it| it.as_call_expr().is_none_or(|it| is_likely(&it.func)));
        likely.filter_map(|it| Some((it, self.lookup_at(module, it)?))).collect()
    }

    /// The lookup that `expression` makes, or that is made in the namespace which it gives.
    pub fn lookup_at(&self, module: &'a Module, expression: &'a Expr) -> Option<PythonLookupSite<'a>> {
        let call = match expression {
            Expr::Call(call) => call,
            Expr::Attribute(it) if it.attr.id == "__dict__" => {
                return self.made_in(module, expression, Searched::Fields(&it.value));
            }
            Expr::Subscript(item) if last_name(&item.slice) == Some("__name__") => {
                let is_own_module = self.qualified_name(module, &item.value)? == "sys.modules";
                return is_own_module.then(|| self.made_in(module, expression, Searched::Globals))?;
            }
            _ => return None,
        };
        let by = |namespace, key: &'a Expr| {
            Some(PythonLookupSite { namespace, names: self.names_given(module, key), key: Some(key) })
        };
        let all = |namespace| Some(PythonLookupSite { namespace, names: vec![Lookup::Any], key: None });
        let is_top_level = || module.outline.function_at(call.start()) == ScopeId::MODULE;
        let own_scope = || if is_top_level() { Searched::Globals } else { Searched::Locals };
        let facts = self.likely_facts(module, &call.func);
        let is = |names| call.func.is_name_expr() && self.is_builtin(module, &call.func, names);
        match (&call.arguments.args[..], &*call.func) {
            ([object, key, ..], _) if facts.contains(&Fact::ReadsMember) => by(Searched::Members(object), key),
            ([key], Expr::Attribute(method)) if facts.contains(&Fact::ReadsMember) => {
                by(Searched::Members(&method.value), key)
            }
            ([key, ..], _) if facts.contains(&Fact::MakesGetter) => by(Searched::AnyObject, key),
            ([object, ..], _) if facts.contains(&Fact::ListsMembers) => all(Searched::Members(object)),
            ([], _) if is("globals") => self.made_in(module, expression, Searched::Globals),
            ([], _) if is("dir locals vars") => self.made_in(module, expression, own_scope()),
            ([object], _) if is("vars") => self.made_in(module, expression, Searched::Fields(object)),
            ([code], _) if is("eval exec") => {
                let names = string_value(code).map_or(vec![Lookup::Any], spelled_in);
                Some(PythonLookupSite { namespace: Searched::Scope, names, key: Some(code) })
            }
            _ => None,
        }
    }

    /// What the code around `holder`, which gives `namespace`, takes from it. `None` if it only writes there.
    fn made_in(&self, module: &'a Module, holder: &Expr, namespace: Searched<'a>) -> Option<PythonLookupSite<'a>> {
        let is_outside =
            |node: &AnyNodeRef| node.range() != holder.range() && !node.is_arguments() && !node.is_keyword();
        let mut around = module.ancestors(holder.range()).into_iter().filter(is_outside);
        let site = |names, key| Some(PythonLookupSite { namespace, names, key });
        let by = |key: Option<&'a Expr>| site(key.map_or(vec![Lookup::Any], |key| self.names_given(module, key)), key);
        let template = |text: &Expr| site(string_value(text).map_or(vec![Lookup::Any], spelled_in), None);
        match around.next()? {
            AnyNodeRef::ExprSubscript(item) if !item.ctx.is_load() => None,
            AnyNodeRef::ExprSubscript(item) => by(Some(&item.slice)),
            AnyNodeRef::ExprCompare(test) => by(Some(&test.left)),
            AnyNodeRef::ExprBinOp(format) => template(&format.left),
            AnyNodeRef::ExprAttribute(member) => match member.attr.as_str() {
                "update" | "setdefault" => None,
                "get" | "pop" => by(around.next()?.expr_call().and_then(|call| call.arguments.args.first())),
                "__dict__" | "copy" | "items" | "keys" | "values" => by(None),
                name => site(vec![Lookup::Exact(name.into())], None),
            },
            AnyNodeRef::ExprCall(call) => match call.func.as_attribute_expr() {
                _ if self.may_be(module, &call.func, Fact::WritesMember) => None,
                _ if self.may_be(module, &call.func, Fact::ReadsMember) => by(call.arguments.args.get(1)),
                Some(method) if matches!(method.attr.as_str(), "format" | "format_map") => template(&method.value),
                _ => by(None),
            },
            _ => by(None),
        }
    }

    /// The strings that `name` is one of, under `if name in (...)` or `for name in (...)`.
    fn choices(&self, module: &'a Module, name: &ast::ExprName) -> Option<Vec<&'a str>> {
        let is_it = |other: &Expr| other.as_name_expr().is_some_and(|other| other.id == name.id);
        let holds = |block: &[ast::Stmt]| block.iter().any(|it| it.range().contains_range(name.range));
        let tested = module.ancestors(name.range).into_iter().find_map(|node| {
            let test = node.stmt_if().filter(|branch| holds(&branch.body))?.test.as_compare_expr()?;
            test.comparators.first().filter(|_| test.ops[..] == [ast::CmpOp::In] && is_it(&test.left))
        });
        let listed = tested.or_else(|| looped_over(module, name).filter(|(target, _)| is_it(target)).map(|it| it.1))?;
        // A list that has a name may have grown since.
        let items = match self.only_value(module, listed).unwrap_or(listed) {
            Expr::Tuple(tuple) => &tuple.elts,
            Expr::Set(ast::ExprSet { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) if !listed.is_name_expr() => {
                elts
            }
            _ => return None,
        };
        items.iter().map(string_value).collect()
    }

    /// What the variable `name` is assigned, if that happens in one place.
    fn only_value(&self, module: &'a Module, name: &Expr) -> Option<&'a Expr> {
        let name = name.as_name_expr()?;
        let variable = self
            .visible(module, name.start(), &name.id)
            .filter(|it| it.module == module && it.binders().count() == 1)?;
        assigned_value(module, variable.binders().next()?)
    }

    /// The names that `key` can spell.
    fn names_given(&self, module: &'a Module, key: &'a Expr) -> Vec<Lookup> {
        let source = self.only_value(module, key);
        let written = source.unwrap_or(key);
        if let Some((text, recase)) = recased(written) {
            let text = self.only_value(module, text).unwrap_or(text);
            let (prefix, suffix) = fixed_ends(text).unwrap_or_default();
            let built = || Lookup::built(&recase(prefix), &recase(suffix));
            return vec![string_value(text).map_or_else(built, |name| Lookup::Exact(recase(name)))];
        }
        if let Some(name) = string_value(written) {
            return vec![Lookup::Exact(name.into())];
        }
        let (prefix, suffix) = fixed_ends(written).unwrap_or_default();
        let hole = match key {
            Expr::FString(string) => {
                let mut fields = string.value.elements().filter_map(InterpolatedStringElement::as_interpolation);
                fields.next().filter(|_| fields.next().is_none()).map(|field| &*field.expression)
            }
            Expr::Name(_) if source.is_none() => Some(key),
            _ => None,
        };
        match hole.and_then(|hole| self.choices(module, hole.as_name_expr()?)) {
            Some(choices) => choices.iter().map(|it| Lookup::Exact(format!("{prefix}{it}{suffix}"))).collect(),
            None => vec![Lookup::built(prefix, suffix)],
        }
    }
}

/// The target and the iterable of the innermost loop or comprehension that binds `name`.
pub(crate) fn looped_over<'a>(module: &'a Module, name: &ast::ExprName) -> Option<(&'a Expr, &'a Expr)> {
    let loops = module.ancestors(name.range).into_iter().flat_map(|node| match node {
        AnyNodeRef::StmtFor(each) => vec![(&*each.target, &*each.iter)],
        AnyNodeRef::ExprDictComp(ast::ExprDictComp { generators, .. })
        | AnyNodeRef::ExprListComp(ast::ExprListComp { generators, .. })
        | AnyNodeRef::ExprSetComp(ast::ExprSetComp { generators, .. })
        | AnyNodeRef::ExprGenerator(ast::ExprGenerator { generators, .. }) => {
            generators.iter().map(|each| (&each.target, &each.iter)).collect()
        }
        _ => Vec::new(),
    });
    loops.into_iter().find(|(target, _)| module.occurrences(&name.id, target.range()).next().is_some())
}

type Recase = fn(&str) -> String;

/// For `text.lower()` and `text.upper()`, the text and what becomes of it.
fn recased(expression: &Expr) -> Option<(&Expr, Recase)> {
    let method = expression.as_call_expr()?.func.as_attribute_expr()?;
    match method.attr.as_str() {
        "lower" | "casefold" => Some((&method.value, str::to_lowercase)),
        "upper" => Some((&method.value, str::to_uppercase)),
        _ => None,
    }
}

fn spelled_in(text: &str) -> Vec<Lookup> {
    words(text).map(|(_, word)| Lookup::Exact(word.into())).collect()
}

/// Whether `text` joins something to a string that has the start of `name`, or its end. Code that does not cannot
/// build that name, and need not be parsed to find out.
pub(crate) fn has_part_of(text: &str, name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let (quotes, is_gap) = (['"', '\''], |c: char| c.is_whitespace() || "()\\".contains(c));
    let has_start = |after: &str| {
        let rest = after.trim_start_matches(is_name_char);
        let is_joined = match rest.strip_prefix(quotes) {
            Some(outside) => outside.trim_start_matches(is_gap).starts_with(['+', '#', 'f', '"', '\'']),
            None => rest.starts_with(['{', '%']),
        };
        let start = &after[..after.len() - rest.len()];
        is_joined && !start.is_empty() && name.starts_with(&start.to_ascii_lowercase())
    };
    let has_end = |before: &str| {
        let rest = before.trim_end_matches(is_name_char);
        let is_joined = match rest.strip_suffix(quotes) {
            Some(outside) => outside.trim_end_matches(is_gap).ends_with(['+', '"', '\'']),
            None => rest.ends_with(['}', '%', ')']),
        };
        // The letter of `%s` or `%(kind)s` is no part of the name.
        let end = before.get(rest.len() + usize::from(rest.ends_with(['%', ')']))..).unwrap_or_default();
        is_joined && !end.is_empty() && name.ends_with(&end.to_ascii_lowercase())
    };
    memchr::memchr2_iter(b'"', b'\'', text.as_bytes()).any(|at| has_start(&text[at + 1..]) || has_end(&text[..at]))
}

/// What a string that is put together is known to start and to end with.
pub(crate) fn fixed_ends(expression: &Expr) -> Option<(&str, &str)> {
    match expression {
        Expr::FString(string) => {
            Some((literal(string.value.elements().next()?), literal(string.value.elements().last()?)))
        }
        Expr::BinOp(sum) if sum.op == Operator::Add => {
            let prefix = string_value(&sum.left).or_else(|| Some(fixed_ends(&sum.left)?.0));
            Some((prefix.unwrap_or_default(), string_value(&sum.right).unwrap_or_default()))
        }
        Expr::BinOp(format) if format.op == Operator::Mod => {
            let template = string_value(&format.left)?;
            let ((prefix, _), (_, last)) = (template.split_once('%')?, template.rsplit_once('%')?);
            let from_letter = last.split_once(')').map_or(last, |(_, rest)| rest);
            Some((prefix, from_letter.get(1..).unwrap_or_default()))
        }
        Expr::Call(call) => fixed_ends(&call.func.as_attribute_expr().filter(|it| it.attr.id == "format")?.value),
        _ => {
            let template = string_value(expression)?;
            Some((template.split_once('{')?.0, template.rsplit_once('}')?.1))
        }
    }
}

fn literal(element: &InterpolatedStringElement) -> &str {
    element.as_literal().map_or("", |literal| &literal.value)
}
