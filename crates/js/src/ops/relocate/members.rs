//! Repointing what reads a moved item from the old module as a value: members, patterns and spies.

use std::ops::Range;

use oxc_ast::{
    AstKind,
    ast::{CallExpression, TSImportType},
};
use oxc_semantic::NodeId;
use oxc_span::GetSpan;
use regraft_model::relocate::Transfer;
use regraft_plan::{Draft, Result};

use super::users::{Departure, JsUsers};
use crate::{
    edit::{
        habits::Habits,
        header::{Header, ImportAddition},
        specifier::stem,
    },
    semantic::{
        modules::{
            Route,
            links::{LinkEntry, Taken},
            reflection::looks_up,
        },
        project::Reached,
    },
    syntax::{
        Parsed,
        tree::{argument, member_of, range, string_of},
    },
};

pub(super) struct Members<'p, 'a> {
    pub users: &'p JsUsers<'p>,
    pub parsed: &'p Parsed<'a>,
    pub header: &'p mut Header,
    /// Expressions for the old module that are replaced.
    pub rewritten: Vec<Range<usize>>,
}

impl<'a> Members<'_, 'a> {
    pub fn repoint(mut self, draft: &mut Draft) -> Result<()> {
        let parsed = self.parsed;
        let imports: Vec<Range<usize>> =
            self.header.links.iter().filter(|it| it.is_import()).map(|it| it.range.clone()).collect();
        for node in parsed.nodes().iter() {
            let is_linking = || imports.iter().any(|link| link.contains(&(node.kind().span().start as usize)));
            match node.kind() {
                AstKind::TSImportType(import) => self.import_type(import, draft),
                AstKind::ObjectPattern(pattern) if !is_linking() => self.pattern(node.id(), pattern, draft)?,
                AstKind::TSQualifiedName(it) => self.member(it.left.node_id(), &it.right.name, it.right.span, draft)?,
                AstKind::JSXMemberExpression(it) => {
                    self.member(it.object.node_id(), &it.property.name, it.property.span, draft)?
                }
                AstKind::CallExpression(call) => {
                    self.mock(call, draft);
                    self.barrel(node.id(), call, draft);
                    let is_spy = looks_up(parsed, call);
                    if let (true, Some(module), Some((name, token))) =
                        (is_spy, argument(call, 0), argument(call, 1).and_then(string_of))
                    {
                        self.member(parsed.node_of(module), name, token, draft)?;
                    }
                }
                kind => {
                    if let Some((module, name, token)) = member_of(kind).filter(|_| !is_linking()) {
                        self.member(parsed.node_of(module), name, token, draft)?;
                    }
                }
            }
        }
        self.remove_spent_imports();
        self.escapes(draft)
    }

    /// Where the old module is handed on whole, nothing shows which of its exports are read.
    fn escapes(&self, draft: &mut Draft) -> Result<()> {
        let users = self.users;
        for (route, span) in users.project.module_of(self.parsed).escapes.iter().filter(|_| !users.transfer.keep_export)
        {
            if !self.is_old_module(Some(route.clone()))? {
                continue;
            }
            let source = &users.transfer.source;
            let reason = format!("what gets {source} may read an export that leaves it; --keep-export serves it");
            if users.departure("default").is_some() && !self.header.habits.is_commonjs {
                draft.ask(span, "the old module as a value", reason);
            } else {
                draft.warn(format!("at {}, {reason}", draft.snapshot().disk_place(span)));
            }
        }
        Ok(())
    }

    pub fn is_old_module(&self, route: Option<Route>) -> Result<bool> {
        let Some(route) = route.filter(|route| route.specifier.is_some()) else { return Ok(false) };
        let reach = self.users.project.follow(self.parsed.path, &route)?;
        Ok(reach == Reached::Module(self.users.transfer.source.clone()))
    }

    fn member(&mut self, module: NodeId, name: &str, token: oxc_span::Span, draft: &mut Draft) -> Result<()> {
        let (parsed, users) = (self.parsed, self.users);
        let Some(departure) = users.departure(name) else { return Ok(()) };
        let span = parsed.span(token);
        if !self.is_old_module(parsed.route_at(module))? || draft.choice(&span) == Some(false) {
            return Ok(());
        }
        draft.claim(&span);
        let holder = range(parsed.kind(module).span());
        let is_dotted = self.header.text.get(holder.end..span.start) == Some(".");
        if *parsed.path == users.transfer.destination && is_dotted && !self.binds(&departure.local) {
            draft.rewrite(parsed.path, holder.start..span.end, &departure.local);
        } else {
            let lazy = self.lazy_load(module);
            let (range, text) = lazy.map_or_else(|| self.new_module(holder.clone(), departure), Ok)?;
            draft.rewrite(parsed.path, range, text);
            if departure.local != name {
                draft.rewrite(parsed.path, span.range(), &departure.local);
            }
        }
        self.rewritten.push(holder);
        Ok(())
    }

    /// The edit of the late import that gives the variable at `module` its value, if only moved names are read of it.
    fn lazy_load(&self, module: NodeId) -> Option<(Range<usize>, String)> {
        let (parsed, users) = (self.parsed, self.users);
        let symbol = parsed.symbol_of(parsed.kind(module).as_identifier_reference()?)?;
        let departs = |node: NodeId| {
            member_of(parsed.user(node).kind()).is_some_and(|(_, name, _)| users.departure(name).is_some())
        };
        let is_spent = parsed.scoping().get_resolved_references(symbol).all(|it| departs(it.node_id()));
        self.reload(parsed.scoping().symbol_declaration(symbol)).filter(|_| is_spent)
    }

    /// The edit that makes a variable, or the parameter of a `then`, get the destination where it got the source.
    pub fn reload(&self, declaration: NodeId) -> Option<(Range<usize>, String)> {
        let parsed = self.parsed;
        let loader = match parsed.kind(declaration) {
            AstKind::VariableDeclarator(it) if it.id.is_binding_identifier() => it.span,
            AstKind::FormalParameter(_) => {
                parsed.nodes().ancestor_kinds(declaration).find_map(|it| it.as_call_expression())?.callee.span()
            }
            _ => return None,
        };

        let is_late =
            |specifier: &Range<usize>| self.header.links.iter().all(|link| !link.range.contains(&specifier.start));
        self.redirect(&range(loader)).filter(|(specifier, _)| is_late(specifier))
    }

    /// The edit that makes a specifier within `code` name the destination where it names the source.
    fn redirect(&self, code: &Range<usize>) -> Option<(Range<usize>, String)> {
        let (users, path, table) = (self.users, self.parsed.path, self.users.project.module_of(self.parsed));
        let import =
            table.imports.iter().find(|it| code.contains(&it.span.start) && users.is_source(path, &it.specifier))?;
        Some((import.span.range(), users.respell(path, &import.specifier)))
    }

    /// The edit that makes the expression at `holder` the destination: its specifier, or else all of it.
    pub fn new_module(&mut self, holder: Range<usize>, departure: &Departure) -> Result<(Range<usize>, String)> {
        let (users, path) = (self.users, self.parsed.path);
        if let Some(edit) = self.redirect(&holder) {
            return Ok(edit);
        }

        let is_destination = |specifier: &str| users.project.names(path, specifier, &users.transfer.destination);
        let present = self.header.imported().find(|(_, link, entry)| {
            entry.taken == Taken::Whole
                && (!entry.is_type || departure.is_type)
                && link.specifier().is_some_and(is_destination)
        });
        if let Some((_, _, entry)) = present.filter(|(_, _, entry)| self.bindings(&entry.given) == 1) {
            return Ok((holder, entry.given.clone()));
        }
        let root = self.header.text[holder.clone()].split('.').next().unwrap_or_default();
        let old = self.header.imported().find(|(_, _, entry)| entry.given == root);
        let written = old.and_then(|(_, link, _)| link.specifier());
        let Transfer { source, destination, .. } = users.transfer;
        let specifier = match written.filter(|it| it.starts_with('.') || users.is_source(path, it)) {
            Some(specifier) => users.respell(path, specifier),
            None => users.project.specifier(path, destination, &users.project.habit(source)?),
        };
        let name = self.free_name();
        let entry = LinkEntry::whole(&name, old.is_some_and(|(_, _, entry)| entry.is_type));
        let verb = old.map_or(self.header.import_verb(), |(_, link, _)| link.verb);
        self.header.add(ImportAddition {
            beside: old.map(|(index, ..)| index),
            ..ImportAddition::new(verb, Some(specifier), entry)
        });
        Ok((holder, name))
    }

    /// The destination's file name in camel case, made to differ from every name of this file.
    fn free_name(&self) -> String {
        let destination = &self.users.transfer.destination;
        let folder = destination.parent();
        let stem = Some(stem(destination)).filter(|stem| *stem != "index").unwrap_or(folder.file_name());
        let mut words = stem.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let capital = |word: &str| {
            word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>()
        };
        let mut name = words.next().unwrap_or("moved").to_string() + &words.map(capital).collect::<String>();
        if name.starts_with(char::is_numeric) {
            name.insert(0, '_');
        }
        let is_global =
            |name: &str| self.parsed.scoping().root_unresolved_references().keys().any(|it| it.as_str() == name);
        while self.binds(&name) || is_global(&name) || oxc_syntax::keyword::is_reserved_keyword(&name) {
            name.push_str("Module");
        }
        name
    }

    fn bindings(&self, name: &str) -> usize {
        self.parsed.scoping().symbol_names().filter(|own| *own == name).count()
    }

    fn binds(&self, name: &str) -> bool {
        self.bindings(name) > 0
    }

    /// A CommonJS file that passes on all of the old module must now name what has left it.
    fn barrel(&self, node: NodeId, call: &CallExpression<'a>, draft: &mut Draft) {
        let (parsed, users, path) = (self.parsed, self.users, self.parsed.path);
        let is_stale = |specifier: &str| {
            users.is_source(path, specifier) && !users.transfer.keep_export && *path != users.transfer.destination
        };
        let Some((specifier, _)) = parsed.loaded_by(call).filter(|(specifier, _)| is_stale(specifier)) else { return };
        let Habits { quote, pad, .. } = self.header.habits;
        let (whole, new) = (range(call.span), users.respell(path, specifier));
        let entry = |it: &Departure| format!(", {}: require({quote}{new}{quote}).{}", it.name, it.local);
        let (entries, user) = (users.exports.iter().map(entry).collect::<String>(), parsed.user(node));
        let is_object = users.project.module(&users.transfer.source).is_ok_and(|module| !module.is_open);
        match user.kind() {
            AstKind::SpreadElement(_) if parsed.becomes_exports(parsed.parent(user.id()).id()) => {
                draft.insert(path, whole.end, entries)
            }
            AstKind::AssignmentExpression(_) if is_object && parsed.becomes_exports(node) => {
                draft.rewrite(path, whole, format!("{{{pad}...{}{entries}{pad}}}", parsed.source(call.span)));
            }
            _ => {}
        }
    }

    fn import_type(&self, import: &TSImportType, draft: &mut Draft) {
        let (users, path) = (self.users, self.parsed.path);
        let name = import.qualifier.as_ref().and_then(|it| self.parsed.source(it.span()).split('.').next());
        if name.is_some_and(|name| users.departure(name).is_some()) && users.is_source(path, &import.source.value) {
            draft.rewrite(path, range(import.source.span.shrink(1)), users.respell(path, &import.source.value));
        }
    }

    fn remove_spent_imports(&mut self) {
        let scoping = self.parsed.scoping();
        let is_spent = |entry: &LinkEntry| {
            let symbol = scoping.get_root_binding(entry.given.as_str().into());
            let uses = symbol.into_iter().flat_map(|it| scoping.get_resolved_references(it));
            let starts: Vec<usize> = uses.map(|it| self.parsed.kind(it.node_id()).span().start as usize).collect();
            !starts.is_empty() && starts.iter().all(|start| self.rewritten.iter().any(|range| range.contains(start)))
        };
        let entries = self.header.links.iter().filter(|link| link.is_import()).flat_map(|link| &link.entries);
        let spent: Vec<Range<usize>> =
            entries.filter(|(entry, _)| is_spent(entry)).map(|(_, range)| range.clone()).collect();
        spent.iter().for_each(|range| self.header.remove(range));
    }
}
