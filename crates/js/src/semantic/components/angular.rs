//! The project's components and directives of Angular: their selectors, templates, inputs and outputs.

use oxc_ast::{
    AstKind,
    ast::{CallExpression, Class, Expression},
};
use rayon::prelude::*;
use regraft_plan::{RelPath, Result, Span};

use crate::{
    semantic::{
        members::ancestors,
        owner::Owner,
        project::{JsProject, once},
    },
    syntax::{
        Parsed,
        component::{ComponentTag, metadata_of},
        definitions::member_name,
        is_typed,
        tree::{bare, dotted, key_of, string_of},
    },
};

pub(crate) struct Directives(Vec<AngularClass>);

pub(crate) struct AngularClass {
    pub name: Span,
    pub selector: String,
    template: Option<RelPath>,
    pub bindings: Vec<BoundMember>,
}

/// An input or an output that goes by its member's name.
pub(crate) struct BoundMember {
    pub name: String,
    pub span: Span,
    /// It is made by `model()`, and so has an output that is named after it.
    pub is_model: bool,
}

impl JsProject {
    pub fn directives(&self) -> Result<&Directives> {
        once(&self.directives, || {
            let paths = self.snapshot.containing_any(&["@Component", "@Directive"], is_typed)?;
            let classes = |parsed: &Parsed| -> Vec<AngularClass> {
                parsed.nodes().iter().filter_map(|node| AngularClass::read(parsed, node.kind().as_class()?)).collect()
            };
            let by_file: Result<Vec<_>> = paths.par_iter().map(|path| self.parse(path, classes)).collect();
            Ok(Directives(by_file?.into_iter().flatten().collect()))
        })
    }
}

impl Directives {
    pub fn all(&self) -> &[AngularClass] {
        &self.0
    }

    /// The classes whose `templateUrl` names `path`.
    pub fn of_template(&self, path: &RelPath) -> impl Iterator<Item = &AngularClass> {
        self.0.iter().filter(move |class| class.template.as_ref() == Some(path))
    }

    /// The members that the attribute `name` binds on `tag`, which is in `text`.
    pub fn bound(&self, project: &JsProject, text: &str, tag: &ComponentTag, name: &str) -> Result<Vec<&BoundMember>> {
        let mut found = Vec::new();
        for class in self.0.iter().filter(|class| class.selects(&text[tag.name.clone()], &tag.attributes)) {
            let bases = ancestors(project, Owner::value(class.name.clone()))?;
            let inherited = self.0.iter().filter(|other| bases.iter().any(|base| base.root == other.name));
            found.extend(
                std::iter::once(class).chain(inherited).flat_map(|it| &it.bindings).filter(|it| it.name == name),
            );
        }
        Ok(found)
    }
}

impl AngularClass {
    fn read<'a>(parsed: &Parsed<'a>, class: &Class<'a>) -> Option<Self> {
        let name = class.id.as_ref().filter(|_| !class.decorators.is_empty())?;
        let text = |key: &str| {
            let value = parsed.source_of_value(parsed.node_of(metadata_of(class, key)?));
            value
                .as_string_literal()
                .map(|it| it.value.as_str())
                .or_else(|| Some(string_of(metadata_of(class, key)?)?.0))
        };
        let lists = ["inputs", "outputs"].into_iter().filter_map(|key| metadata_of(class, key));
        let strings =
            lists.flat_map(|list| parsed.subtree(list.node_id())).filter_map(|it| it.kind().as_string_literal());
        let listed: Vec<&str> = strings.map(|string| string.value.as_str()).collect();
        let binding = |member: AstKind<'a>| {
            let (name, span) = member_name(member)?;
            let (decorators, value) = match member {
                AstKind::PropertyDefinition(field) => (&field.decorators, field.value.as_ref()),
                AstKind::MethodDefinition(setter) => (&setter.decorators, None),
                _ => return None,
            };
            let mut calls = decorators.iter().map(|it| &it.expression).chain(value).filter_map(|it| match bare(it) {
                Expression::CallExpression(call) => binder(call),
                _ => None,
            });
            let binder = calls.next().or(listed.contains(&name).then_some("Input"))?;
            Some(BoundMember { name: name.into(), span: parsed.span(span), is_model: binder == "model" })
        };
        Some(Self {
            name: parsed.span(name.span),
            selector: text("selector").unwrap_or_default().into(),
            template: text("templateUrl").and_then(|url| parsed.path.parent().join(url).ok()),
            bindings: class.body.body.iter().filter_map(|member| binding(parsed.kind(member.node_id()))).collect(),
        })
    }

    pub fn instances(&self) -> Owner {
        Owner::value(self.name.clone()).instances()
    }

    /// The names of the attributes in its selector.
    pub fn selecting_attributes(&self) -> impl Iterator<Item = &str> {
        attributes_in(&self.selector)
    }

    /// Classes, values and `:not(..)` are passed over, so it may say yes too often.
    fn selects(&self, element: &str, attributes: &[String]) -> bool {
        self.selector.split(',').filter_map(|it| it.split(":not").next()).map(str::trim).any(|selector| {
            let name = selector.split(['[', '.']).next().unwrap_or_default();
            let has = |wanted: &str| attributes.iter().any(|attribute| attribute == wanted);
            !selector.is_empty() && (name.is_empty() || name == element) && attributes_in(selector).all(has)
        })
    }
}

fn attributes_in(selector: &str) -> impl Iterator<Item = &str> {
    selector.split('[').skip(1).filter_map(|rest| rest.split([']', '=']).next())
}

/// The name of the function, if `call` makes an input or an output and gives it no alias.
fn binder<'a>(call: &CallExpression<'a>) -> Option<&'a str> {
    let function = *dotted(&call.callee).first()?;
    let is_decorator = matches!(function, "Input" | "Output");
    let is_alias = |given: &Expression| match bare(given) {
        Expression::ObjectExpression(options) => {
            options.properties.iter().filter_map(|it| key_of(&it.as_property()?.key)).any(|(key, _)| key == "alias")
        }
        other => is_decorator && string_of(other).is_some(),
    };
    let binds = is_decorator || matches!(function, "input" | "model" | "output" | "outputFromObservable");
    (binds && !call.arguments.iter().filter_map(|it| it.as_expression()).any(is_alias)).then_some(function)
}
