//! Rules for `receiver.name` where nothing shows what the receiver is.

use std::{cell::OnceCell, collections::BTreeSet};

use regraft_code::{Class as Verdict, Kind, Role};
use ruff_python_ast::{
    self as ast, AnyNodeRef, Expr,
    visitor::source_order::{SourceOrderVisitor, walk_expr},
};
use ruff_python_stdlib::identifiers::is_mangled_private;
use ruff_text_size::{Ranged, TextRange};

use super::{Entry, Shape, Survey};
use crate::{
    reference::{Access, Gap},
    syntax::{Module, ScopeId, Token, last_name},
    types::{Class, Function, Value, call_of},
};

/// Calls whose strings or keywords become the members of what they make.
const MEMBER_MAKERS: &[&str] =
    &["namedtuple", "NamedTuple", "make_dataclass", "make_class", "add_argument", "SimpleNamespace", "Enum"];
const DYNAMIC_IMPORTS: &[&str] = &["import_module", "__import__", "sys.modules", "module_from_spec"];

/// What else in the project has a member of the name.
pub(crate) struct Rivals<'a> {
    pub classes: Vec<Class<'a>>,
    /// Members that no class statement shows, such as a named tuple's.
    has_unseen: bool,
    /// Whether a module that holds the family is ever handled as a value.
    module_escapes: OnceCell<bool>,
}

/// Whether the call makes an object whose members are its keywords, as tests do in place of a real one.
pub(crate) fn is_stand_in(call: &ast::ExprCall) -> bool {
    last_name(&call.func).is_some_and(|name| name.ends_with("Mock") || name == "SimpleNamespace")
}

