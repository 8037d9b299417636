//! The callers through which an added parameter is handed down.

use regraft_model::{Definition, signature::Signature};
use regraft_plan::{Draft, Error, Result, Span};

use super::{change::callable, family::SignatureFamily};

#[derive(Default)]
pub(super) struct Chain<'a> {
    /// The callers that must gain the parameter too.
    pub gainers: Vec<(Definition, SignatureFamily<'a>)>,
    /// The bodies that will have it.
    bodies: Vec<Span>,
}

impl<'a> Chain<'a> {
    /// `callers` are targets. One that has a parameter `name` already just passes that on, and one that is in the
    /// `callee`'s own family does so when it recurses.
    pub fn gather(callers: &[String], callee: &SignatureFamily<'a>, name: &str, draft: &mut Draft) -> Result<Self> {
        let (mut chain, mut named) = (Self::default(), Vec::new());
        for caller in callers {
            let symbol = callable(callee.planner, caller)?;
            if !callee.language.owns(&symbol.span.path) {
                return Err(no_link(&symbol));
            }
            let known = chain.gainers.iter().map(|(_, family)| family).chain([callee]).find(|it| it.defines(&symbol));
            let bodies = match known {
                Some(family) => bodies(family, name, |_| true)?,
                None => {
                    let has_it = |signature: &Signature| signature.named().any(|(_, it)| it.name == name);
                    // Its undecided sites matter only if its signature changes.
                    let family = SignatureFamily::gather(callee.planner, &symbol, &mut callee.planner.draft(""))?;
                    if has_it(family.target(&symbol)?) {
                        bodies(&family, name, has_it)?
                    } else {
                        chain.gainers.push((symbol.clone(), SignatureFamily::gather(callee.planner, &symbol, draft)?));
                        bodies(&family, name, |_| true)?
                    }
                }
            };
            chain.bodies.extend(bodies.iter().cloned());
            named.push((symbol, bodies));
        }
        let families = || chain.gainers.iter().map(|(_, family)| family).chain([callee]);
        let calls_on = |body: &Span| families().flat_map(|it| &it.calls).any(|call| body.contains(&call.site));
        if let Some((idle, _)) = named.iter().find(|(_, bodies)| !bodies.iter().any(calls_on)) {
            return Err(no_link(idle));
        }
        Ok(chain)
    }

    /// Whether the code at `site` will have the parameter to pass on.
    pub fn has_at_hand(&self, site: &Span) -> bool {
        self.bodies.iter().any(|body| body.contains(site))
    }
}

/// The bodies of the family's `wanted` definitions, in which `name` must mean the parameter throughout.
fn bodies(family: &SignatureFamily, name: &str, wanted: impl Fn(&Signature) -> bool) -> Result<Vec<Span>> {
    let (snapshot, mut found) = (family.planner.snapshot, Vec::new());
    for signature in family.definitions.iter().filter(|it| wanted(it) && family.language.owns(&it.name.path)) {
        let body = signature.span(&(signature.inside.end..signature.extent.end));
        let definitions = family.language.definitions(snapshot, &body.path)?;
        let hides = |it: &&Definition| it.name() == name && !it.kind.is_member() && body.contains(&it.span);
        if let Some(other) = definitions.iter().find(hides) {
            let message = format!("`{name}` cannot be passed on by a function that binds that name again");
            let error = Error::refused("name-conflict", message, format!("rename this `{name}` first"));
            return Err(error.note(snapshot.disk_place(&other.span), "it is bound here"));
        }
        found.push(body);
    }
    Ok(found)
}

fn no_link(caller: &Definition) -> Error {
    let message = format!("{} calls neither the function nor a caller that gains the parameter", caller.target());
    Error::invalid("bad-target", message, "name each function on the way down with --through")
}
