//! The variables that must change together.

use std::collections::{BTreeSet, HashMap};

use regraft_model::{Binding, Kind, Role};
use regraft_plan::{Error, Note, RelPath, Result, Span};
use ruff_python_ast::name::Name;
use ruff_python_stdlib::identifiers::is_mangled_private;

use super::{CensusEntry, stand_ins::stand_ins};
use crate::{
    semantic::{
        entities::{Class, Function, Target, Variable},
        program::Program,
    },
    syntax::{BinderForm, Import, Module, ScopeId},
};

/// If more classes have a member of the name, only the target's own is searched for stand-ins.
const MOST_NAMESAKES: usize = 12;

/// The way in which code can reach a family that it does not have in scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FamilyShape {
    /// As an attribute of a module.
    Global,
    Member,
    /// By a keyword argument.
    Parameter,
    Local,
}

pub(crate) struct Family<'a> {
    pub name: Name,
    pub shape: FamilyShape,
    pub variables: BTreeSet<Variable<'a>>,
    /// The classes that define it as a member.
    pub classes: Vec<Class<'a>>,
    /// Where all its sites are, if nothing can reach it from further away.
    pub confinement: Option<Span>,
    outside: Vec<Note>,
    warnings: Vec<String>,
}

/// The scope of a local, or of a parameter that no keyword can name.
pub(super) fn confinement<'a>(program: &Program<'a>, seeds: &[Variable<'a>]) -> Option<Span> {
    let [seed] = seeds else { return None };
    let is_imported = seed.binders().any(|binder| binder.kind == Kind::Import);
    let has_stub = !twins(program, seed).is_empty();
    let is_confined = shape(seed) == FamilyShape::Local && !is_imported && !has_stub;
    is_confined.then(|| seed.module.span(seed.module.outline.scope(seed.scope).range)).flatten()
}

pub(super) fn shape(variable: &Variable) -> FamilyShape {
    let is_parameter = variable.binders().any(|binder| binder.form == BinderForm::Parameter);
    let takes_keyword = |function: Function| {
        function.keyword(&variable.name).is_some() && function.receiver().is_none_or(|it| it.name().id != variable.name)
    };
    match variable.scope {
        ScopeId::MODULE => FamilyShape::Global,
        _ if variable.is_member() => FamilyShape::Member,
        _ if is_parameter && Function::taking(variable).is_none_or(takes_keyword) => FamilyShape::Parameter,
        _ => FamilyShape::Local,
    }
}

impl<'a> Family<'a> {
    pub(super) fn grow(
        program: &Program<'a>,
        seeds: Vec<Variable<'a>>,
        entries: &[CensusEntry<'a>],
        confinement: Option<Span>,
    ) -> Result<Self> {
        let first = seeds.first().ok_or_else(|| Error::bug("a census needs a symbol"))?;
        let mut family = Self {
            name: first.name.clone(),
            shape: shape(first),
            variables: seeds.iter().cloned().collect(),
            classes: Vec::new(),
            confinement,
            outside: Vec::new(),
            warnings: Vec::new(),
        };
        let ties = Ties::find(program, &seeds, entries);
        let mut queue = seeds;
        while let Some(variable) = queue.pop() {
            program.snapshot.monitor().check()?;
            family.classes.extend(Class::owning(&variable));
            family.note_foreign_imports(program, &variable);
            let kin = [ties.of(&variable), twins(program, &variable), relatives(program, &variable)].concat();
            let shared = ties.shared.iter().filter(|group| group.contains(&variable)).flatten();
            for (other, is_kin) in kin.iter().map(|it| (it, true)).chain(shared.map(|it| (it, false))) {
                if !other.module.is_own() {
                    family.note_outside(program, &variable, format!("shares its name with {}", other.describe()));
                } else if family.variables.insert(other.clone()) {
                    queue.push(other.clone());
                    if !is_kin && other.is_member() {
                        family.warnings.push(format!("{} changes too, as the same code uses both", other.describe()));
                    }
                }
            }
        }
        // A fixture is reached through its requests, whichever of them was named.
        if family.variables.iter().any(|it| program.is_request(it)) && family.shape == FamilyShape::Global {
            family.shape = FamilyShape::Parameter;
        }
        Ok(family)
    }

    pub fn contains(&self, variable: &Variable<'a>) -> bool {
        self.variables.contains(variable)
    }

    /// Whether a value that is declared as `class` can be of one of the family's classes.
    pub fn has_ancestor(&self, program: &Program<'a>, class: Class<'a>) -> bool {
        let mut heirs = self.classes.iter().flat_map(|own| program.lineage(*own));
        heirs.any(|heir| program.ancestry(heir).classes.contains(&class))
    }

    /// The functions that have it as a parameter.
    pub fn takers(&self) -> impl Iterator<Item = Function<'a>> {
        self.variables.iter().filter_map(Function::taking)
    }

