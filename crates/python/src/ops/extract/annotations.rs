//! Writing ty's types as annotations, with the imports that they need.
//!
//! What the user wrote is preferred wherever it says the same. A type that cannot be named in the file is `Any`.

use std::{collections::HashMap, sync::LazyLock};

use regex::{Captures, Regex};
use regraft_model::{
    extract::{FlowId, Leaving, NewFunction, PassedVariable, Step},
    lists,
};
use regraft_plan::{Draft, RelPath, Result, Span, pattern};
use ruff_db::diagnostic::Severity;
use ruff_python_ast::{AnyNodeRef, Expr, PythonVersion};
use ruff_python_parser::parse_expression;
use ruff_python_stdlib::builtins::is_python_builtin;
use ruff_text_size::Ranged;
use ty_python_core::scope::ScopeKind;
use ty_python_semantic::{
    Db, HasType,
    types::{Type, TypeDetail},
};

use super::{homes::SelectionOrigin, text_range};
use crate::{
    edit::{ImportSpot, Imports},
    semantic::{
        address::address,
        entities::{Class, Function},
        program::Program,
        reads::has_lazy_annotations,
    },
    syntax::{Binder, Import, ImportEntry, ImportSource, Module, ScopeId, entries, span_of, types_block},
};

static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\p{L}_][\w.]*"));
static LITERAL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"Literal\[(?:b?"(?:[^"\\]|\\.)*"|[^\]"])*\]|LiteralString"#));
/// What ty adds to a name: the scope of a type variable, and the star of an exact `float`.
static MARK: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b@\w+|\b\*"));
const TYPING_MODULES: &str = "typing typing_extensions collections.abc";
const ABSTRACT: &str = "AsyncGenerator AsyncIterable AsyncIterator Awaitable Callable Collection Container Coroutine \
    Generator Hashable ItemsView Iterable Iterator KeysView Mapping MutableMapping MutableSequence MutableSet \
    Reversible Sequence Sized ValuesView";

pub(super) fn is_annotated(function: Function) -> bool {
    function.node.returns.is_some() || function.node.parameters.iter().any(|it| it.annotation().is_some())
}

pub(super) struct Annotator<'r, 'p, 'a> {
    origin: &'r SelectionOrigin<'p, 'a>,
    imports: Imports<'p, 'a>,
    /// Where the annotations will be evaluated.
    at: usize,
    /// The names that must not be evaluated.
    lazy: Vec<String>,
}

impl<'r, 'p, 'a> Annotator<'r, 'p, 'a> {
    pub fn new(origin: &'r SelectionOrigin<'p, 'a>, at: usize) -> Result<Self> {
        Ok(Self { origin, imports: Imports::of(origin.program, &origin.selection.flow.path)?, at, lazy: Vec::new() })
    }

    pub fn write_imports(self, draft: &mut Draft) {
        self.imports.write(draft);
    }

    pub fn of_input(&mut self, function: &NewFunction, input: &PassedVariable) -> String {
        let declared = self.declared(function, input);
        // What it assigns must fit as well as what it is given.
        let nodes = input.first_read.into_iter().chain(writes(function, input));
        let earlier =
            (0..function.selection.first).rfind(|it| function.flow().nodes[*it].step == Step::Write(input.variable));
        let nodes: Vec<FlowId> = nodes.chain(earlier.filter(|_| input.first_read.is_none())).collect();
        match declared {
            Some(declared) if input.first_read.is_none() => self.copied(declared),
            declared => self.preferring(declared, &nodes),
        }
    }

    /// The next read has the type that the code after the selection relies on.
    pub fn of_output(&mut self, function: &NewFunction, output: &PassedVariable) -> String {
        let flow = function.flow();
        let mut later = function.selection.nodes().end..flow.nodes[function.selection.function()].end;
        let next = later.find(|node| flow.nodes[*node].step.variable() == Some(output.variable));
        let is_read = |node: &FlowId| {
            self.origin.expression(*node).and_then(Expr::as_name_expr).is_some_and(|it| it.ctx.is_load())
        };
        let incoming = function.inputs.iter().filter(|it| it.variable == output.variable).collect::<Vec<_>>();
        let declared = self.declared(function, output);
        match (next.filter(is_read).filter(|_| function.leaving != Leaving::Flag || incoming.is_empty()), &incoming[..])
        {
            (Some(read), _) => self.preferring(declared, &[read]),
            (None, [input, ..]) => self.of_input(function, input),
            (None, []) => self.preferring(declared, &writes(function, output).collect::<Vec<_>>()),
        }
    }

    pub fn of_returns(&mut self, function: &NewFunction) -> String {
        let own = self.origin.functions().next().filter(|it| !it.results().is_generator);
        let is_guard = |it: &&Expr| {
            ["TypeGuard", "TypeIs"].iter().any(|name| self.origin.module.text()[it.range()].contains(name))
        };
        match own.and_then(|it| it.node.returns.as_deref()).filter(|it| !is_guard(it)) {
            Some(returns) => self.copied(returns),
            None if function.exit_values().any(|it| it.is_none()) || function.falls_through => self.typing("Any"),
            None => self.of_expressions(function.exit_values().flatten()),
        }
    }

    /// What a call of the function gives, where its `return` statements give `returned`.
    pub fn of_generator(&mut self, function: &NewFunction, returned: String, is_async: bool) -> String {
        let flow = function.flow();
        let yields: Vec<FlowId> =
            function.selection.running().filter(|it| flow.nodes[*it].step == Step::Yield).collect();
        if yields.is_empty() {
            return returned;
        }
        let value = |node: &FlowId| {
            flow.value_of(*node).filter(|_| self.origin.expression(*node).is_some_and(Expr::is_yield_expr))
        };
        let items = match yields.iter().map(value).collect::<Option<Vec<_>>>() {
            Some(values) => self.of_expressions(values),
            None => self.typing("Any"),
        };
        let is_statement = |node: &FlowId| flow.nodes[flow.nodes[*node].parent].range == flow.nodes[*node].range;
        match is_async {
            true => format!("{}[{items}]", self.typing("AsyncIterator")),
            false if returned == "None" && yields.iter().all(is_statement) => {
                format!("{}[{items}]", self.typing("Iterator"))
            }
            false => format!("{}[{items}, {}, {returned}]", self.typing("Generator"), self.typing("Any")),
        }
    }

    pub fn of_expressions(&mut self, nodes: impl IntoIterator<Item = FlowId>) -> String {
        self.preferring(None, &Vec::from_iter(nodes))
    }

    /// The union of the types of `nodes`, which is `declared` if one of them has that very type.
    fn preferring(&mut self, declared: Option<&'a Expr>, nodes: &[FlowId]) -> String {
        let model = self.origin.program.model(self.origin.module);
        let type_of = |node: &FlowId| self.origin.expression(*node).and_then(|it| it.inferred_type(&model));
        let types: Vec<Type> = nodes.iter().map(|node| type_of(node).unwrap_or(Type::unknown())).collect();
        match declared.filter(|it| it.inferred_type(&model).is_some_and(|it| types.contains(&it))) {
            Some(declared) => self.copied(declared),
            None => self.union(types),
        }
    }

    fn declared(&self, function: &NewFunction, passed: &PassedVariable) -> Option<&'a Expr> {
        match self.origin.module.ancestors(text_range(&function.flow().variables[passed.variable].token))[..] {
            [_, AnyNodeRef::Parameter(it), AnyNodeRef::ParameterWithDefault(_), ..] => it.annotation(),
            [_, AnyNodeRef::StmtAnnAssign(it), ..] => {
                Some(&*it.annotation).filter(|it| !self.origin.module.text()[it.range()].contains("Final"))
            }
            _ => None,
        }
    }

    fn copied(&mut self, annotation: &Expr) -> String {
        let text = annotation
            .as_string_literal_expr()
            .map_or(&self.origin.module.text()[annotation.range()], |it| it.value.to_str());
        let text = text
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .replace("[ ", "[")
            .replace(", ]", "]")
            .replace(" ]", "]");
        if annotation.is_string_literal_expr() {
            self.lazy.extend(NAME.find_iter(&text).map(|name| name.as_str().to_owned()));
        }
        let is_local = |name: &str| {
            let (outline, root) = (&self.origin.module.outline, name.split('.').next().unwrap_or_default());
            let scope = outline.visible(annotation.start(), root).map(|scope| outline.scope(scope));
            scope.is_some_and(|scope| scope.parent.is_some() && scope.kind != ScopeKind::TypeParams)
        };
        let is_unusable = text.contains('#') || NAME.find_iter(&text).any(|name| is_local(name.as_str()));
        if is_unusable { self.typing("Any") } else { text }
    }

    fn union(&mut self, types: Vec<Type<'a>>) -> String {
        let db = self.origin.program.db;
        let members = |it: Type<'a>| it.as_union().map_or(vec![it], |union| union.elements(db).to_vec());
        let mut members: Vec<Type> = types.into_iter().flat_map(members).collect();
        members.sort_by_key(|it| it.is_none(db));
        if members.is_empty() || members.iter().any(|it| matches!(it, Type::Dynamic(_) | Type::Divergent(_))) {
            return self.typing("Any");
        }
        let mut texts: Vec<String> = Vec::new();
        for member in members {
            let text = self.spelled(member).unwrap_or_else(|| self.typing("Any"));
            texts.extend((!texts.contains(&text)).then_some(text));
        }
        texts.join(" | ")
    }

    fn spelled(&mut self, of: Type<'a>) -> Option<String> {
        let SelectionOrigin { program, module, .. } = *self.origin;
        let environment = program.model(module).program_environment();
        let shown = of.display(program.db, &environment).to_string_parts();
        let label = match of {
            Type::Intersection(all) => {
                let [only] = all.iter_positive(program.db).collect::<Vec<_>>()[..] else { return None };
                return self.spelled(only);
            }
            Type::FunctionLiteral(_) | Type::BoundMethod(_) | Type::KnownBoundMethod(_) | Type::Callable(_) => {
                return Some(format!("{}[..., {}]", self.typing("Callable"), self.typing("Any")));
            }
            Type::ClassLiteral(_) | Type::GenericAlias(_) => format!("type[{}]", shown.label.split('\'').nth(1)?),
            Type::Dynamic(_) => return None,
            _ => MARK.replace_all(&LITERAL.replace_all(&shown.label, |it: &Captures| widened(&it[0])), "").into_owned(),
        };
        if label.contains(['<', '&', '~', '@']) || parse_expression(&label).is_err() {
            return None;
        }
        let part = |(range, detail)| {
            if let &TypeDetail::Type(part) = detail { Some((&shown.label[range], part)) } else { None }
        };
        let parts: HashMap<&str, Type> = shown.targets.iter().copied().zip(&shown.details).filter_map(part).collect();
        let mut is_named = true;
        let text = NAME.replace_all(&label, |name: &Captures| {
            let definition = parts.get(&name[0]).and_then(|it| it.definition(program.db, &environment));
            let home = definition.and_then(|it| it.focus_range(program.db)).map(|it| program.module_of(it.file()));
            let reached = self.reach(&name[0], home);
            is_named &= reached.is_some();
            reached.unwrap_or_default()
        });
        is_named.then(|| text.into_owned())
    }

    /// How the file can spell the type `name`, which `home` defines.
    fn reach(&mut self, name: &str, home: Option<&'a Module>) -> Option<String> {
        let SelectionOrigin { program, module, selection, range, .. } = *self.origin;
        let standard = home.and_then(|it| it.location.strip_prefix("vendored://stdlib/")?.strip_suffix(".pyi"));
        let standard = standard.map(|path| path.trim_end_matches("/__init__").replace('/', ".").replace("_io", "io"));
        let scope = module.outline.visible(range.start(), name).map(|scope| module.outline.scope(scope));
        match name {
            "None" => Some(name.into()),
            "Any" | "Unknown" | "Divergent" | "Never" => Some(self.typing("Any")),
            "Self" => Class::around(module, range).and_then(|class| self.reach(class.name(), Some(module))),
            _ if standard.as_deref() == Some("typing") && lists(ABSTRACT, name) => Some(self.typing(name)),
            // The file's own class may have the name of another module's.
            _ if scope.is_some()
                && home.is_some_and(|it| it != module)
                && module.outline.binders_of(ScopeId::MODULE, name).any(|it| it.import().is_none()) =>
            {
                None
            }
            _ if let Some(scope) = scope => {
                (scope.parent.is_none() || scope.kind == ScopeKind::TypeParams).then(|| name.into())
            }
            _ if is_python_builtin(name, u8::MAX, false) => Some(name.into()),
            _ if name.starts_with('_') || name.contains('.') => None,
            _ if standard.as_deref() == Some("typing") => Some(self.typing(name)),
            _ if let Some(standard) = standard => {
                let is_public = !standard.starts_with('_') && !standard.contains("._") && standard != "builtins";
                let spelled = is_public.then(|| self.imported(&standard, name))?;
                // Many classes take arguments only in their stubs.
                self.lazy.push(format!("{spelled}["));
                Some(spelled)
            }
            _ => {
                let home = home.filter(|it| it.outline.binds(ScopeId::MODULE, name))?.path.as_ref()?;
                let source = program
                    .spell(&selection.flow.path, &address(home), &program.style_of(&selection.flow.path))
                    .ok()?;
                self.imports.add(ImportEntry::member(source, name), ImportSpot::Types);
                self.lazy.push(name.into());
                Some(name.into())
            }
        }
    }

    fn version(&self) -> PythonVersion {
        self.origin.program.layout().package_of(&self.origin.selection.flow.path).language_version()
    }

    /// How the file spells a name of `typing`.
    pub fn typing(&mut self, name: &str) -> String {
        let is_abstract = lists(ABSTRACT, name) && self.version() >= PythonVersion::PY39;
        let has_typing_alone = self.module_name("collections.abc").is_none() && self.module_name("typing").is_some();
        self.imported(if is_abstract && !has_typing_alone { "collections.abc" } else { "typing" }, name)
    }

    fn imported(&mut self, from: &str, name: &str) -> String {
        let mut binders = self.origin.module.outline.binders_of(ScopeId::MODULE, name).peekable();
        let is_bound = binders.peek().is_some();
        let is_alike = |it: &Import| it.level == 0 && (it.module == from || lists(TYPING_MODULES, &it.module));
        if is_bound && binders.all(|binder| binder.import().is_some_and(is_alike)) {
            return name.into();
        }
        if let Some(module) = self.module_name(from) {
            return format!("{module}.{name}");
        }
        let (entry, spelled) = match is_bound {
            true => (ImportEntry::module(from), format!("{from}.{name}")),
            false => (ImportEntry::member(ImportSource::new(0, from), name), name.into()),
        };
        self.imports.add(entry, ImportSpot::Top);
        spelled
    }

    /// The name by which the top of the file has a whole module.
    fn module_name(&self, dotted: &str) -> Option<String> {
        let mut top = self.origin.module.body().iter().flat_map(entries).map(|(entry, _)| entry);
        let entry = top.find(|entry| entry.member.is_none() && entry.source.module == dotted)?;
        Some(if entry.is_plain_module() { dotted.into() } else { entry.bound().into() })
    }

    /// `annotation` as it is written: in quotes if evaluating it could fail.
    pub fn finished(&self, annotation: &str) -> String {
        let module = self.origin.module;
        let is_late = |binder: &Binder| {
            let is_guarded =
                module.body().iter().any(|it| types_block(it).is_some() && it.range().contains_range(binder.range));
            is_guarded || usize::from(binder.extent.end()) >= self.at
        };
        let is_missing = |name: regex::Match| {
            let root = name.as_str().split('.').next().unwrap_or_default();
            let indexed = annotation.get(name.start()..=name.end()).unwrap_or_default();
            self.lazy.iter().any(|it| it == name.as_str() || it == indexed)
                || module.outline.binders_of(ScopeId::MODULE, root).any(is_late)
        };
        let is_too_new = annotation.contains('|')
            && (self.version() < PythonVersion::PY310 || annotation.contains(['"', '\'']))
            || annotation.contains('[')
                && annotation.starts_with(char::is_lowercase)
                && self.version() < PythonVersion::PY39;
        if has_lazy_annotations(module) || !is_too_new && !NAME.find_iter(annotation).any(is_missing) {
            return annotation.into();
        }
        let strings = &self.origin.selection.flow.strings;
        let singles = strings.iter().filter(|it| module.text()[it.start..].starts_with('\'')).count();
        let (quote, other) = if singles * 2 > strings.len() { ("'", "\"") } else { ("\"", "'") };
        format!("{quote}{}{quote}", annotation.replace(quote, other))
    }
}

