//! Reading the sites of one file as tokens: what each names by the rules of scopes and modules.

use oxc_ast::{AstKind, ast::Expression};
use oxc_semantic::{AstNode, NodeId, SymbolId};
use oxc_span::GetSpan;
use regraft_model::{Role, lists};
use regraft_plan::{RelPath, Result, Span};

use super::token::{JsToken, Key, KeyLink, Otherwise};
use crate::{
    knowledge::web::GLOBAL_OBJECTS,
    semantic::{
        modules::{Export, ModuleTable, ResolvedTarget, Route},
        project::{JsProject, Reached},
    },
    syntax::{
        Parsed, is_source,
        tree::{argument, string_of},
    },
};

pub(super) struct JsTokenReader<'p, 'a> {
    pub project: &'p JsProject,
    pub parsed: &'p Parsed<'a>,
    pub module: &'p ModuleTable,
    pub name: &'p str,
    /// The module's exports of that name.
    pub exports: Vec<&'p Export>,
    pub links: Vec<KeyLink>,
}

/// The tokens of `spans`, which are sorted and all spell `name`, and how their keys are linked.
pub(super) fn read(
    project: &JsProject,
    parsed: &Parsed,
    name: &str,
    spans: &[Span],
) -> Result<(Vec<JsToken>, Vec<KeyLink>)> {
    let module = project.module_of(parsed);
    let exports = module.exports.iter().filter(|export| export.name == name).collect();
    let mut reader = JsTokenReader { project, parsed, module: &module, name, exports, links: Vec::new() };
    let mut tokens: Vec<JsToken> = spans.iter().map(JsToken::prose).collect();
    for node in parsed.nodes().iter() {
        let Some(text) = leaf_text(node.kind()) else { continue };
        // A string that holds a template is read again as its code.
        if node.id().index() < parsed.script_nodes
            && parsed.component.is_some_and(|it| !it.in_script(text.start as usize))
        {
            continue;
        }
        let text = if parsed.store_read_at(node.id()) == Some(name) { text.shrink_left(1) } else { text };
        let first = spans.partition_point(|span| span.start < text.start as usize);
        for token in tokens[first..].iter_mut().take_while(|token| token.span.end <= text.end as usize) {
            let whole = text.size() as usize == token.span.range().len();
            reader.leaf(token, node, whole)?;
        }
    }
    for token in &mut tokens {
        reader.export_entry(token)?;
        if token.role == Role::Prose {
            reader.comment(token)?;
        }
    }
    reader.component(&mut tokens)?;
    for token in tokens.iter_mut().filter(|_| parsed.abandoned) {
        (token.role, token.otherwise) = (Role::Use, Otherwise::Opaque("in a file that does not parse"));
    }
    Ok((tokens, reader.links))
}

/// The text of a name or a string, without `#` or quotes.
fn leaf_text(kind: AstKind) -> Option<oxc_span::Span> {
    match kind {
        AstKind::IdentifierReference(_)
        | AstKind::BindingIdentifier(_)
        | AstKind::IdentifierName(_)
        | AstKind::LabelIdentifier(_)
        | AstKind::JSXIdentifier(_)
        | AstKind::TemplateElement(_)
        | AstKind::RegExpLiteral(_) => Some(kind.span()),
        AstKind::TSIndexSignatureName(key) => Some(oxc_span::Span::sized(key.span.start, key.name.len() as u32)),
        AstKind::PrivateIdentifier(name) => Some(name.span.shrink_left(1)),
        AstKind::StringLiteral(string) => Some(string.span.shrink(1)),
        _ => None,
    }
}

