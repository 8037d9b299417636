//! The files that code loads without a specifier that resolves: by a computed path, a glob or a file's name.

use oxc_ast::{
    AstKind,
    ast::{CallExpression, Expression},
};
use regraft_model::graph::GraphReach;
use regraft_plan::RelPath;

use crate::{
    semantic::project::JsProject,
    syntax::{
        Parsed, is_source,
        tree::{argument, bare, dotted, string_of},
    },
};

pub(super) struct Loader<'p> {
    pub project: &'p JsProject,
    pub from: &'p RelPath,
}

impl Loader<'_> {
    /// What `import(path)` or `require(path)` might load, where `path` is no plain string.
    pub fn computed(&self, path: &Expression) -> Vec<GraphReach> {
        let start = leading_text(path).split(['*', '{']).next().unwrap_or_default();
        let folder = start.rsplit_once('/').map_or(start, |(folder, _)| folder);
        let found = match folder.strip_prefix('/') {
            Some(from_root) => self.in_folder(RelPath::new(from_root).ok()),
            None if folder.starts_with('.') => self.in_folder(self.from.parent().join(folder).ok()),
            None => Vec::new(),
        };
        if found.is_empty() && !folder.starts_with('.') { vec![GraphReach::Unimported] } else { found }
    }

    pub fn call(&self, call: &CallExpression) -> Vec<GraphReach> {
        let Some(first) = argument(call, 0) else { return Vec::new() };
        match dotted(&call.callee)[..] {
            ["require"] if string_of(first).is_none() => self.computed(first),
            // `join(__dirname, "routes")`, as plug-in loaders are given.
            _ if matches!(dotted(first)[..], ["__dirname"] | ["", "dirname"]) => {
                let parts = call.arguments.iter().skip(1).map_while(|it| string_of(it.as_expression()?));
                let path = parts.map(|(part, _)| part.trim_start_matches('/')).collect::<Vec<_>>().join("/");
                let folder = self.from.parent().join(path.split('*').next().unwrap_or_default()).ok();
                self.in_folder(folder.filter(|folder| !self.from.starts_with(folder)))
            }
            _ => Vec::new(),
        }
    }

    /// The source file that a string names, as a worker's or a bundle's entry does.
    pub fn named_by<'a>(&self, parsed: &Parsed<'a>, text: &str, user: AstKind<'a>) -> Option<GraphReach> {
        let is_specifier = user.as_module_declaration_kind().is_some()
            || matches!(user, AstKind::ImportExpression(_) | AstKind::TSExternalModuleReference(_))
            || user
                .as_call_expression()
                .is_some_and(|call| parsed.loaded_by(call).or_else(|| parsed.mocked_by(call)).is_some());
        let text = Some(text.trim_start_matches('/')).filter(|text| !is_specifier && text.contains('.'))?;
        let mut paths = self.from.ancestors().filter_map(|folder| folder.join(text).ok()).filter(is_source);
        paths.find(|path| self.project.snapshot.lists(path)).map(GraphReach::Exports)
    }

    /// A specifier that does not resolve may use an alias that only a bundler knows, so its last part must do.
    pub fn unresolved(&self, specifier: &str) -> Vec<GraphReach> {
        let last = specifier.split('?').next().and_then(|path| path.rsplit('/').next()).unwrap_or_default();
        let name = last.trim_start_matches(['@', '#', '~', '$']).split('.').next();
        let is_named = |path: &&RelPath| {
            let stem = path.file_name().split('.').next();
            stem == name || stem == Some("index") && Some(path.parent().file_name()) == name
        };
        exports(self.project.snapshot.files().iter().filter(is_named))
    }

    fn in_folder(&self, folder: Option<RelPath>) -> Vec<GraphReach> {
        exports(folder.iter().flat_map(|folder| self.project.snapshot.files_under(folder)))
    }
}

fn exports<'a>(paths: impl Iterator<Item = &'a RelPath>) -> Vec<GraphReach> {
    paths.filter(|path| is_source(path)).cloned().map(GraphReach::Exports).collect()
}

/// What a string that is put together is known to start with.
fn leading_text<'a>(expression: &Expression<'a>) -> &'a str {
    match bare(expression) {
        Expression::StringLiteral(string) => string.value.as_str(),
        Expression::TemplateLiteral(template) => template.quasis.first().map_or("", |first| first.value.raw.as_str()),
        Expression::BinaryExpression(sum) => leading_text(&sum.left),
        _ => "",
    }
}
