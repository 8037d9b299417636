//! Strings that a convention evaluates as a name.

use regraft_model::Role;
use ruff_python_ast::{self as ast, AnyNodeRef, Expr, helpers::any_over_body};
use ruff_python_parser::parse_module;
use ruff_text_size::{Ranged, TextRange};

use super::{Reach, Reference, SiteAccess, chain_before, whole_path};
use crate::{
    knowledge::Fact,
    semantic::{
        entities::{Class, Gap, Value, Variable},
        program::Program,
        types::assigned_value,
    },
    syntax::{Module, Outline, ScopeId, is_name_char, last_name, string_value},
};

const MEMBER_LISTS: &[&str] = &["__slots__", "__match_args__"];

type StringUse<'a> = (SiteAccess<'a>, Reach<'a>);

/// A word in a string literal.
struct Quoted<'p, 'a> {
    program: &'p Program<'a>,
    module: &'a Module,
    string: &'a ast::ExprStringLiteral,
    range: TextRange,
    name: &'a str,
    /// The nodes around the string, innermost first.
    around: Vec<AnyNodeRef<'a>>,
}

impl<'a> Program<'a> {
    pub(super) fn string(
        &self,
        module: &'a Module,
        string: &'a ast::ExprStringLiteral,
        range: TextRange,
    ) -> Reference<'a> {
        let name = &module.text()[range];
        let is_exact = string.value.to_str() == name;
        if is_exact && module.exports().is_some_and(|it| it.names.iter().any(|it| it.range == string.range)) {
            let reach = match self.global(module, name) {
                None if module.outline.binds(ScopeId::MODULE, "__getattr__") => Reach::gap(Gap::Untyped),
                variable => Reach::from(variable).by("an entry of `__all__`"),
            };
            return Reference { role: Role::Import, access: SiteAccess::Reflected(None), reach };
        }
        let around = module.ancestors(string.range).into_iter().filter(|node| node.range() != string.range).collect();
        let quoted = Quoted { program: self, module, string, range, name, around };
        let direct = |reach| (SiteAccess::Direct, reach);
        let found = quoted.annotation().or_else(|| quoted.evaluated());
        let found = found.or_else(|| self.pytest_name(module, quoted.call()?, range)).map(direct);
        let found = found.or_else(|| if is_exact { quoted.exact() } else { quoted.part() });
        let (access, reach) = found.unwrap_or((SiteAccess::Text, Reach::default()));
        Reference { role: Role::String, access, reach }
    }

    /// A word in an f-string's own text. Only a patch target is read, as in `patch(f"{__name__}.name")`.
    pub(super) fn fragment(&self, module: &'a Module, range: TextRange) -> Reference<'a> {
        let before = &module.text()[..range.start().into()];
        let (access, reach) = if before.ends_with("{__name__}.") {
            (SiteAccess::Direct, Reach::from(self.global(module, &module.text()[range])).by("a dotted path"))
        } else if before.ends_with('.') && is_patch_target(self, module, range) {
            (SiteAccess::Reflected(None), Reach::gap(Gap::Untyped))
        } else {
            (SiteAccess::Text, Reach::default())
        };
        Reference { role: Role::String, access, reach }
    }

    /// The member `name` of what a patch is given: an object, or a dotted path to one.
    pub(super) fn patched(&self, module: &'a Module, target: &'a Expr, name: &str) -> Reach<'a> {
        let by_path =
            string_value(target).map(|path| self.absolute_values(module, &path.split('.').collect::<Vec<_>>()));
        match by_path {
            Some(owners) => owners.map(|owners| self.member_of(&owners, name)).unwrap_or_default(),
            None => self.attribute(module, target, name),
        }
        .by("a member that is named in a string")
    }
}

fn is_patch_target<'a>(program: &Program<'a>, module: &'a Module, range: TextRange) -> bool {
    module.ancestors(range).into_iter().find_map(AnyNodeRef::expr_call).is_some_and(|call| {
        program.may_be(module, &call.func, Fact::PatchesPath)
            && call.arguments.args.first().is_some_and(|target| target.range().contains_range(range))
    })
}