impl<'a> JsTokenReader<'_, 'a> {
    /// `whole` says that the site is all of the node's text. A shorthand property comes twice, as key and as value.
    fn leaf(&mut self, token: &mut JsToken, node: &AstNode<'a>, whole: bool) -> Result<()> {
        if token.role == Role::Prose {
            (token.role, token.otherwise) = (Role::Use, Otherwise::Other);
        }
        match node.kind() {
            AstKind::StringLiteral(_) | AstKind::TemplateElement(_) | AstKind::RegExpLiteral(_) => {
                self.string(token, node, whole)
            }
            _ if !whole => Ok(()),
            AstKind::BindingIdentifier(binding) => self.binding(token, binding),
            AstKind::IdentifierReference(reference) => {
                let store = self
                    .parsed
                    .store_read_at(node.id())
                    .and_then(|name| self.parsed.scoping().get_root_binding(name.into()));
                self.reference(token, node.id(), store.or(self.parsed.symbol_of(reference)))
            }
            AstKind::PrivateIdentifier(_) => {
                self.private(token, node.id());
                Ok(())
            }
            AstKind::IdentifierName(_) | AstKind::JSXIdentifier(_) => self.property(token, node.id()),
            _ => {
                self.label(token, node.id());
                Ok(())
            }
        }
    }

    pub fn symbol_key(&self, symbol: SymbolId) -> Key {
        Key::Binding(self.parsed.symbol_span(symbol))
    }

    pub fn same(&mut self, a: &Key, b: Key) {
        self.links.push(KeyLink::Same(a.clone(), b));
    }

    /// The key of this name among the exports of `module`, if it is one.
    pub fn export_key(&mut self, module: &RelPath) -> Result<Option<Key>> {
        let found = self.project.lookup(module, self.name)?.found;
        let mut keys = found.into_iter().map(|export| Key::Export(export.span.path));
        let Some(first) = keys.next() else { return self.typedef_in(module) };
        keys.for_each(|other| self.same(&first, other));
        Ok(Some(first))
    }

    /// Labels `token` as a name taken from the value at `route`, or as a member of `node` if no table has it.
    pub fn take_from(&mut self, token: &mut JsToken, route: Option<&Route>, node: NodeId) -> Result<()> {
        let reach = route.map(|route| self.project.follow(self.parsed.path, route)).transpose()?;
        token.label = match &reach {
            Some(Reached::Module(module)) => self.export_key(module)?,
            Some(Reached::Missing) => Some(Key::Stray),
            Some(Reached::Library(route)) => self.class_key(route),
            _ => None,
        };
        if token.label.is_none() {
            (token.label, token.member) = (Some(token.member_key()), Some(node));
        }
        Ok(())
    }

    /// The key of this name among the classes of a CSS module, if `route` leads to one.
    pub fn class_key(&self, route: &Route) -> Option<Key> {
        self.project.css_module(self.parsed.path, route).map(|sheet| Key::class_in(&sheet))
    }

    fn reference(&mut self, token: &mut JsToken, node: NodeId, symbol: Option<SymbolId>) -> Result<()> {
        let scoping = self.parsed.scoping();
        let is_outer = symbol.is_none_or(|symbol| scoping.symbol_scope_id(symbol) == scoping.root_scope_id());
        let variable = symbol.map_or(Key::Global, |symbol| self.symbol_key(symbol));
        token.value = self.instance_shorthand(node, is_outer).or(Some(variable));
        let parent = self.parsed.parent(node);
        match parent.kind() {
            AstKind::ExportSpecifier(_) => token.role = Role::Import,
            AstKind::AssignmentTargetPropertyIdentifier(property) if property.binding.node_id() == node => {
                return self.take_from(
                    token,
                    self.parsed.route_at(self.parsed.parent(parent.id()).id()).as_ref(),
                    parent.id(),
                );
            }
            _ => {}
        }
        if self.parsed.nodes().ancestor_kinds(node).any(|up| up.as_with_statement().is_some()) {
            token.otherwise = Otherwise::Unread { cause: "in a `with` statement", as_member: true };
        }
        if symbol.is_none() {
            match self.enclosing_block(node) {
                // The blocks of one namespace see each other's exports, which only TypeScript knows.
                Some(AstKind::TSNamespaceDeclaration(_)) => {
                    (token.value, token.member) = (Some(token.member_key()), Some(node));
                }
                Some(AstKind::TSExternalModuleDeclaration(block)) => {
                    token.value = self.augmented(&block.id.value)?.or(Some(Key::Global));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A name that is no variable: it is an export's, a member's or a key's. `node` may be a quoted one.
    pub fn property(&mut self, token: &mut JsToken, node: NodeId) -> Result<()> {
        let parsed = self.parsed;
        let parent = parsed.parent(node);
        let (id, above) = (parent.id(), parsed.parent(parent.id()).id());
        match parent.kind() {
            AstKind::ImportSpecifier(import) => self.imported(token, import),
            AstKind::ExportSpecifier(export) => self.reexported(token, export),
            AstKind::StaticMemberExpression(member) => self.access(token, &member.object, id),
            AstKind::ComputedMemberExpression(member) => self.access(token, &member.object, id),
            AstKind::TSQualifiedName(name) => self.take_from(token, parsed.route_at(name.left.node_id()).as_ref(), id),
            AstKind::JSXMemberExpression(name) => {
                self.take_from(token, parsed.route_at(name.object.node_id()).as_ref(), id)
            }
            AstKind::TSImportType(_) | AstKind::TSImportTypeQualifiedName(_) => self.in_import_type(token, node),
            AstKind::BindingProperty(_) | AstKind::AssignmentTargetPropertyProperty(_) => {
                token.on_unknown_module = self.is_unknown_module(above);
                self.changed_input(token, above);
                self.take_from(token, parsed.route_at(above).as_ref(), id)
            }
            AstKind::ObjectProperty(_) if self.holds_classes(above) => {
                token.label = Some(token.member_key());
                Ok(())
            }
            AstKind::ObjectProperty(_) => {
                let mocked = self.mocked_module(above);
                token.rule = mocked.is_some().then_some("a key of a module's mock");
                self.take_from(token, mocked.as_ref(), id)?;
                self.given_as_prop(token, above);
                Ok(())
            }
            AstKind::MethodDefinition(_)
            | AstKind::PropertyDefinition(_)
            | AstKind::AccessorProperty(_)
            | AstKind::TSPropertySignature(_)
            | AstKind::TSMethodSignature(_)
            | AstKind::TSEnumMember(_) => {
                token.role = Role::Definition;
                // Inside an enum its members are variables too.
                self.same(&token.member_key(), Key::Binding(token.span.clone()));
                self.take_from(token, None, id)
            }
            AstKind::JSXAttribute(_) => {
                self.take_from(token, None, id)?;
                parsed
                    .kind(above)
                    .as_jsx_opening_element()
                    .into_iter()
                    .for_each(|tag| self.set_on(token, tag.name.node_id()));
                Ok(())
            }
            AstKind::TSNamedTupleMember(_) => {
                self.label(token, node);
                Ok(())
            }
            AstKind::TSTypePredicate(_) => {
                token.value = self.visible(parent).map(|symbol| self.symbol_key(symbol));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// The symbol that the name would mean at `node`.
    pub fn visible(&self, node: &AstNode) -> Option<SymbolId> {
        self.parsed.scoping().find_binding(node.scope_id(), self.name.into())
    }

    pub fn access(&mut self, token: &mut JsToken, receiver: &Expression<'a>, node: NodeId) -> Result<()> {
        let on_global = receiver
            .get_inner_expression()
            .get_identifier_reference()
            .is_some_and(|name| lists(GLOBAL_OBJECTS, &name.name) && self.parsed.symbol_of(name).is_none());
        token.on_unknown_module = self.is_unknown_module(self.parsed.node_of(receiver));
        self.changed_input(token, self.parsed.node_of(receiver));
        self.take_from(token, self.parsed.route(receiver).as_ref(), node)?;
        if on_global {
            self.same(&token.member_key(), Key::Global);
        }
        Ok(())
    }

    fn is_unknown_module(&self, node: NodeId) -> bool {
        match self.parsed.source_of_value(node) {
            AstKind::ImportExpression(import) => string_of(&import.source).is_none(),
            AstKind::CallExpression(call) if call.callee.is_specific_id("require") => !call.is_require_call(),
            // A loader of another name, such as `importFresh`.
            AstKind::CallExpression(call) if self.parsed.route_at(call.node_id()).is_none() => {
                argument(call, 0).and_then(string_of).is_some_and(|(path, _)| {
                    path.starts_with('.')
                        && matches!(self.project.resolve(self.parsed.path, path), ResolvedTarget::File(file) if is_source(&file))
                })
            }
            _ => false,
        }
    }
}
