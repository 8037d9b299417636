//! What a node of one file means in the project: what it reaches through imports, and what libraries make of it.

use oxc_ast::{
    AstKind,
    ast::{Decorator, Expression},
};
use oxc_semantic::NodeId;
use regraft_plan::{RelPath, Result};

use super::{JsProject, Reached};
use crate::{
    knowledge::{JsBehaviour, JsQualifiedName, package_name},
    semantic::modules::{ResolvedTarget, Route},
    syntax::{Parsed, stylesheet::is_css_module},
};

impl JsProject {
    /// Whether JSX may be written in `path`. Many tools take it in plain JavaScript, and many do not, so there the
    /// project must show that its own do.
    pub fn compiles_jsx(&self, path: &RelPath) -> Result<bool> {
        if !matches!(path.extension(), "js" | "mjs" | "cjs") {
            return Ok(true);
        }
        let has_jsx = |parsed: &Parsed| parsed.nodes().iter().any(|node| node.kind().as_jsx_element().is_some());
        for other in self.snapshot.containing_any(&["</", "/>"], |other| other.extension() == path.extension())? {
            if self.parse(&other, has_jsx)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// What the value at `node` is, if it is taken from a module.
    pub fn reached(&self, parsed: &Parsed, node: NodeId) -> Option<Reached> {
        self.follow(parsed.path, &parsed.route_at(node)?).ok()
    }

    /// The outside name of the value at `node`, also where a file of the project passes it on.
    pub fn name_at(&self, parsed: &Parsed, node: NodeId) -> Option<JsQualifiedName> {
        match self.reached(parsed, node) {
            Some(Reached::Library(route)) => Some(JsQualifiedName::exported(&route.specifier?, &route.names)),
            Some(Reached::Item(_) | Reached::Module(_) | Reached::Member) => None,
            _ => parsed.qualified_name_at(node),
        }
    }

    /// The CSS module whose classes are the members of what `route` leads to, in the file `from`.
    pub fn css_module(&self, from: &RelPath, route: &Route) -> Option<RelPath> {
        let ResolvedTarget::File(sheet) = self.resolve(from, route.specifier.as_deref()?) else { return None };
        (is_css_module(&sheet) && route.names.iter().all(|name| name == "default")).then_some(sheet)
    }

    /// A dependency that is declared but not installed resolves as a built-in module does, so that is ruled out.
    pub fn is_built_in(&self, from: &RelPath, specifier: &str) -> bool {
        let is_declared = self.resolver.manifests_of(from).any(|it| it.depends_on(package_name(specifier)));
        let is_plain = !specifier.contains([':', '@']) && !is_declared;
        specifier.starts_with("node:") || is_plain && self.resolve(from, specifier) == ResolvedTarget::Library(None)
    }

    /// Whether a row gives the decorator this behaviour, called or not.
    pub fn decorator_has(&self, parsed: &Parsed, decorator: &Decorator, behaviour: JsBehaviour) -> bool {
        self.decorator_name(parsed, decorator).is_some_and(|name| name.has(behaviour))
    }

    /// The outside name of the decorator, or of the function that makes it.
    pub fn decorator_name(&self, parsed: &Parsed, decorator: &Decorator) -> Option<JsQualifiedName> {
        let function = match &decorator.expression {
            Expression::CallExpression(call) => &call.callee,
            other => other,
        };
        self.name_at(parsed, function.node_id())
    }

    /// Whether the decorator is known to change nothing but what it decorates, and to leave arguments alone.
    pub fn is_harmless(&self, parsed: &Parsed, decorator: &Decorator) -> bool {
        self.decorator_has(parsed, decorator, JsBehaviour::Decorates)
    }

    /// The variables that an element and a fragment of JSX are compiled to uses of.
    pub fn jsx_factories(&self, parsed: &Parsed) -> [String; 2] {
        let config = self.resolver.config(parsed.path);
        let options = config.as_ref().map(|config| &config.compiler_options);
        let is_imported = |name: &str| {
            let symbol = parsed.scoping().get_root_binding(name.into());
            symbol.is_some_and(|symbol| parsed.symbol_route(symbol).is_some())
        };
        let factory = |pragma: &str, option: Option<&str>, usual: &'static str| {
            let named = parsed.jsx_pragmas().find(|(own, _)| *own == pragma).map(|(_, name)| name).or(option);
            // Only a bundler's config may name it, and the import is then all that shows.
            let name = named.unwrap_or(if is_imported(usual) && !is_imported("React") { usual } else { "React" });
            name.split('.').next().unwrap_or(name).to_string()
        };
        [
            factory("@jsx", options.and_then(|it| it.jsx_factory.as_deref()), "h"),
            factory("@jsxFrag", options.and_then(|it| it.jsx_fragment_factory.as_deref()), "Fragment"),
        ]
    }
}

/// The part of `factories` that the node uses without spelling it.
pub(crate) fn factories_of<'f>(kind: AstKind, factories: &'f [String; 2]) -> &'f [String] {
    match kind {
        AstKind::JSXOpeningElement(_) => &factories[..1],
        AstKind::JSXOpeningFragment(_) => factories,
        _ => &[],
    }
}