impl<'a> Survey<'_, 'a> {
    pub(super) fn open_member(&self, entry: &Entry<'a>, gap: Gap) -> Verdict {
        if matches!(self.family.shape, Shape::Local | Shape::Parameter) || self.cannot_reach(entry) {
            return Verdict::Other;
        }
        if self.family.shape == Shape::Global {
            return self.on_unknown_module(entry, gap);
        }
        if is_mangled_private(&self.family.name) {
            let is_inside =
                Class::around(entry.module, entry.range).is_some_and(|it| self.family.classes.contains(&it));
            return if is_inside { Verdict::Rule("a private name inside its class") } else { Verdict::Other };
        }
        if gap != Gap::Library && self.is_unique(entry.module) {
            return Verdict::Presumed("a member name that nothing else defines");
        }
        self.by_other_members(entry).unwrap_or_else(|| untyped(entry))
    }

    /// Whether nothing but the family has a member of the name, among all that `site` can meet.
    pub(super) fn is_unique(&self, site: &Module) -> bool {
        let rivals = self.rivals();
        let can_meet = |rival: &Class| site.is_test() || !rival.module.is_test();
        !rivals.classes.iter().any(can_meet) && !rivals.has_unseen && !self.library_defines(site, &self.family.name)
    }

    pub fn rivals(&self) -> &Rivals<'a> {
        self.rivals.get_or_init(|| {
            let definitions =
                self.entries.iter().filter(|it| it.reference.role == Role::Definition && it.module.path.is_some());
            let others =
                definitions.flat_map(|it| &it.reference.reach.variables).filter(|it| !self.family.contains(it));
            let mut classes: Vec<Class> = others.filter_map(Class::owning).collect();
            classes.dedup();
            let has_unseen =
                self.entries.iter().any(|it| !self.reaches_family(&it.reference.reach) && makes_member(it));
            Rivals { classes, has_unseen, module_escapes: OnceCell::new() }
        })
    }

    /// A call that no method of the family could take, or a script that has no way to the family's code.
    fn cannot_reach(&self, entry: &Entry<'a>) -> bool {
        let binders = || self.family.variables.iter().flat_map(|it| it.binders()).filter(|it| it.kind != Kind::Import);
        let does_not_fit = |call: &ast::ExprCall| {
            binders().all(|binder| matches!(binder.kind, Kind::Method | Kind::Function))
                && !self.family.variables.iter().flat_map(Function::bound_to).any(|function| function.could_take(call))
        };
        // A test may make a wrong call on purpose.
        let call = entry.attribute().and_then(|it| call_of(entry.module, it.range)).filter(|_| !entry.module.is_test());
        call.is_some_and(does_not_fit) || self.stands_apart(entry.module)
    }

    /// Whether the module imports nothing of the project, and nothing of the project names it.
    pub(super) fn stands_apart(&self, module: &'a Module) -> bool {
        let Some(path) = &module.path else { return false };
        let imports = module.outline.binders.iter().filter_map(|it| it.import()).chain(&module.outline.star_imports);
        let mut namespaces = imports.filter_map(|import| self.program.import(module, import.level, &import.module));
        let in_package = path.parent().join("__init__.py").is_ok_and(|init| self.program.snapshot.lists(&init));
        !module.is_test()
            && !in_package
            && self.family.variables.iter().all(|variable| variable.module != module)
            && !DYNAMIC_IMPORTS.iter().any(|way| module.text().contains(way))
            && !namespaces.any(|it| it.modules.is_empty() || it.modules.iter().any(|it| it.is_own()))
            && self.program.paths_spelling(&[path.stem()]).iter().all(|other| other == path)
    }

    /// A top-level name is only reached through a module, and most modules are never passed around.
    fn on_unknown_module(&self, entry: &Entry<'a>, gap: Gap) -> Verdict {
        let is_named = entry.receiver().is_none_or(|receiver| {
            self.program.values(entry.module, receiver).items.iter().any(|value| matches!(value, Value::Module(_)))
        });
        let imports_by_name = DYNAMIC_IMPORTS.iter().any(|way| entry.module.text().contains(way));
        if !is_named && !imports_by_name && !*self.rivals().module_escapes.get_or_init(|| self.module_escapes()) {
            return Verdict::Other;
        }
        let mut definitions = self
            .entries
            .iter()
            .filter(|it| it.reference.role == Role::Definition)
            .flat_map(|it| &it.reference.reach.variables);
        let is_only =
            !definitions.any(|it| it.scope == ScopeId::MODULE && it.module.path.is_some() && !self.family.contains(it));
        if is_only
            && (gap != Gap::Library || imports_by_name)
            && (is_named && entry.receiver().is_some() || self.is_unique(entry.module))
        {
            return Verdict::Presumed("a name that no other module defines");
        }
        let holds = |name: &&str| self.family.variables.iter().any(|it| self.program.global(it.module, name).is_some());
        if self.other_members(entry).iter().all(holds) { untyped(entry) } else { Verdict::Other }
    }

    fn module_escapes(&self) -> bool {
        let homes = self.family.variables.iter().filter(|it| it.scope == ScopeId::MODULE).map(|it| it.module);
        let defines = |module: &&Module| {
            self.family
                .variables
                .iter()
                .any(|it| it.module == *module && it.binders().any(|it| it.kind != Kind::Import))
        };
        let is_package = |module: &&Module| module.path.as_ref().is_some_and(|it| it.stem() == "__init__");
        homes.filter(|home| defines(home) || is_package(home)).any(|home| {
            let Some(dotted) = home.path.as_ref().and_then(|path| self.program.module_names(path).into_iter().next())
            else {
                return false;
            };
            let name = dotted.rsplit('.').next().unwrap_or(&dotted);
            let is_bare = |text: &str| {
                crate::syntax::word_offsets(text, name).any(|at| !text[at + name.len()..].starts_with('.'))
            };
            let paths = self.program.sources().iter().filter(|(_, text)| is_bare(text));
            let mut modules = paths.filter_map(|(path, _)| self.program.module(path).ok());
            modules.any(|module| {
                module.occurrences(name, module.range()).any(|at| self.hands_on(module, at, home, &dotted))
            })
        })
    }

    fn hands_on(&self, module: &'a Module, word: TextRange, home: &Module, dotted: &str) -> bool {
        let range = match Token::at(module, word) {
            Token::Name(name) => name.range,
            Token::Attribute(attribute) => attribute.range,
            Token::String(string) => return dotted.contains('.') && string.value.to_str() == dotted,
            Token::Imported(_) => {
                return module.outline.binders.iter().any(|alias| {
                    alias.import().is_some_and(|import| import.range == word)
                        && module.occurrences(&alias.name, module.range()).any(|at| {
                            matches!(Token::at(module, at), Token::Name(_)) && self.hands_on(module, at, home, dotted)
                        })
                });
            }
            _ => return false,
        };
        let is_looked_into = match module.ancestors(range)[..] {
            [_, AnyNodeRef::ExprAttribute(_), ..] => true,
            [_, AnyNodeRef::Arguments(arguments), ..] => {
                arguments.args.get(1).is_some_and(Expr::is_string_literal_expr)
            }
            _ => false,
        };
        let is_home = |value: &Value| matches!(value, Value::Module(namespace) if namespace.modules.contains(&home));
        !is_looked_into
            && module.expression_at(range).is_some_and(|it| self.program.values(module, it).items.iter().any(is_home))
    }

    /// Judges a receiver by what else is asked of it nearby.
    fn by_other_members(&self, entry: &Entry<'a>) -> Option<Verdict> {
        let names = self.other_members(entry);
        names.first()?;
        let has = |class: Class<'a>, name: &str| self.program.class_member(class, name).is_some();
        let fits = |class: &Class<'a>| {
            self.program.lineage(*class).into_iter().any(|it| names.iter().all(|name| has(it, name)))
        };
        let is_closed =
            |class: &Class<'a>| self.program.ancestry(*class).unknown.is_empty() && !has(*class, "__getattr__");
        let in_library = |name: &str| self.library_defines(entry.module, name);
        match (self.family.classes.iter().any(fits), self.rivals().classes.iter().any(fits)) {
            (true, false) if !in_library(&self.family.name) || !names.iter().all(|name| in_library(name)) => {
                Some(Verdict::Presumed("a receiver whose other members match only the family"))
            }
            (false, rival_fits) if self.family.classes.iter().all(is_closed) => {
                let library_fits = || in_library(&self.family.name) && names.iter().all(|name| in_library(name));
                (rival_fits || library_fits()).then_some(Verdict::Other)
            }
            _ => None,
        }
    }

    /// The other members that are read from the same variable, or from the same attribute of `self` in the class.
    fn other_members(&self, entry: &Entry<'a>) -> BTreeSet<&'a str> {
        let Some((receiver, within)) = self.same_receiver(entry) else { return BTreeSet::new() };
        let mut reads = Reads { text: entry.module.text(), receiver, names: BTreeSet::new() };
        entry.module.ancestors(within).iter().take(1).for_each(|node| node.visit_source_order(&mut reads));
        reads.names.retain(|name| *name != self.family.name && !name.starts_with("__"));
        reads.names
    }

    /// The text of the site's receiver, and the range within which that text always means the same thing.
    pub fn same_receiver(&self, entry: &Entry<'a>) -> Option<(&'a str, TextRange)> {
        let (module, receiver) = (entry.module, entry.receiver()?);
        let mut root = receiver;
        while let Expr::Attribute(attribute) = root {
            root = &attribute.value;
        }
        let variable = self.program.variable(module, root.as_name_expr()?).filter(|it| it.module == module)?;
        let method =
            Function::taking(&variable).filter(|it| it.receiver().is_some_and(|it| it.name().id == variable.name));
        let within =
            method.and_then(|it| it.class()).map_or(module.outline.scope(variable.scope).range, |it| it.node.range);
        let text = &module.text()[receiver.range()];
        let is_told_apart = ["isinstance(", "hasattr(", "type("]
            .iter()
            .any(|test| module.text()[within].contains(&format!("{test}{text}")));
        (variable.binders().count() == 1 && !is_told_apart).then_some((text, within))
    }
}