fn writes<'f>(function: &'f NewFunction, passed: &'f PassedVariable) -> impl Iterator<Item = FlowId> + 'f {
    function.selection.running().filter(|node| function.flow().nodes[*node].step == Step::Write(passed.variable))
}

/// The class of the values in `Literal[..]`.
fn widened(literal: &str) -> String {
    let values = literal.strip_prefix("Literal[").unwrap_or("\"");
    match values.chars().next() {
        Some('"') => "str".into(),
        Some('-' | '0'..='9') => "int".into(),
        _ if values.starts_with("b\"") => "bytes".into(),
        _ => values.split_once('.').map_or("bool", |(class, _)| class).into(),
    }
}

pub(super) struct TypeFault {
    pub rule: String,
    pub place: Span,
    pub message: String,
}

/// The faults of the file at `path`, if it has an annotated function. In any other, ty's guesses bind nobody.
pub(super) fn faults_if_typed(program: &Program, path: &RelPath) -> Result<Option<Vec<TypeFault>>> {
    let module = program.module(path)?;
    let mut functions = module.outline.binders.iter().filter_map(|binder| Function::at(module, binder.range));
    functions.any(is_annotated).then(|| faults(program, path)).transpose()
}

pub(super) fn faults(program: &Program, path: &RelPath) -> Result<Vec<TypeFault>> {
    let diagnostics = program.db.check_file(program.module(path)?.file);
    let errors = diagnostics.iter().filter(|it| it.severity() >= Severity::Warning);
    let faults = errors.filter_map(|it| {
        let place = span_of(path, it.primary_span()?.range()?);
        Some(TypeFault { rule: it.id().to_string(), place, message: it.headline_message().to_string() })
    });
    Ok(faults.collect())
}