impl<'a> Quoted<'_, 'a> {
    fn call(&self) -> Option<&'a ast::ExprCall> {
        self.around.iter().find_map(|node| node.expr_call())
    }

    /// The call that has the string as a positional argument, and its position.
    fn argument(&self) -> Option<(&'a ast::ExprCall, usize)> {
        let call = self.call()?;
        Some((call, call.arguments.args.iter().position(|argument| argument.range() == self.string.range)?))
    }

    /// What is likely to hold for the function of `call`.
    fn callee_may_be(&self, call: &ast::ExprCall, fact: Fact) -> bool {
        self.program.may_be(self.module, &call.func, fact)
    }

    /// Whether the string stands where a type checker might read it as a type.
    fn may_be_type(&self) -> bool {
        let takes_types = |call: &ast::ExprCall| {
            self.callee_may_be(call, Fact::NamesItself) || self.callee_may_be(call, Fact::TakesType)
        };
        self.module.is_in_annotation(self.string.range)
            || self.around.first().is_some_and(|node| node.is_stmt_ann_assign())
            || self.around.iter().any(|node| node.is_expr_subscript() || node.is_stmt_type_alias())
            || self.call().is_some_and(takes_types)
    }

    fn annotation(&self) -> Option<Reach<'a>> {
        let is_value = |node: &AnyNodeRef| match node {
            AnyNodeRef::ExprSubscript(item) => match (self.module.outline.original_name(&item.value), &*item.slice) {
                (Some("Annotated"), Expr::Tuple(parts)) => {
                    parts.elts.first().is_some_and(|it| it.end() < self.range.start())
                }
                (name, _) => name == Some("Literal"),
            },
            node => node.is_expr_call(),
        };
        let written = self.module.is_in_annotation(self.string.range) && !self.around.iter().any(is_value);
        let is_cast =
            matches!(self.argument(), Some((call, 0)) if self.program.is(self.module, &call.func, Fact::TakesType));
        let inferred =
            || self.may_be_type() && self.program.model(self.module).enter_string_annotation(self.string).is_some();
        let inner = &self.module.text()[TextRange::new(self.string.start(), self.range.start())];
        let in_literal =
            inner.rsplit_once("Literal[").is_some_and(|(_, rest)| !rest.contains(']')) && inner.ends_with(['"', '\'']);
        ((written || is_cast || inferred()) && !in_literal)
            .then(|| self.program.quoted(self.module, Some(self.string.into()), self.range).by("a type in quotes"))
            .filter(|reach| !reach.is_empty())
    }

    /// Code that `eval` or `exec` runs in the scope of the call.
    fn evaluated(&self) -> Option<Reach<'a>> {
        let (call, _) = self.argument().filter(|(call, _)| call.arguments.len() == 1)?;
        let runs = matches!(self.program.qualified_name(self.module, &call.func)?.as_str(), "eval" | "exec");
        let code = self.string.as_single_part_string().filter(|_| runs)?.content_range();
        let parsed = parse_module(&self.module.text()[code]).ok()?;
        let word = self.range - code.start();
        let is_read = |expression: &Expr| match expression {
            Expr::Name(name) => name.range == word,
            Expr::Attribute(attribute) => attribute.attr.range == word,
            _ => false,
        };
        let binds_it = Outline::of(parsed.syntax()).binders.iter().any(|binder| binder.name == self.name);
        (!binds_it && any_over_body(parsed.suite(), &is_read))
            .then(|| self.program.quoted(self.module, Some(self.string.into()), self.range).by("code in a string"))
            .filter(|reach| !reach.is_empty())
    }

    /// The string holds more than the name.
    fn part(&self) -> Option<StringUse<'a>> {
        let (text, value) = (self.module.text(), self.string.value.to_str());
        if whole_path(value) && !chain_before(text, self.range.start().into()).is_empty() {
            let reach = self.program.absolute(self.module, text, self.range).by("a dotted path");
            if !reach.variables.is_empty() {
                return Some((SiteAccess::Direct, reach));
            }
        }
        let before = &text[..self.range.start().into()];
        let is_getter = self.argument().is_some_and(|(call, _)| self.callee_may_be(call, Fact::MakesGetter));
        let field = before
            .rsplit_once('{')
            .map(|(_, field)| field)
            .filter(|it| it.chars().all(|c| c == '.' || is_name_char(c)));
        let is_format = before.ends_with('.') && field.is_some() && self.module.text().contains(".format");
        if let Some(object) = field.and_then(|field| self.formatted(field.strip_suffix('.')?)) {
            return Some((SiteAccess::Reflected(Some(object)), self.program.patched(self.module, object, self.name)));
        }
        let is_patch = value.starts_with('.') && is_patch_target(self.program, self.module, self.range);
        (is_getter || is_format || is_patch).then(|| (SiteAccess::Reflected(None), Reach::gap(Gap::Untyped)))
    }

    /// The argument that a field such as `{0.name}` or `{order.name}` reads, in `"...".format(...)`.
    fn formatted(&self, field: &str) -> Option<&'a Expr> {
        let [AnyNodeRef::ExprAttribute(method), AnyNodeRef::ExprCall(call), ..] = self.around[..] else { return None };
        let is_only = field.is_empty() && call.arguments.args.len() == 1;
        let position = if is_only { 0 } else { field.parse().unwrap_or(usize::MAX) };
        call.arguments.find_argument_value(field, position).filter(|_| method.attr.id == "format")
    }

    /// The string is the name and nothing else.
    fn exact(&self) -> Option<StringUse<'a>> {
        self.listed_member().or_else(|| self.in_call()).or_else(|| self.key()).or_else(|| self.looped())
    }

    fn own_member(&self) -> Option<Variable<'a>> {
        self.program.class_member(Class::around(self.module, self.range)?, self.name)
    }

    fn listed_member(&self) -> Option<StringUse<'a>> {
        let target = match self.around.iter().find(|node| node.is_statement())? {
            AnyNodeRef::StmtAssign(assign) => assign.targets.first()?,
            AnyNodeRef::StmtAnnAssign(assign) => &assign.target,
            AnyNodeRef::StmtAugAssign(assign) => &assign.target,
            _ => return None,
        };
        if MEMBER_LISTS.contains(&last_name(target)?) {
            return Some((
                SiteAccess::Direct,
                Reach::from(self.own_member()).by("an entry of `__slots__` or `__match_args__`"),
            ));
        }
        let (call, 0) = self.argument()? else { return None };
        let binder = self.module.outline.binder_at(target.range()).filter(|binder| binder.name == self.name)?;
        self.callee_may_be(call, Fact::NamesItself)
            .then(|| (SiteAccess::Direct, Reach::from(Some(Variable::of(self.module, binder))).by("a type's own name")))
    }

    fn in_call(&self) -> Option<StringUse<'a>> {
        let (call, position) = self.argument()?;
        let facts = self.program.likely_facts(self.module, &call.func);
        let reflected = |object: &'a Expr| {
            (SiteAccess::Reflected(Some(object)), self.program.patched(self.module, object, self.name))
        };
        match (position, &*call.func) {
            (1, _) if names_member(facts) => Some(reflected(&call.arguments.args[0])),
            (0, Expr::Attribute(method)) if names_member(facts) && method.attr.ends_with("__") => {
                Some(reflected(&method.value))
            }
            _ if facts.contains(&Fact::MakesGetter) => Some((SiteAccess::Reflected(None), Reach::gap(Gap::Untyped))),
            _ if facts.contains(&Fact::NamesField) && self.around.iter().any(|node| node.is_decorator()) => {
                Some((SiteAccess::Direct, Reach::from(self.own_member()).by("a field that a decorator names")))
            }
            _ => None,
        }
    }

    fn key(&self) -> Option<StringUse<'a>> {
        let is_string = |expression: &Expr| expression.range() == self.string.range;
        let mapping = match self.around[..] {
            [AnyNodeRef::ExprSubscript(item), ..] if is_string(&item.slice) => &*item.value,
            [AnyNodeRef::ExprCompare(test), ..]
                if is_string(&test.left) && matches!(test.ops[..], [ast::CmpOp::In | ast::CmpOp::NotIn]) =>
            {
                test.comparators.first()?
            }
            [AnyNodeRef::ExprDict(dict), ..] if dict.iter_keys().flatten().any(is_string) => {
                return Some(self.literal_key(dict));
            }
            _ => {
                let (call, 0) = self.argument()? else { return None };
                let method = call.func.as_attribute_expr()?;
                matches!(method.attr.as_str(), "get" | "pop" | "setdefault").then_some(&*method.value)?
            }
        };
        let (program, module) = (self.program, self.module);
        let owner = match mapping {
            Expr::Attribute(attribute) if attribute.attr.id == "__dict__" => Some(&*attribute.value),
            Expr::Call(call) if program.is_builtin(module, &call.func, "dir vars") => call.arguments.args.first(),
            Expr::Call(call) if program.is_builtin(module, &call.func, "globals locals") => {
                let variable = program.lookup(module, self.string.into(), self.name);
                return Some((SiteAccess::Direct, Reach::from(variable).by("a key of `globals` or `locals`")));
            }
            _ => None,
        };
        if let Some(owner) = owner {
            return Some((SiteAccess::Reflected(Some(owner)), program.patched(module, owner, self.name)));
        }
        let reach = self.typed_key(mapping).unwrap_or_else(|| program.unpacked(module, mapping.range(), self.name));
        Some((SiteAccess::Key(self.string, None), reach))
    }

    fn literal_key(&self, dict: &'a ast::ExprDict) -> StringUse<'a> {
        let typed = self.module.expression_at(dict.range).and_then(|literal| self.typed_key(literal));
        (
            SiteAccess::Key(self.string, Some(dict)),
            typed.unwrap_or_else(|| self.program.unpacked(self.module, dict.range, self.name)),
        )
    }

    /// A key of a `TypedDict`, or the name of an enum's member.
    fn typed_key(&self, mapping: &'a Expr) -> Option<Reach<'a>> {
        let fields = self.program.values(self.module, mapping).items.into_iter().map(|value| match value {
            Value::Instance(class) if self.program.derives_from(class, "TypedDict") => {
                self.program.class_member(class, self.name)
            }
            Value::Class(class) if self.program.derives_from(class, "Enum") => class.own_member(self.name),
            _ => None,
        });
        Some(fields.map(Reach::from).collect::<Reach>().by("a typed key")).filter(|reach| !reach.is_empty())
    }

    /// `for key in ("a", "b"): getattr(thing, key)`, with the names written there or kept in a variable.
    fn looped(&self) -> Option<StringUse<'a>> {
        let module = self.module;
        let list =
            self.around.first().filter(|it| it.is_expr_tuple() || it.is_expr_list() || it.is_expr_set())?.range();
        let statement = self.around.iter().find(|node| node.is_statement())?.range();
        let mut binders = module.outline.binders.iter().filter(|binder| binder.extent == statement);
        let kept = binders.find(|binder| assigned_value(module, binder).is_some_and(|value| value.range() == list));
        let mut places =
            kept.into_iter().flat_map(|binder| module.occurrences(&binder.name, module.range())).chain([list]);
        let object = places.find_map(|place| reflected_in_loop(self.program, module, place))?;
        Some((SiteAccess::Reflected(Some(object)), self.program.patched(module, object, self.name)))
    }
}

/// The object whose members are looked up by the variable of a loop over the expression that ends with `names`.
fn reflected_in_loop<'a>(program: &Program<'a>, module: &'a Module, names: TextRange) -> Option<&'a Expr> {
    let ancestors = module.ancestors(names);
    let (target, body) = ancestors.windows(2).find_map(|pair| match pair[0] {
        AnyNodeRef::StmtFor(each) if each.iter.end() == names.end() => Some((&*each.target, each.range)),
        AnyNodeRef::Comprehension(each) if each.iter.end() == names.end() => Some((&each.target, pair[1].range())),
        _ => None,
    })?;
    module.occurrences(&target.as_name_expr()?.id, body).find_map(|key| {
        let call = module.ancestors(key).into_iter().find_map(AnyNodeRef::expr_call)?;
        let is_lookup =
            names_member(program.likely_facts(module, &call.func)) && call.arguments.args.get(1)?.range() == key;
        is_lookup.then(|| &call.arguments.args[0])
    })
}

/// Whether a function takes an object, then the name of its member.
fn names_member(facts: &[Fact]) -> bool {
    facts.contains(&Fact::ReadsMember) || facts.contains(&Fact::WritesMember)
}
