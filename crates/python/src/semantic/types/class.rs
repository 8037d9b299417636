//! Classes: their bases, their subclasses and where a member comes from.

use std::{collections::HashSet, rc::Rc};

use regraft_plan::Span;
use ruff_python_ast::{Expr, Stmt, helpers::map_subscript};
use ruff_text_size::Ranged;

use crate::{
    semantic::{
        entities::{Ancestry, Class, Value, Values, Variable},
        program::Program,
    },
    syntax::{Module, Token, last_name},
};

/// Bases that only type checkers see.
const MARKER_BASES: &[&str] = &["Generic", "Protocol", "TypedDict", "object"];

impl<'a> Program<'a> {
    /// A base of `class`, however far up, that comes from a library which is not installed.
    pub fn uninstalled_base(&self, class: Class<'a>) -> Option<&'a str> {
        let ancestry = self.ancestry(class);
        let mut bases =
            ancestry.classes.iter().flat_map(|heir| heir.node.bases().iter().map(|base| (heir.module, base)));
        bases.find_map(|(module, base)| {
            let base = map_subscript(base);
            let text = Some(&module.text()[base.range()]).filter(|text| ancestry.unknown.contains(text))?;
            let name = self.qualified_name(module, base)?;
            self.import(module, 0, name.rsplit_once('.')?.0.split('.').next()?).is_none().then_some(text)
        })
    }

    pub fn ancestry(&self, class: Class<'a>) -> Rc<Ancestry<'a>> {
        if let Some(known) = self.memo.ancestries.borrow().get(&class) {
            return known.clone();
        }
        let alone = || Ancestry { classes: vec![class], unknown: Vec::new() };
        // Stands while the bases are read, in case the class is among them.
        self.memo.ancestries.borrow_mut().insert(class, Rc::new(alone()));
        let mut ancestry = alone();
        for base in class.node.bases().iter().map(map_subscript) {
            if class.module.outline.original_name(base).is_some_and(|name| MARKER_BASES.contains(&name)) {
                continue;
            }
            // A call such as `with_metaclass(Meta, Base)` derives from the classes that it is given.
            let given = base.as_call_expr().into_iter().flat_map(|call| &call.arguments.args);
            let values: Values = given.chain([base]).map(|it| self.afresh(|| self.values(class.module, it))).collect();
            let is_known = values.classes().next().is_some() || values.items.contains(&Value::Foreign);
            if base.is_call_expr() || !is_known {
                ancestry.unknown.push(&class.module.text()[base.range()]);
            }
            for inherited in values.classes().filter(|base| *base != class).map(|base| self.ancestry(base)) {
                ancestry.classes.retain(|known| *known == class || !inherited.classes.contains(known));
                ancestry.classes.extend(inherited.classes.iter().filter(|base| **base != class));
                ancestry.unknown.extend(&inherited.unknown);
            }
        }
        let ancestry = Rc::new(ancestry);
        self.memo.ancestries.borrow_mut().insert(class, ancestry.clone());
        ancestry
    }

    /// Whether a library's class of this name is among the bases, installed or not.
    pub fn derives_from(&self, class: Class<'a>, name: &str) -> bool {
        let ancestry = self.ancestry(class);
        let is_it = |base: &Class| !base.module.is_own() && base.name() == name;
        let unknown = ancestry.unknown.iter().any(|base| base.rsplit('.').next() == Some(name));
        unknown || ancestry.classes.iter().any(|base| is_it(base) || (name == "TypedDict" && base.has_base_named(name)))
    }

    /// The nearest definition of `name` for the class and its instances, or else its metaclass's.
    pub fn class_member(&self, class: Class<'a>, name: &str) -> Option<Variable<'a>> {
        let nearest = |class: Class<'a>| self.ancestry(class).classes.iter().find_map(|base| base.own_member(name));
        nearest(class).or_else(|| self.inherited_tuple_field(class, name)).or_else(|| nearest(self.metaclass(class)?))
    }

    /// The field of a named tuple that a call made, and that `class` derives from.
    fn inherited_tuple_field(&self, class: Class<'a>, name: &str) -> Option<Variable<'a>> {
        let ancestry = Some(self.ancestry(class)).filter(|it| !it.unknown.is_empty())?;
        let own = ancestry.classes.iter().filter(|it| it.module.is_own());
        let mut bases = own.flat_map(|it| it.node.bases().iter().flat_map(|base| self.values(it.module, base).items));
        bases.find_map(|base| {
            if let Value::Tuple(module, scope) = base { Variable::bound_in(module, scope, name) } else { None }
        })
    }

    pub fn metaclass(&self, class: Class<'a>) -> Option<Class<'a>> {
        self.ancestry(class).classes.iter().filter(|base| base.module.is_own()).find_map(|base| {
            let given: &Expr = &base.node.arguments.as_ref()?.find_keyword("metaclass")?.value;
            self.values(base.module, given).classes().next()
        })
    }

    /// The project's classes that derive from `class`, however indirectly.
    pub fn subclasses(&self, class: Class<'a>) -> Rc<[Class<'a>]> {
        if let Some(known) = self.memo.subclasses.borrow().get(&class) {
            return known.clone();
        }
        let key = |class: &Class| (class.module.file, class.node.name.range);
        let keys = self.db.corpus.subclasses(key(&class), || self.find_subclasses(class).iter().map(key).collect());
        let found: Rc<[Class]> =
            keys.iter().filter_map(|(file, name)| Class::at(self.module_of(*file), *name)).collect();
        self.memo.subclasses.borrow_mut().insert(class, found.clone());
        found
    }

    /// Goes from name to name: to the classes whose bases spell one, and to the aliases that stand for one.
    fn find_subclasses(&self, class: Class<'a>) -> Vec<Class<'a>> {
        let (mut found, mut judged) = (Vec::new(), HashSet::from([class]));
        let (mut frontier, mut aliases, mut seen_aliases) = (vec![class], Vec::new(), HashSet::new());
        while !frontier.is_empty() || !aliases.is_empty() {
            // A class inside a function cannot be named from another file.
            let importable = frontier.iter().filter(|class| !class.module.outline.is_in_function(class.scope));
            let searched: Vec<&str> = importable.map(Class::name).chain(aliases.iter().copied()).collect();
            let mut modules = self.spelling_any(&searched);
            modules.extend(frontier.iter().map(|class| class.module));
            modules.sort();
            modules.dedup();

            let names: HashSet<&str> = frontier.iter().map(Class::name).chain(searched).collect();
            aliases = modules.iter().flat_map(|module| aliases_in(module, &names)).collect();
            aliases.retain(|alias| seen_aliases.insert(*alias));
            let candidates = modules.into_iter().flat_map(Class::all_in);
            frontier = candidates.filter(|other| other.may_have_base(&names) && judged.insert(*other)).collect();
            frontier.retain(|other| self.ancestry(*other).classes[1..].contains(&class));
            found.extend(&frontier);
        }
        found
    }

    /// Where `__subclasses__` is asked of one of the project's classes from which `class` derives.
    pub fn listings_of_subclass(&self, class: Class<'a>) -> Vec<Span> {
        let ancestry = self.ancestry(class);
        let is_own_base = |base: Class<'a>| base.module.is_own() && ancestry.classes[1..].contains(&base);
        if !ancestry.classes.iter().copied().any(is_own_base) {
            return Vec::new();
        }
        let find = || {
            let members = self.spelling_any(&["__subclasses__"]).into_iter().flat_map(|module| {
                let places = module.occurrences("__subclasses__", module.range());
                places.filter_map(move |at| match Token::at(module, at) {
                    Token::Attribute(member) => Some((module, member)),
                    _ => None,
                })
            });
            let listed = members.flat_map(|(module, member)| {
                let bases: Vec<Class> = self.values(module, &member.value).classes().collect();
                bases.into_iter().filter_map(move |base| Some((base, module.span(member.attr.range)?)))
            });
            listed.collect()
        };
        let listings = self.memo.listed_bases.get_or_init(|| self.afresh(find));
        listings.iter().filter(|(base, _)| is_own_base(*base)).map(|(_, at)| at.clone()).collect()
    }

    /// `class`, then its subclasses.
    pub fn lineage(&self, class: Class<'a>) -> Vec<Class<'a>> {
        [class].into_iter().chain(self.subclasses(class).iter().copied()).collect()
    }
}

/// The further names under which `module` offers one of `names`, by `import a as b` or by `b = a`.
fn aliases_in<'a>(module: &'a Module, names: &HashSet<&str>) -> Vec<&'a str> {
    let is_named = |name: Option<&str>| name.is_some_and(|name| names.contains(name));
    let imported = module.outline.aliases().filter(|it| is_named(it.import().and_then(|it| it.member.as_deref())));
    let assignments = module.body().iter().filter_map(Stmt::as_assign_stmt);
    let assigned = assignments.filter(|it| is_named(last_name(&it.value))).flat_map(|it| &it.targets);
    imported.map(|it| it.name.as_str()).chain(assigned.filter_map(last_name)).collect()
}
