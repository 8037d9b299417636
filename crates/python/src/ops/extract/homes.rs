//! What ties code to the function and the class that it stands in, and where a function of it can go.

use regraft_model::{
    extract::{Destination, Flow, FlowId, FunctionHome, Selection, Step, VariableId},
    lists,
    transform::{Obstacle, Outcome},
};
use regraft_plan::{Result, lines};
use ruff_python_ast::{AnyNodeRef, Expr, Identifier, Stmt};
use ruff_python_stdlib::identifiers::is_mangled_private;
use ruff_text_size::{Ranged, TextRange};

use super::text_range;
use crate::{
    semantic::{
        entities::{Class, Function, Value},
        lookups::Searched,
        program::Program,
    },
    syntax::{Module, Nodes, ScopeId, last_name, span_of},
};

/// Functions that look at the calls under way, of which there would be one more.
const FRAME_READERS: &str = "sys._getframe inspect.currentframe inspect.stack traceback.extract_stack \
    traceback.format_stack traceback.print_stack traceback.walk_stack";

/// A selection in its module.
pub(super) struct SelectionOrigin<'p, 'a> {
    pub program: &'p Program<'a>,
    pub module: &'a Module,
    pub selection: &'p Selection<'p>,
    pub range: TextRange,
    /// Those of the whole file.
    nodes: Nodes<'a>,
}

impl<'p, 'a> SelectionOrigin<'p, 'a> {
    pub fn of(program: &'p Program<'a>, selection: &'p Selection<'p>) -> Result<Self> {
        let module = program.module(&selection.flow.path)?;
        Ok(Self { program, module, selection, range: text_range(&selection.range()), nodes: Nodes::of(module.body()) })
    }

