//! What one file imports and exports, in both module systems.

use oxc_ast::{
    AstKind,
    ast::{
        CallExpression, Declaration, ExportDefaultDeclarationKind, Expression, ImportDeclaration,
        ImportDeclarationSpecifier, ModuleExportName, ObjectExpression, ObjectPropertyKind, Statement,
        TSNamespaceDeclarationBody,
    },
};
use oxc_semantic::{AstNode, NodeId, SymbolId};
use oxc_span::GetSpan;
use regraft_model::Lookup;
use regraft_plan::Span;

use super::{
    loads::GlobLoad,
    route::Route,
    unfollowed::{lookup_by, unfollowed},
};
use crate::syntax::{
    Parsed,
    component::{Dialect, is_component},
    tree::{argument, bare, dotted, key_of, member_of, string_of},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ImportKind {
    /// An `import` declaration.
    Static,
    /// `export .. from`.
    Reexport,
    /// `require(..)` and its kin, and `import a = require(..)`.
    Require,
    /// `import(..)` as a value.
    Dynamic,
    /// `import(..)` as a type, and `declare module`.
    Type,
    /// `vi.mock(..)`, `require.resolve(..)` and others that name a module without loading it.
    Named,
}

/// One specifier in a file.
#[derive(Clone, Debug)]
pub(crate) struct JsImport {
    pub kind: ImportKind,
    pub specifier: String,
    /// The specifier, between its quotes.
    pub span: Span,
    /// The exports that it takes by name, each with the token that asks for it.
    pub names: Vec<(String, Span)>,
}

#[derive(Clone, Debug)]
pub(crate) struct Export {
    /// `default` for the default export and for a value that is assigned to `module.exports`.
    pub name: String,
    /// The token that gives the name, or the exported expression if there is none.
    pub span: Span,
    /// The file's own binding that is exported: its name, and the token of its first declaration.
    pub local: Option<(String, Span)>,
    /// Where the value comes from, if that is a module.
    pub route: Option<Route>,
    /// Whether the name is written out apart from the value's, as in `export { a as b }`.
    pub aliased: bool,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ModuleTable {
    pub imports: Vec<JsImport>,
    pub exports: Vec<Export>,
    /// The modules whose exports are all passed on.
    pub stars: Vec<Route>,
    /// The expressions with a route whose value goes where no route follows it.
    pub escapes: Vec<(Route, Span)>,
    /// Where a name is taken by text from a value with a route.
    pub lookups: Vec<(Route, Lookup, Span)>,
    pub globs: Vec<GlobLoad>,
    /// The name tokens of the top-level variables that are assigned again.
    pub reassigned: Vec<Span>,
    /// Those of the top-level enums.
    pub enums: Vec<Span>,
    /// Offsets and messages of syntax errors, so that the gates parse a file once.
    pub errors: Vec<(usize, String)>,
    /// It loads a module whose specifier is computed.
    pub loads_by_value: bool,
    /// It assigns to `exports`, or has `export =`.
    pub is_commonjs: bool,
    /// It may export more than the table shows.
    pub is_open: bool,
    /// It has no import or export, so what it declares at the top is global.
    pub is_script: bool,
}

impl ModuleTable {
    pub fn read(parsed: &Parsed) -> Self {
        let mut reader = TableReader { parsed, module: Self::default(), loads: Vec::new() };
        parsed.program.body.iter().for_each(|statement| reader.statement(statement));
        parsed.nodes().iter().for_each(|node| reader.node(node));
        let mut module = Self { errors: parsed.errors.clone(), ..reader.module };
        for (route, node) in unfollowed(parsed, &reader.loads) {
            module.lookups.extend(lookup_by(parsed, node).map(|(lookup, at)| (route.clone(), lookup, at)));
            module.escapes.push((route, parsed.span(parsed.kind(node).span())));
        }
        let scoping = parsed.scoping();
        for symbol in scoping.iter_bindings_in(scoping.root_scope_id()) {
            module.reassigned.extend(scoping.symbol_is_mutated(symbol).then(|| parsed.symbol_span(symbol)));
            module.enums.extend(scoping.symbol_flags(symbol).is_enum().then(|| parsed.symbol_span(symbol)));
        }
        let has_syntax = parsed.program.body.iter().any(Statement::is_module_declaration);
        let requires = module.imports.iter().any(|import| import.kind == ImportKind::Require);
        let by_extension = !matches!(parsed.path.extension(), "js" | "jsx" | "ts" | "tsx");
        module.is_script = !(has_syntax || requires || by_extension || module.is_commonjs);
        module.is_open |= module.is_script || parsed.abandoned || Dialect::of(parsed.path).is_some();
        if is_component(parsed.path) && module.exports.iter().all(|export| export.name != "default") {
            let span = Span::new(parsed.path, 0..0);
            module.exports.push(Export { name: "default".into(), span, local: None, route: None, aliased: false });
        }
        module
    }
}

struct TableReader<'p, 'a> {
    parsed: &'p Parsed<'a>,
    module: ModuleTable,
    /// The calls that return a module.
    loads: Vec<NodeId>,
}

impl<'a> TableReader<'_, 'a> {
    fn import(&mut self, kind: ImportKind, (specifier, span): (&str, oxc_span::Span), names: Vec<(String, Span)>) {
        self.module.imports.push(JsImport { kind, specifier: specifier.into(), span: self.parsed.span(span), names });
    }

    fn export(&mut self, name: &str, span: oxc_span::Span, symbol: Option<SymbolId>) -> &mut Export {
        let parsed = self.parsed;
        let local = symbol.map(|symbol| (parsed.scoping().symbol_name(symbol).into(), parsed.symbol_span(symbol)));
        let route = symbol.and_then(|symbol| parsed.symbol_route(symbol)).filter(|route| route.specifier.is_some());
        self.module.exports.push_mut(Export {
            name: name.into(),
            span: parsed.span(span),
            local,
            route,
            aliased: false,
        })
    }

    fn export_value(&mut self, name: &str, span: oxc_span::Span, value: &Expression<'a>) {
        let symbol = match bare(value) {
            Expression::Identifier(name) => self.parsed.symbol_of(name),
            Expression::FunctionExpression(function) => function.id.as_ref().and_then(|id| id.symbol_id.get()),
            Expression::ClassExpression(class) => class.id.as_ref().and_then(|id| id.symbol_id.get()),
            Expression::AssignmentExpression(inner) => return self.export_value(name, span, &inner.right),
            _ => None,
        };
        let route = self.parsed.route(value).filter(|route| route.specifier.is_some());
        self.export(name, span, symbol).route = route;
    }

    fn named(&self, name: &ModuleExportName) -> (String, Span) {
        (name.name().to_string(), self.parsed.span(token(name)))
    }

    fn statement(&mut self, statement: &Statement<'a>) {
        match statement {
            Statement::ImportDeclaration(import) => self.import_declaration(import),
            Statement::ExportDeclaration(export) => self.declaration(&export.declaration),
            Statement::ExportNamedDeclaration(export) => {
                for item in &export.specifiers {
                    let ModuleExportName::IdentifierReference(local) = &item.local else { continue };
                    let symbol = self.parsed.symbol_of(local);
                    self.export(&item.exported.name(), token(&item.exported), symbol).aliased =
                        local.span != item.exported.span();
                }
            }
            Statement::ExportFromDeclaration(export) => {
                let source = (export.source.value.as_str(), export.source.span.shrink(1));
                let names = export.specifiers.iter().map(|item| self.named(&item.local)).collect();
                self.import(ImportKind::Reexport, source, names);
                for item in &export.specifiers {
                    let entry = self.export(&item.exported.name(), token(&item.exported), None);
                    entry.route = Some(Route::module(source.0).then(&item.local.name()));
                    entry.aliased = item.local.span() != item.exported.span();
                }
            }
            Statement::ExportAllDeclaration(export) => {
                let route = Route::module(&export.source.value);
                self.import(ImportKind::Reexport, (&export.source.value, export.source.span.shrink(1)), Vec::new());
                match &export.exported {
                    Some(name) => self.export(&name.name(), token(name), None).route = Some(route),
                    None => self.module.stars.push(route),
                }
            }
            Statement::ExportDefaultDeclaration(export) => self.default_export(&export.declaration),
            Statement::TSExportAssignment(export) => self.export_assignment(&export.expression),
            // A declaration file exports what it declares even without the keyword.
            _ if self.parsed.program.source_type.is_typescript_definition() => self.module.is_open = true,
            _ => {}
        }
    }

    fn import_declaration(&mut self, import: &ImportDeclaration<'a>) {
        let names = import.specifiers.iter().flatten().filter_map(|item| match item {
            ImportDeclarationSpecifier::ImportSpecifier(item) => Some(self.named(&item.imported)),
            ImportDeclarationSpecifier::ImportDefaultSpecifier(item) => {
                Some(("default".into(), self.parsed.span(item.span)))
            }
            ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
        });
        self.import(ImportKind::Static, (&import.source.value, import.source.span.shrink(1)), names.collect());
    }

    fn declaration(&mut self, declaration: &Declaration<'a>) {
        let names = match declaration {
            Declaration::VariableDeclaration(variables) => {
                variables.declarations.iter().flat_map(|variable| variable.id.get_binding_identifiers()).collect()
            }
            other => Vec::from_iter(other.id()),
        };
        for name in names {
            self.export(&name.name, name.span, name.symbol_id.get());
        }
    }

    fn default_export(&mut self, value: &ExportDefaultDeclarationKind<'a>) {
        if let Some(expression) = value.as_expression() {
            return self.export_value("default", expression.span(), expression);
        }
        let id = match value {
            ExportDefaultDeclarationKind::FunctionDeclaration(function) => function.id.as_ref(),
            ExportDefaultDeclarationKind::ClassDeclaration(class) => class.id.as_ref(),
            ExportDefaultDeclarationKind::TSInterfaceDeclaration(interface) => Some(&interface.id),
            _ => None,
        };
        self.export("default", value.span(), id.and_then(|id| id.symbol_id.get()));
    }

    fn export_assignment(&mut self, value: &Expression<'a>) {
        self.whole(value);
        let namespace = self.parsed.exported_namespace();
        for node in namespace.into_iter().flat_map(|symbol| self.parsed.scoping().symbol_declarations(symbol)) {
            let AstKind::TSNamespaceDeclaration(namespace) = self.parsed.kind(node) else { continue };
            let TSNamespaceDeclarationBody::TSModuleBlock(block) = &namespace.body else { continue };
            for statement in &block.body {
                match statement.as_declaration() {
                    Some(declaration) if namespace.declare => self.declaration(declaration),
                    _ => self.statement(statement),
                }
            }
        }
    }

    fn node(&mut self, node: &AstNode<'a>) {
        self.module.globs.extend(GlobLoad::read(self.parsed, node.kind()));
        match node.kind() {
            AstKind::ComputedMemberExpression(it)
                if !it.expression.is_literal() && self.parsed.assigned_to(node.id()).is_none() =>
            {
                let lookup = |route| {
                    (route, self.parsed.lookup_at(self.parsed.node_of(&it.expression)), self.parsed.span(it.span))
                };
                self.module.lookups.extend(self.parsed.route(&it.object).map(lookup));
            }
            AstKind::CallExpression(call) => self.call(node.id(), call),
            AstKind::ImportExpression(import) => {
                if let Some(source) = string_of(&import.source) {
                    self.loads.push(node.id());
                    self.import(ImportKind::Dynamic, source, self.taken_from(node.id()));
                } else {
                    self.module.loads_by_value = true;
                }
            }
            AstKind::TSImportType(import) => {
                self.import(ImportKind::Type, (&import.source.value, import.source.span.shrink(1)), Vec::new());
            }
            AstKind::TSExternalModuleDeclaration(module) => {
                self.import(ImportKind::Type, (&module.id.value, module.id.span.shrink(1)), Vec::new());
            }
            AstKind::TSExternalModuleReference(module) => {
                let source = (module.expression.value.as_str(), module.expression.span.shrink(1));
                self.import(ImportKind::Require, source, Vec::new());
            }
            AstKind::ObjectExpression(object) if self.parsed.becomes_exports(node.id()) => self.object(object),
            AstKind::AssignmentExpression(assignment) => {
                let Some(target) = assignment.left.as_member_expression() else { return };
                if target.is_specific_member_access("module", "exports") {
                    self.whole(&assignment.right);
                } else if self.is_own_exports(target.object()) {
                    self.module.is_commonjs = true;
                    match member_of(self.parsed.kind(target.node_id())) {
                        Some((_, name, span)) => self.export_value(name, span, &assignment.right),
                        None => self.module.is_open = true,
                    }
                }
            }
            _ => {}
        }
    }

    fn is_own_exports(&self, expression: &Expression<'a>) -> bool {
        self.parsed.route(expression).is_some_and(|route| route.is_own_exports())
    }

    fn call(&mut self, node: NodeId, call: &CallExpression<'a>) {
        let callee = dotted(&call.callee);
        let resolved = || string_of(argument(call, 0)?).filter(|_| callee == ["require", "resolve"]);
        if let Some(source) = self.parsed.loaded_by(call) {
            self.loads.push(node);
            self.import(ImportKind::Require, source, self.taken_from(node));
        } else if callee == ["require"] {
            self.module.loads_by_value = true;
        } else if let Some(source) = self.parsed.mocked_by(call).or_else(resolved) {
            if !matches!(argument(call, 0), Some(Expression::ImportExpression(_))) {
                self.import(ImportKind::Named, source, Vec::new());
            }
        } else if call.arguments.iter().filter_map(|item| item.as_expression()).any(|item| self.is_own_exports(item)) {
            self.module.is_commonjs = true;
            match (&callee[..], argument(call, 1).and_then(string_of)) {
                (["Object", "defineProperty"], Some((name, span))) => _ = self.export(name, span, None),
                _ => self.module.is_open = true,
            }
        }
    }

    /// The names in `const { a } = require(..)` and `require(..).a`.
    fn taken_from(&self, call: NodeId) -> Vec<(String, Span)> {
        let mut user = self.parsed.user(call);
        match user.kind() {
            AstKind::AwaitExpression(_) => user = self.parsed.user(user.id()),
            _ if self.parsed.kind(call).as_import_expression().is_some() => return Vec::new(),
            _ => {}
        }
        let names = match user.kind() {
            AstKind::VariableDeclarator(variable) => match self.parsed.kind(variable.id.node_id()) {
                AstKind::ObjectPattern(object) => {
                    object.properties.iter().filter_map(|item| key_of(&item.key)).collect()
                }
                _ => Vec::new(),
            },
            _ if self.parsed.assigned_to(user.id()).is_some() => Vec::new(),
            kind => member_of(kind).map(|(_, name, span)| (name, span)).into_iter().collect(),
        };
        names.into_iter().map(|(name, span)| (name.into(), self.parsed.span(span))).collect()
    }

    /// `module.exports = value`.
    fn whole(&mut self, value: &Expression<'a>) {
        self.module.is_commonjs = true;
        match self.parsed.route(value) {
            Some(route) if route.specifier.is_some() && route.names.is_empty() => self.module.stars.push(route),
            _ if matches!(bare(value), Expression::ObjectExpression(_)) => {}
            _ => {
                self.module.is_open = true;
                self.export_value("default", value.span(), value);
            }
        }
    }

    fn object(&mut self, object: &ObjectExpression<'a>) {
        for property in &object.properties {
            match property {
                ObjectPropertyKind::ObjectProperty(property) => match key_of(&property.key) {
                    Some((name, span)) => self.export_value(name, span, &property.value),
                    None => self.module.is_open = true,
                },
                ObjectPropertyKind::SpreadProperty(spread) => match self.parsed.route(&spread.argument) {
                    Some(route) => self.module.stars.push(route),
                    None => self.module.is_open = true,
                },
            }
        }
    }
}

/// The name without any quotes.
fn token(name: &ModuleExportName) -> oxc_span::Span {
    if matches!(name, ModuleExportName::StringLiteral(_)) { name.span().shrink(1) } else { name.span() }
}
