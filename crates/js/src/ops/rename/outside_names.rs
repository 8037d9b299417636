//! Members and classes whose names are data: other programs and stored rows read them, and no test here does.

use oxc_ast::AstKind;
use regraft_model::{Census, Kind};
use regraft_plan::{Draft, OutsideName, Result};

use super::decorated;
use crate::{
    semantic::{
        literals::{self, MARKER},
        project::JsProject,
        server::NativeEngine,
        wire::{self, Sought},
    },
    syntax::{Parsed, is_source},
};

/// Keeps the outside names of a definition where its library has a way, and lists those that must change.
pub(crate) fn account(
    project: &JsProject,
    engine: &NativeEngine,
    census: &Census,
    new: &str,
    draft: &mut Draft,
) -> Result<()> {
    let (symbol, old) = (census.symbol(), census.name());
    let is_literal = literals::is_literal(project, symbol);
    let mut is_accounted = false;
    if symbol.kind.is_member() || symbol.kind == Kind::Class {
        for span in census.binding.family.iter().filter(|span| is_source(&span.path)) {
            is_accounted |=
                project.parse(&span.path, |parsed| decorated::account(project, parsed, span, new, draft))?;
        }
    }
    if symbol.kind != Kind::Field && !is_literal || !is_source(&symbol.span.path) {
        return Ok(());
    }
    let sites = census.references().map(|site| site.span.clone()).collect();
    let sought = match is_literal {
        true => Sought { name: MARKER, sites: &sites, marks: literals::marks(project, &census.symbols)? },
        false => Sought { name: old, sites: &sites, marks: Vec::new() },
    };
    if !is_accounted && let Some(crossing) = wire::crossing(project, engine, &sought)? {
        let kind = if is_literal { "value in data" } else { crossing.kind };
        draft.change_outside_name(OutsideName::new(&crossing.span, kind, old).becoming(new));
    }
    Ok(())
}

/// Lists the key that data loses when a field is deleted. The field of a mere type puts nothing into data.
pub(crate) fn give_up(project: &JsProject, engine: &NativeEngine, census: &Census, draft: &mut Draft) -> Result<()> {
    let (symbol, name) = (census.symbol(), census.name());
    let is_in_type = |parsed: &Parsed| {
        matches!(parsed.parent(parsed.node_at(&symbol.span).id()).kind(), AstKind::TSPropertySignature(_))
    };
    if symbol.kind != Kind::Field || !is_source(&symbol.span.path) || project.parse(&symbol.span.path, is_in_type)? {
        return Ok(());
    }
    let sites = census.references().map(|site| site.span.clone()).collect();
    if let Some(crossing) = wire::crossing(project, engine, &Sought { name, sites: &sites, marks: Vec::new() })? {
        draft.change_outside_name(OutsideName::new(&crossing.span, crossing.kind, name));
    }
    Ok(())
}