    pub fn expressions(&self, within: TextRange) -> impl Iterator<Item = &'a Expr> {
        self.nodes.expressions.iter().copied().filter(move |it| within.contains_range(it.range()))
    }

    pub fn statements(&self, within: TextRange) -> impl Iterator<Item = &'a Stmt> {
        self.nodes.statements.iter().copied().filter(move |it| within.contains_range(it.range()))
    }

    /// The expression, or the name, that is `node` in the flow.
    pub fn expression(&self, node: FlowId) -> Option<&'a Expr> {
        let range = text_range(&self.selection.flow.nodes[node].range);
        self.expressions(range).find(|it| it.range() == range)
    }

    /// The `def` statements in whose bodies the selection is, innermost first.
    pub fn functions(&self) -> impl Iterator<Item = Function<'a>> + use<'a> {
        let (module, range) = (self.module, self.range);
        let around = module.ancestors(range).into_iter().filter_map(AnyNodeRef::stmt_function_def);
        let holding = around.filter(move |it| it.body.first().is_some_and(|first| first.start() <= range.start()));
        holding.filter_map(move |it| Function::at(module, it.name.range))
    }

    pub fn method(&self) -> Option<Function<'a>> {
        self.functions().find(|function| function.class().is_some())
    }

    fn forbid(&self, place: Option<impl Ranged>, reason: &str) -> Outcome<()> {
        place.map_or(Ok(()), |at| Err(Obstacle::at(span_of(&self.selection.flow.path, at.range()), reason)))
    }

    pub fn destinations(&self) -> Outcome<Vec<Destination>> {
        self.check_lookups()?;
        self.check_frames()?;
        self.check_statements()?;
        self.check_suspension()?;
        let (flow, text) = (self.selection.flow, self.module.text());
        let class = Class::around(self.module, self.range).filter(|it| it.node.range != self.range);
        let needs_class = |it: &&Expr| {
            let is_own =
                Class::around(self.module, it.range()).is_some_and(|inner| self.range.contains_range(inner.node.range));
            !is_own
                && match it {
                    Expr::Call(call) => call.arguments.is_empty() && last_name(&call.func) == Some("super"),
                    other => last_name(other).is_some_and(|name| name == "__class__" || is_mangled_private(name)),
                }
        };
        let tie = self.expressions(self.range).filter(|_| class.is_some()).find(needs_class);
        let mut all = Vec::from_iter(self.as_method(tie.is_some()));
        if all.is_empty() {
            self.forbid(tie, "this means something only in a method of its class that has `self` or `cls`")?;
        }
        if tie.is_none() {
            let top =
                self.module.body().iter().find(|it| it.end() > self.range.start()).map_or(self.range, Ranged::range);
            let start = lines::extent(text, top.into(), &flow.comments).start.min(self.selection.extent.start);
            let is_of_file =
                |it: &Expr| it.as_name_expr().is_some_and(|it| it.id.starts_with("__") || it.id == "globals");
            let reach = self.expressions(self.range).any(is_of_file).then_some(0..text.len());
            let at = lines::start(text, start);
            all.push(Destination { home: FunctionHome::Free, at, reach, receiver: None, awaiting: None });
        }
        Ok(all)
    }

    /// It is a method if it uses the object, unless the class is a protocol, whose implementers would then need it too.
    fn as_method(&self, is_needed: bool) -> Option<Destination> {
        let (flow, method) = (self.selection.flow, self.method()?);
        let (class, name) = (method.class()?, method.receiver()?.name());
        let receiver = flow.variables.iter().position(|it| text_range(&it.token) == name.range);
        let is_used =
            self.selection.nodes().any(|node| receiver.is_some() && flow.nodes[node].step.variable() == receiver);
        let is_hidden = self.module.outline.visible(self.range.start(), name) != Some(method.scope);
        let is_fixed = method.local(name).binders().count() == 1 && !is_hidden;
        let end = lines::extent(self.module.text(), method.node.range.into(), &flow.comments).end;
        let at = self.module.text()[..end].trim_end().len();
        let reach = Some(class.node.range.into());
        let destination = Destination { home: FunctionHome::Method, at, reach, receiver, awaiting: None };
        ((is_used || is_needed) && is_fixed && !class.is_protocol()).then_some(destination)
    }

    /// The range of the function or the file that the selection is in.
    pub fn own_function(&self) -> TextRange {
        text_range(&self.selection.flow.nodes[self.selection.function()].range)
    }

    /// A variable more or less would be noticed where they are listed.
    pub fn check_lookups(&self) -> Outcome<()> {
        let (program, module) = (self.program, self.module);
        let reads_variables = |it: &&'a Expr| {
            let found = it.is_call_expr().then(|| program.lookup_at(module, it)).flatten();
            found.is_some_and(|it| matches!(it.namespace, Searched::Locals | Searched::Scope))
        };
        let scope = module.outline.function_at(self.range.start());
        let mut own =
            self.expressions(self.own_function()).filter(|it| module.outline.function_at(it.start()) == scope);
        self.forbid(own.find(reads_variables), "this looks the function's variables up by their names")
    }

    fn check_frames(&self) -> Outcome<()> {
        let (program, module) = (self.program, self.module);
        let reads_frames = |it: &&Expr| {
            it.as_call_expr().is_some_and(|call| {
                call.arguments.find_keyword("stacklevel").is_some()
                    || program.qualified_name(module, &call.func).is_some_and(|name| lists(FRAME_READERS, &name))
            })
        };
        let reason = "this counts the calls under way, and there would be one more";
        self.forbid(self.expressions(self.range).find(reads_frames), reason)
    }

    fn check_statements(&self) -> Outcome<()> {
        let outline = &self.module.outline;
        let is_in_class = !self.selection.is_expression() && self.selection.function() != Flow::FILE && {
            let own = self.own_function();
            self.statements(own).next().is_some_and(|it| it.is_class_def_stmt() && it.range() == own)
        };
        self.forbid(is_in_class.then_some(self.range), "these statements define members of the class")?;
        let is_of_file = |it: &&Stmt| {
            it.as_import_from_stmt().is_some_and(|import| {
                import.module.as_deref() == Some("__future__") || import.names.iter().any(|name| &name.name == "*")
            })
        };
        self.forbid(self.statements(self.range).find(is_of_file), "this import can stand only at the top level")?;
        let is_needed = |name: &&Identifier| {
            let is_own = outline.function_at(name.start()) == outline.function_at(self.range.start());
            is_own && self.module.occurrences(name, self.own_function()).any(|at| !self.range.contains_range(at))
        };
        let mut declared = self.statements(self.range).flat_map(forwarded);
        self.forbid(declared.find(is_needed), "the rest of the function needs this declaration")
    }

    fn check_suspension(&self) -> Outcome<()> {
        let (selection, flow) = (self.selection, self.selection.flow);
        let (awaits, yields) = (selection.first_running(Step::Await), selection.first_running(Step::Yield));
        let handler =
            self.module.occurrences("StopIteration", self.own_function()).find(|it| !self.range.contains_range(*it));
        let reason = "a `StopIteration` from a new generator or coroutine would arrive here as a `RuntimeError`";
        self.forbid(handler.filter(|_| awaits.or(yields).is_some() && selection.handler().is_some()), reason)?;
        if yields.is_none() || !self.functions().next().is_some_and(|function| function.node.is_async) {
            return Ok(());
        }
        // With no `yield from` to pass on what is sent or thrown, only plain statements can be carried over.
        let is_plain = |node: &FlowId| {
            let statement = flow.nodes[*node].parent;
            let is_guarded = Selection::of(flow, *node, *node).handler().is_some_and(|it| it >= selection.first);
            flow.nodes[statement].range == flow.nodes[*node].range && statement >= selection.first && !is_guarded
        };
        let other =
            selection.running().filter(|node| flow.nodes[*node].step == Step::Yield).find(|node| !is_plain(node));
        let reason = "an asynchronous generator cannot pass on to another what is sent or thrown to this";
        self.forbid(other.map(|node| text_range(&flow.nodes[node].range)), reason)
    }

    pub fn kept_alive(&self) -> Vec<VariableId> {
        let (flow, program, module) = (self.selection.flow, self.program, self.module);
        // An object that only a weak reference has besides would go with its variable.
        let has_weak_reference = module.text()[self.range].to_lowercase().contains("weak");
        let is_kept = |node: FlowId, variable: VariableId| {
            let (name, statement) = (flow.name(variable), flow.nodes[node].parent);
            if flow.variables[variable].scope.is_none() {
                let is_listed =
                    module.exports().is_some_and(|all| all.names.iter().any(|it| it.value.to_str() == name));
                let stem = if flow.path.stem() == "__init__" { flow.path.parent() } else { flow.path.clone() };
                let takes = |other: &&Module| {
                    *other != module
                        && (other.text().contains(stem.stem()) || !other.outline.star_imports.is_empty())
                        && other.outline.binders_of(ScopeId::MODULE, name).all(|it| it.import().is_some())
                };
                return is_listed || name.starts_with("__") || program.spelling_any(&[name]).iter().any(takes);
            }
            let value = flow.value_of(statement).filter(|_| flow.nodes[statement].step == Step::Assign);
            let Some(value) = value.and_then(|it| self.expression(it)).filter(|it| it.is_call_expr()) else {
                return false;
            };
            let is_outermost = flow.nodes[statement].parent < self.selection.first;
            let ends_loudly = |value: &Value<'a>| {
                let has = |class, method| program.class_member(class, method).is_some();
                matches!(*value, Value::Instance(class) if has(class, "__del__") || is_outermost && has(class, "__exit__"))
            };
            self.range.end() < self.own_function().end()
                && (has_weak_reference && is_outermost || program.values(module, value).items.iter().any(ends_loudly))
        };
        let kept = |node: FlowId| match flow.nodes[node].step {
            Step::Write(variable) => is_kept(node, variable).then_some(variable),
            _ => None,
        };
        self.selection.running().filter_map(kept).collect()
    }
}

/// The names of a `global` or `nonlocal` statement.
pub(super) fn forwarded(statement: &Stmt) -> &[Identifier] {
    match statement {
        Stmt::Global(it) => &it.names,
        Stmt::Nonlocal(it) => &it.names,
        _ => &[],
    }
}