    pub fn binding(&self) -> Binding {
        let definitions = self.variables.iter().flat_map(|variable| {
            let binders = variable.binders().filter(|binder| binder.kind != Kind::Import);
            binders.filter_map(|binder| variable.module.span(binder.range))
        });
        let mut family: Vec<Span> = definitions.collect();
        family.sort();
        Binding { family, outside: self.outside.clone(), warnings: self.warnings.clone(), ..Binding::default() }
    }

    fn note_outside(&mut self, program: &Program, variable: &Variable, text: String) {
        let note = variable.span().map(|span| Note { site: program.snapshot.disk_place(&span), text });
        self.outside.extend(note.filter(|note| !self.outside.contains(note)));
    }

    /// An import of a module, or from one that cannot be read, binds the name to something that will not change.
    fn note_foreign_imports(&mut self, program: &Program<'a>, variable: &Variable<'a>) {
        for import in variable.binders().filter(|it| it.kind == Kind::Import).filter_map(|it| it.import()) {
            let text = match program.imported(variable.module, import) {
                Some(Target::Variable(_)) => continue,
                None if lazy_package(program, variable.module, import).is_some() => continue,
                Some(Target::Module(_)) => "is also the name of a module that is imported here".into(),
                None => format!("is also imported from `{}`, whose source is not here", import.module),
            };
            self.note_outside(program, variable, text);
        }
    }
}

/// What ties variables of the name together, read from the sites that spell it.
#[derive(Default)]
struct Ties<'a> {
    pairs: HashMap<Variable<'a>, Vec<Variable<'a>>>,
    /// Variables that one site certainly reaches, as through a union, or that stand in for each other.
    shared: Vec<Vec<Variable<'a>>>,
}

impl<'a> Ties<'a> {
    fn find(program: &Program<'a>, seeds: &[Variable<'a>], entries: &[CensusEntry<'a>]) -> Self {
        let mut ties = Self::default();
        let mut defined = BTreeSet::new();
        for CensusEntry { reference, module, range, .. } in entries {
            let reach = &reference.reach;
            if reach.is_certain() && reach.variables.len() > 1 && reach.variables.iter().all(|it| it.module.is_own()) {
                ties.shared.push(reach.variables.clone());
            }
            // A doctest imports the globals of its module in lines that are no sites.
            defined.extend(reach.variables.iter().filter(|it| it.module == *module && module.path.is_none()).cloned());
            if matches!(reference.role, Role::Definition | Role::Import) {
                defined.extend(module.outline.binder_at(*range).map(|binder| Variable::of(module, binder)));
            }
        }
        for variable in &defined {
            let found = [sources(program, variable), protocols(program, variable, &defined)].concat();
            for other in found.into_iter().chain(loaded_lazily(program, variable, &defined)) {
                ties.pairs.entry(variable.clone()).or_default().push(other.clone());
                ties.pairs.entry(other).or_default().push(variable.clone());
            }
        }
        if seeds.iter().any(Variable::is_member) {
            let members: Vec<Variable> = defined.into_iter().filter(Variable::is_member).collect();
            for declared in if members.len() > MOST_NAMESAKES { seeds } else { &members } {
                let others = stand_ins(program, declared, &members).into_iter();
                ties.shared.extend(others.map(|other| vec![declared.clone(), other]));
            }
        }
        ties
    }

