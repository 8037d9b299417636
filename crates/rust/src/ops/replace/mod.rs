//! Rust's part of `replace` and of `inline --deprecated`.

mod forwarders;
mod library;

use ra_ap_syntax::{AstNode, SyntaxKind as K, ast};
use regraft_model::{
    Site, lists,
    replace::{Forwarder, FunctionHeader, Replacing, STAND_IN, StandIn, StandInBody, WrittenStandIn},
};
use regraft_plan::{Draft, Result, Snapshot, Span};

use crate::{
    knowledge::PRELUDE,
    semantic::Rust,
    syntax::{Excerpt, parse_expression, range},
};

impl Replacing for Rust {
    fn library_uses(&self, snapshot: &Snapshot, name: &str) -> Result<Vec<Site>> {
        library::uses(self, snapshot, name)
    }

    fn library_header(&self, snapshot: &Snapshot, site: &Span) -> Result<Option<FunctionHeader>> {
        let description = self.descriptions(&*self.analysis(snapshot)?, std::slice::from_ref(site))?.pop().flatten();
        Ok(description.and_then(|it| library::header(&it.header)))
    }

    fn write_stand_in(&self, request: &StandIn, draft: &mut Draft) -> Result<WrittenStandIn> {
        let (beside, source) = (request.beside, self.parsed(draft.snapshot(), &request.beside.path)?);
        let original = Excerpt::around(&source, &beside.range()).filter(|_| request.is_beside_original);
        let original = original.and_then(|name| ast::Fn::cast(name.node.parent()?));
        let (offset, text) = match (request.body, original) {
            // With the original's own header, the engine knows the types of the parameters.
            (StandInBody::Expression(value), Some(function)) => {
                let whole = range(function.syntax());
                let end = function.body().map_or(whole.end - 1, |body| range(body.syntax()).start);
                (whole.end, format!("\nfn {STAND_IN}{} {{ {value} }}\n", &source.text[beside.end..end]))
            }
            (body, _) => {
                let (import, value) = match body {
                    StandInBody::Expression(value) => (String::new(), value.as_str()),
                    StandInBody::Name { name, is_qualified } => {
                        match name.rsplit_once("::").filter(|_| !is_qualified) {
                            Some((_, last)) => (format!("use {name};"), last),
                            None => (String::new(), name.as_str()),
                        }
                    }
                };
                let typed =
                    |it: &str| if it.contains(':') || it.ends_with("self") { it.into() } else { format!("{it}: _") };
                let parameters: Vec<String> = request
                    .header
                    .parameters
                    .split(',')
                    .map(str::trim)
                    .filter(|it| !it.is_empty())
                    .map(typed)
                    .collect();
                let function = format!("fn {STAND_IN}({}) -> _ {{ {value} }}", parameters.join(", "));
                let function = if request.header.receiver.is_some() {
                    format!("impl Receiver {{ {function} }}")
                } else {
                    function
                };
                let is_apart = !request.is_beside_original || !import.is_empty();
                (
                    source.text.len(),
                    if is_apart {
                        format!("\nmod {STAND_IN}_home {{ {import} {function} }}\n")
                    } else {
                        format!("\n{function}\n")
                    },
                )
            }
        };
        let text = source.text.with_newlines(&text).into_owned();
        draft.insert(&beside.path, offset, &text);
        let unbound = match request.body {
            StandInBody::Expression(value) => parse_expression(value, source.edition),
            StandInBody::Name { .. } => None,
        };
        let names = unbound
            .iter()
            .flat_map(|it| it.syntax().descendants())
            .filter(|it| it.kind() == K::PATH_EXPR)
            .map(|it| it.to_string());
        let is_free = |name: &String| !request.known.contains(name) && !lists(PRELUDE, name) && !name.contains("::");
        Ok(WrittenStandIn {
            path: beside.path.clone(),
            range: offset..offset + text.len(),
            unbound: names.filter(is_free).collect(),
        })
    }

    fn forwarders(&self, snapshot: &Snapshot) -> Result<Vec<Forwarder>> {
        self.evaluate(snapshot, |it| forwarders::find(it.oracle))
    }
}
