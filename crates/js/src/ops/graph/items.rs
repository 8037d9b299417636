//! The definitions that are nodes: what a file declares at its top level, and the members of those classes.

use std::collections::HashMap;

use oxc_ast::ast::{
    AssignmentTarget, BindingIdentifier, Class, ClassElement, Declaration, ExportDefaultDeclarationKind, Expression,
    Statement, TSAccessibility, VariableDeclarator,
};
use oxc_semantic::NodeId;
use oxc_span::GetSpan;
use regraft_model::{
    Definition, Kind,
    graph::{GraphItem, Standing},
    lists,
};
use regraft_plan::Span;

use crate::{
    knowledge::web::HOOKS,
    semantic::{modules::ModuleTable, project::JsProject},
    syntax::{
        Parsed,
        component::is_component,
        definitions::definitions,
        is_declaration_file,
        tree::{bare, dotted, key_of},
    },
};

pub(super) fn items(project: &JsProject, parsed: &Parsed, module: &ModuleTable, in_library: bool) -> Vec<GraphItem> {
    // A component's template and compiler use its declarations in ways that no script shows.
    if is_component(parsed.path) {
        return Vec::new();
    }
    let definitions = definitions(parsed).into_iter().map(|found| (found.span.start, found)).collect();
    let mut collector = JsItemCollector { project, parsed, module, in_library, definitions, items: Vec::new() };
    parsed.program.body.iter().for_each(|statement| collector.statement(statement));
    if has_plain_commonjs_exports(module) {
        module.exports.iter().for_each(|export| collector.commonjs_export(&export.span));
    }
    parsed.program.body.iter().for_each(|statement| collector.assigned_method(statement));
    if is_declaration_file(parsed.path) {
        collector.items.iter_mut().for_each(|item| item.standing = Standing::Entry);
    }
    collector.items
}

/// Whether each name stands for one value, so that a route through it leads to all that it can mean.
pub(super) fn has_plain_commonjs_exports(module: &ModuleTable) -> bool {
    let mut names: Vec<&str> = module.exports.iter().map(|export| export.name.as_str()).collect();
    names.sort_unstable();
    module.is_commonjs && module.stars.len() <= 1 && names.windows(2).all(|pair| pair[0] != pair[1])
}

struct JsItemCollector<'p, 'a> {
    project: &'p JsProject,
    parsed: &'p Parsed<'a>,
    module: &'p ModuleTable,
    in_library: bool,
    /// By where their name starts.
    definitions: HashMap<usize, Definition>,
    items: Vec<GraphItem>,
}

fn unless_inert(is_inert: bool) -> Standing {
    if is_inert { Standing::Ordinary } else { Standing::Entry }
}