impl<'a> Entry<'a> {
    pub fn attribute(&self) -> Option<&'a ast::ExprAttribute> {
        if let Access::Attribute(attribute) = self.reference.access { Some(attribute) } else { None }
    }

    pub fn receiver(&self) -> Option<&'a Expr> {
        match self.reference.access {
            Access::Attribute(attribute) => Some(&attribute.value),
            Access::Reflected(object) => object,
            _ => None,
        }
    }
}

fn untyped(entry: &Entry) -> Verdict {
    match entry.receiver().map(|receiver| &entry.module.text()[receiver.range()]) {
        Some(text) if text.len() <= 40 && !text.contains('\n') => {
            Verdict::undecided("an untyped receiver", format!("type of `{text}` is unknown"))
        }
        Some(_) => Verdict::undecided("an untyped receiver", "the type of the receiver is unknown"),
        None => Verdict::undecided("a member named in a string", "the object that it is looked up on is unknown"),
    }
}

/// Whether the site gives a member of the name to something that is not the family's.
fn makes_member(entry: &Entry) -> bool {
    let reach = &entry.reference.reach;
    if let Some(attribute) = entry.attribute() {
        return attribute.ctx.is_store() && reach.is_empty();
    }
    let ancestors = entry.module.ancestors(entry.range);
    let mut assigned = ancestors.iter().filter_map(|node| node.stmt_assign()).flat_map(|it| &it.targets);
    if reach.is_empty() && assigned.any(|target| last_name(target) == Some("__slots__")) {
        return true;
    }
    let callee = ancestors.iter().find_map(|node| node.expr_call()).and_then(|call| last_name(&call.func));
    let is_maker = callee.is_some_and(|it| MEMBER_MAKERS.contains(&it) || (it == "setattr" && reach.is_empty()));
    matches!(entry.reference.role, Role::String | Role::Keyword) && is_maker && !entry.module.is_test()
}

struct Reads<'a> {
    text: &'a str,
    receiver: &'a str,
    names: BTreeSet<&'a str>,
}

impl<'a> SourceOrderVisitor<'a> for Reads<'a> {
    fn visit_expr(&mut self, expression: &'a Expr) {
        if let Expr::Attribute(attribute) = expression
            && attribute.ctx.is_load()
            && self.text[attribute.value.range()] == *self.receiver
        {
            self.names.insert(&attribute.attr);
        }
        walk_expr(self, expression);
    }
}
