//! The part of `replace` and of `inline --deprecated` that is TypeScript's and JavaScript's.

mod forwarders;
mod library;

use oxc_ast::AstKind;
use regraft_model::{
    Site,
    replace::{Forwarder, FunctionHeader, Replacing, STAND_IN, StandIn, StandInBody, WrittenStandIn},
};
use regraft_plan::{Draft, Result, Snapshot, Span};

use crate::{
    edit::header::Header,
    semantic::TypeScript,
    syntax::{component::is_component, is_source, parse},
};

impl Replacing for TypeScript {
    fn library_uses(&self, snapshot: &Snapshot, name: &str) -> Result<Vec<Site>> {
        library::uses(&self.project(snapshot), name)
    }

    fn library_header(&self, snapshot: &Snapshot, site: &Span) -> Result<Option<FunctionHeader>> {
        let parameters = library::parameters(&self.project(snapshot), &self.engine, site)?;
        Ok(parameters.map(|parameters| FunctionHeader { parameters, receiver: None }))
    }

    fn write_stand_in(&self, request: &StandIn, draft: &mut Draft) -> Result<WrittenStandIn> {
        let (project, beside) = (self.project(draft.snapshot()), &request.beside.path);
        let habits = Header::read(&project, beside)?.habits;
        let (import, expression) = match request.body {
            StandInBody::Expression(text) => (String::new(), text.clone()),
            StandInBody::Name { name, .. } => match name.rsplit_once("::") {
                None => (String::new(), name.clone()),
                Some((module, path)) => {
                    let (first, quote) = (path.split('.').next().unwrap_or(path), habits.quote);
                    let import = match habits.is_commonjs {
                        true => format!("const {{ {first} }} = require({quote}{module}{quote});\n"),
                        false => format!("import {{ {first} }} from {quote}{module}{quote};\n"),
                    };
                    (import, path.into())
                }
            },
        };
        // As a method it can name `this`. The last line makes the file a module of the same system as its neighbour.
        let closing = if habits.is_commonjs { "module.exports = {};" } else { "export {};" };
        let text = format!(
            "{import}class Receiver {{\nasync {STAND_IN}({}) {{\nreturn {expression};\n}}\n}}\n{closing}\n",
            request.header.parameters
        );
        let extension = if is_component(beside) { "ts" } else { beside.extension() };
        let path = beside.parent().join(&format!("{STAND_IN}.{extension}"))?;
        draft.write_text(&path, &text)?;
        let unbound = parse(&path, &text, |parsed| {
            let names = parsed.nodes().iter().map(|it| it.kind()).filter_map(AstKind::as_identifier_reference);
            let free = names.filter(|it| parsed.symbol_of(it).is_none()).map(|it| it.name.to_string());
            // Nothing here tells a global from a name that is missing, so one that a file exports is taken for that.
            let is_exported = |name: &String| {
                let files = project.snapshot.containing_any(&[name.as_str()], is_source).unwrap_or_default();
                files
                    .iter()
                    .any(|it| project.module(it).is_ok_and(|it| it.exports.iter().any(|export| export.name == *name)))
            };
            free.filter(|name| !request.known.contains(name) && is_exported(name)).collect()
        });
        Ok(WrittenStandIn { path, range: 0..text.len(), unbound })
    }

    fn forwarders(&self, snapshot: &Snapshot) -> Result<Vec<Forwarder>> {
        forwarders::find(&self.project(snapshot))
    }
}