impl<'a> JsItemCollector<'_, 'a> {
    /// Whether the code at `node` can go without the program doing anything less.
    fn is_inert(&self, node: NodeId) -> bool {
        !self.project.effects(self.parsed, node).acts()
    }

    fn statement(&mut self, statement: &Statement<'a>) {
        match statement {
            Statement::ExportDeclaration(export) => self.declaration(&export.declaration),
            Statement::ExportDefaultDeclaration(export) => match &export.declaration {
                ExportDefaultDeclarationKind::FunctionDeclaration(function) => {
                    function.id.iter().for_each(|name| self.add(name, Standing::Ordinary, None));
                }
                ExportDefaultDeclarationKind::ClassDeclaration(class) => {
                    let standing = unless_inert(self.is_inert(class.node_id()));
                    class.id.iter().for_each(|name| self.add(name, standing, Some(class)));
                }
                _ => {}
            },
            other => other.as_declaration().into_iter().for_each(|declaration| self.declaration(declaration)),
        }
    }

    fn declaration(&mut self, declaration: &Declaration<'a>) {
        let standing = unless_inert(!declaration.declare() && self.is_inert(declaration.node_id()));
        match (declaration, declaration.id()) {
            (Declaration::VariableDeclaration(all), _) => {
                all.declarations.iter().for_each(|variable| self.variable(variable, all.declare));
            }
            (Declaration::ClassDeclaration(class), Some(name)) => self.add(name, standing, Some(class)),
            // In a script it merges with the global interface of its name.
            (Declaration::TSInterfaceDeclaration(_), Some(name)) if self.module.is_script => {
                self.add(name, Standing::Entry, None)
            }
            // A type that is named so is an assertion for the compiler.
            (Declaration::TSTypeAliasDeclaration(_), Some(name))
                if name.name.starts_with('_') && self.is_assertion(declaration) =>
            {
                self.add(name, Standing::Entry, None);
            }
            (Declaration::TSImportEqualsDeclaration(_), _) | (_, None) => {}
            (_, Some(name)) => self.add(name, standing, None),
        }
    }

    fn is_assertion(&self, declaration: &Declaration) -> bool {
        let text = self.parsed.source(declaration.span()).to_lowercase();
        ["assert", "expect", "check", "test"].iter().any(|word| text.contains(word))
    }

    fn variable(&mut self, variable: &VariableDeclarator<'a>, is_ambient: bool) {
        let is_inert = !is_ambient && variable.id.is_binding_identifier() && self.is_inert(variable.node_id());
        let class = match variable.init.as_ref().map(bare) {
            Some(Expression::ClassExpression(class)) => Some(&**class),
            _ => None,
        };
        for name in variable.id.get_binding_identifiers() {
            // Routes lead past a variable that only holds an import, so nothing would ever reach it.
            if name.symbol_id.get().and_then(|symbol| self.parsed.symbol_route(symbol)).is_none() {
                self.add(name, unless_inert(is_inert), class);
            }
        }
    }

    fn add(&mut self, name: &BindingIdentifier, standing: Standing, class: Option<&Class<'a>>) {
        let Some(definition) = self.definitions.remove(&(name.span.start as usize)) else { return };
        let owner = definition.span.clone();
        self.items.push(GraphItem { definition, owner: None, standing, is_private: true });
        for (class, element) in class.iter().flat_map(|class| class.body.body.iter().map(move |it| (class, it))) {
            self.member(&owner, class, element);
        }
    }

    fn member(&mut self, owner: &Span, class: &Class, element: &ClassElement<'a>) {
        let Some(key) = element.property_key() else { return };
        let Some((name, token)) = key_of(key) else { return };
        let Some(definition) = self.definitions.remove(&(token.start as usize)) else { return };
        let is_private = key.is_private_identifier() || element.accessibility() == Some(TSAccessibility::Private);
        let is_hook = match element {
            ClassElement::MethodDefinition(method) => {
                method.r#override
                    || method.r#type.is_abstract()
                    || !method.decorators.is_empty()
                    || !is_private && (!class.decorators.is_empty() || lists(HOOKS, name))
            }
            // A field is data, which is read in more ways than by its name.
            _ => true,
        };
        let standing = match () {
            () if is_hook => Standing::Hook,
            () if self.in_library && !is_private && !name.starts_with('_') => Standing::Public,
            () => Standing::Ordinary,
        };
        self.items.push(GraphItem { definition, owner: Some(owner.clone()), standing, is_private });
    }

    /// `Cart.prototype.total = function ..` is never reported, but is a node so that its users can be followed.
    fn assigned_method(&mut self, statement: &Statement<'a>) {
        let Statement::ExpressionStatement(statement) = statement else { return };
        let Expression::AssignmentExpression(assignment) = &statement.expression else { return };
        let AssignmentTarget::StaticMemberExpression(target) = &assignment.left else { return };
        let [class, "prototype"] = dotted(&target.object)[..] else { return };
        let Some(definition) = self.definitions.remove(&(target.property.span.start as usize)) else { return };
        let owner = self.items.iter().map(|item| &item.definition).find(|it| it.names == [class]);
        let owner = owner.map(|it| it.span.clone());
        self.items.push(GraphItem { definition, owner, standing: Standing::Entry, is_private: false });
    }

    /// `exports.name = function ..` as a statement, and a method of `module.exports = { .. }`.
    fn commonjs_export(&mut self, token: &Span) {
        let Some(definition) = self.definitions.remove(&token.start) else { return };
        let is_statement = self.parsed.program.body.iter().any(|it| self.parsed.span(it.span()) == definition.extent);
        let is_property = definition.extent.start == definition.span.start;
        if definition.kind == Kind::Function && !self.module.is_open && (is_statement || is_property) {
            self.items.push(GraphItem { definition, owner: None, standing: Standing::Ordinary, is_private: true });
        }
    }
}