    fn of(&self, variable: &Variable<'a>) -> Vec<Variable<'a>> {
        self.pairs.get(variable).cloned().unwrap_or_default()
    }
}

/// What `variable` imports, requests or overrides under its own name.
fn sources<'a>(program: &Program<'a>, variable: &Variable<'a>) -> Vec<Variable<'a>> {
    let (module, name) = (variable.module, &variable.name);
    let imports = variable.binders().filter(|binder| binder.kind == Kind::Import);
    let mut found: Vec<Variable> =
        imports.filter_map(|it| program.imported(module, it.import()?)?.into_variable()).collect();
    if variable.scope == ScopeId::MODULE {
        let is_own = |starred: &Variable<'a>| {
            let mut origins = program.origins(Target::Variable(starred.clone())).into_iter();
            origins.all(|origin| origin.into_variable().is_some_and(|it| it.module.is_own()))
        };
        found.extend(program.starred(module, name).filter(is_own));
    }
    found.extend(program.requested_fixture(variable));
    for fixture in Function::bound_to(variable).filter(|it| program.is_fixture(it)) {
        found.extend(program.fixtures(module, fixture.node.name.range, name));
    }
    // The search for subclasses does not look in doctests.
    if let Some(class) = Class::owning(variable).filter(|_| module.path.is_none()) {
        found.extend(
            program.ancestry(class).classes.iter().filter_map(|it| it.own_member(name)).filter(|it| it.module.is_own()),
        );
    }
    found
}

/// What `variable` imports from a package whose `__getattr__` supplies it, if one module of that package defines it.
fn loaded_lazily<'a>(
    program: &Program<'a>,
    variable: &Variable<'a>,
    defined: &BTreeSet<Variable<'a>>,
) -> Option<Variable<'a>> {
    let import = variable.binders().filter(|binder| binder.kind == Kind::Import).find_map(|binder| binder.import())?;
    let folder = lazy_package(program, variable.module, import)?;
    let is_inside = |it: &&Variable| it.module.path.as_ref().is_some_and(|path| path.starts_with(&folder));
    let is_definition =
        |it: &&Variable| it.scope == ScopeId::MODULE && it.binders().any(|binder| binder.kind != Kind::Import);
    match defined.iter().filter(is_inside).filter(is_definition).collect::<Vec<_>>()[..] {
        [only] => Some(only.clone()),
        _ => None,
    }
}

fn lazy_package<'a>(program: &Program<'a>, from: &'a Module, import: &Import) -> Option<RelPath> {
    let package = *program.import(from, import.level, &import.module)?.modules.first()?;
    let is_lazy = package.outline.binds(ScopeId::MODULE, "__getattr__") && program.imported(from, import).is_none();
    package.path.as_ref().filter(|_| is_lazy).map(RelPath::parent)
}

/// The same member of each protocol that the class of `member` fits without deriving from it.
fn protocols<'a>(program: &Program<'a>, member: &Variable<'a>, defined: &BTreeSet<Variable<'a>>) -> Vec<Variable<'a>> {
    let in_protocol = |it: &&Variable<'a>| Class::owning(it).is_some_and(|class| class.is_protocol());
    let Some(class) = Class::owning(member).filter(|class| !class.is_protocol()) else { return Vec::new() };
    let is_libraries = || {
        program.ancestry(class).classes.iter().any(|it| !it.module.is_own() && it.own_member(&member.name).is_some())
    };
    let fits = |wanted: &&Variable<'a>| {
        let Some(protocol) = Class::owning(wanted) else { return false };
        let parts = program.ancestry(protocol);
        let names = || parts.classes.iter().filter(|it| it.module.is_own()).flat_map(Class::member_names);
        let has_all = |heir: &Class<'a>| {
            names().all(|name| name.starts_with("__") || program.class_member(*heir, name).is_some())
        };
        is_compatible(wanted, member) && !is_libraries() && program.lineage(class).iter().any(has_all)
    };
    defined.iter().filter(in_protocol).filter(fits).cloned().collect()
}

/// Whether a method can be called in the ways that a protocol's method can, by the count of its parameters.
fn is_compatible(wanted: &Variable, given: &Variable) -> bool {
    let is_method = |it: &Variable| it.binders().any(|binder| binder.kind == Kind::Method);
    let (Some(wanted), Some(given)) =
        (Function::bound_to(wanted).find(|_| is_method(wanted)), Function::bound_to(given).last())
    else {
        return is_method(wanted) == is_method(given);
    };
    let count = |function: &Function| {
        function.node.parameters.iter_non_variadic_params().count() - usize::from(function.receiver().is_some())
    };
    let optional = given.node.parameters.iter_non_variadic_params().filter(|it| it.default.is_some()).count();
    let is_variadic =
        |function: &Function| function.node.parameters.vararg.is_some() || function.node.parameters.kwarg.is_some();
    is_variadic(&wanted)
        || is_variadic(&given)
        || (count(&given).saturating_sub(optional)..=count(&given)).contains(&count(&wanted))
}

/// The same definition in the module's stub, or in the stub's module.
fn twins<'a>(program: &Program<'a>, variable: &Variable<'a>) -> Vec<Variable<'a>> {
    let Some(path) = &variable.module.path else { return Vec::new() };
    let extension = if path.extension() == "pyi" { "py" } else { "pyi" };
    let beside =
        path.parent().join(&format!("{}.{extension}", path.stem())).ok().filter(|it| program.snapshot.lists(it));
    let Some(module) = beside.and_then(|path| program.module(&path).ok()) else { return Vec::new() };
    let place = variable.module.outline.names_of(variable.scope);
    let binders = module
        .outline
        .binders
        .iter()
        .filter(|it| it.name == variable.name && module.outline.names_of(it.scope) == place);
    let mut found: Vec<Variable> = binders.map(|binder| Variable::of(module, binder)).collect();
    if variable.scope == ScopeId::MODULE {
        found.extend(program.global(module, &variable.name));
    }
    found
}

/// Overrides, up and down: of a member, or of the function that takes a parameter.
fn relatives<'a>(program: &Program<'a>, variable: &Variable<'a>) -> Vec<Variable<'a>> {
    match shape(variable) {
        FamilyShape::Member => overrides(program, variable),
        FamilyShape::Parameter if !program.is_request(variable) => {
            let Some((function, own)) = Function::taking(variable).and_then(|it| Some((it, it.variable()?))) else {
                return Vec::new();
            };
            let is_called_by_name = !function.name().ends_with("__") || function.name() == "__call__";
            let related = if own.is_member() && is_called_by_name { overrides(program, &own) } else { Vec::new() };
            let spelling =
                program.spelling_any(&[&own.name]).into_iter().filter(|_| own.is_member() && is_called_by_name);
            let members: BTreeSet<Variable> =
                spelling.flat_map(Class::all_in).filter_map(|it| it.own_member(&own.name)).collect();
            let fitting =
                members.iter().filter(|it| protocols(program, it, &[own.clone()].into()).contains(&own)).cloned();
            let all = [related, protocols(program, &own, &members), fitting.collect(), vec![own.clone()]].concat();
            all.iter().flat_map(Function::bound_to).filter_map(|function| function.keyword(&variable.name)).collect()
        }
        _ => Vec::new(),
    }
}

/// Every definition that shares an object with `member`, through a base, a subclass or a subclass's other bases.
fn overrides<'a>(program: &Program<'a>, member: &Variable<'a>) -> Vec<Variable<'a>> {
    let Some(class) = Class::owning(member).filter(|_| !is_mangled_private(&member.name)) else { return Vec::new() };
    let mut found = Vec::new();
    for heir in program.lineage(class) {
        found.extend(program.ancestry(heir).classes.iter().filter_map(|base| base.own_member(&member.name)));
        let on_class = program.metaclass(heir).and_then(|meta| program.class_member(meta, &member.name));
        found.extend(
            on_class.filter(|it| it.module.is_own() && it.binders().any(|binder| binder.form == BinderForm::Attribute)),
        );
    }
    found.sort();
    found.dedup();
    found
}
