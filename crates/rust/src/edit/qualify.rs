//! Making the paths of a fragment lead from another module to where they led at home.

use std::sync::Arc;

use ra_ap_syntax::{AstNode, SyntaxKind, ast};
use regraft_model::placing::{Fragment, FragmentKind, Home, OuterName};
use regraft_plan::{Draft, Error, Result, Span, Text};

use super::{Importer, NewImport};
use crate::{
    semantic::{ItemPath, ModuleScope, Oracle, Routes, Rust, Stand, path_to},
    syntax::{Cfg, PathSetting, Source, WrittenPath, attribute_names, macro_around, names, paths, words},
};

/// The fragment's text with the qualifiers that it needs at `spot`. A name that is free there is imported instead.
pub(super) fn qualified(
    rust: &Rust,
    fragment: &Fragment,
    home: &Span,
    spot: &Span,
    draft: &mut Draft,
) -> Result<String> {
    let analysis = rust.analysis(draft.snapshot())?;
    let (opening, closing) = match fragment.kind {
        FragmentKind::Expression => ("const _: () = ", ";"),
        FragmentKind::Parameter => ("fn f(", ") {}"),
    };
    let code = Arc::new(Text::new(format!("{opening}{}{closing}", fragment.text)));
    let code = Source::parse(&home.path, code, analysis.edition(&home.path));
    let mut written = paths::of(&code, &code.opened());
    written.retain(|path| path.setting == PathSetting::Code && !(path.is_macro && path.segments.len() == 1));
    let is_same_item = matches!(&fragment.home, Home::Code(_))
        && analysis.module_at(home)?.map(std::ptr::from_ref) == analysis.module_at(spot)?.map(std::ptr::from_ref);
    if written.is_empty() || is_same_item {
        return Ok(fragment.text.clone());
    }
    let oracle = Oracle::new(rust, &analysis);
    let routes = Routes::of(&oracle)?;
    let Some((from, into)) = routes.around(home).zip(routes.around(spot)) else { return Ok(fragment.text.clone()) };
    let is_users = matches!(fragment.home, Home::Beside(_)) && fragment.kind == FragmentKind::Expression;
    let mut importer = Importer::apart();
    let mut qualifier = Qualifier { routes: &routes, is_users, from, into, home, spot, importer: &mut importer };
    let mut text = fragment.text.clone();
    for path in written.iter().rev() {
        if let Some((count, head)) = qualifier.head(path)? {
            text.replace_range(path.start() - opening.len()..path.segments[count - 1].range.end - opening.len(), &head);
        }
    }
    importer.write(&analysis, draft)?;
    Ok(text)
}

/// How each path must be written at `spot`. A trait that the code only needs in scope is imported, and gives no text.
pub(super) fn reached(rust: &Rust, names: &[&OuterName], spot: &Span, draft: &mut Draft) -> Result<Vec<String>> {
    let analysis = rust.analysis(draft.snapshot())?;
    let oracle = Oracle::new(rust, &analysis);
    let (routes, mut importer, mut spellings) = (Routes::of(&oracle)?, Importer::apart(), Vec::new());
    for OuterName { range, home, .. } in names {
        let mut text = analysis.word(home)?;
        let scopes = routes.around(home).zip(routes.around(spot)).filter(|(from, into)| !std::ptr::eq(*from, *into));
        if let Some((from, into)) = scopes {
            let path = WrittenPath::new(paths::split(&text, 0), PathSetting::Code);
            // An import does not see the name that it gives.
            let is_import = from.leaves().iter().any(|leaf| leaf.range.contains(&home.start));
            let home = &if is_import {
                Span::new(&home.path, from.module.body.end..from.module.body.end)
            } else {
                home.clone()
            };
            let mut qualifier =
                Qualifier { routes: &routes, is_users: false, from, into, home, spot, importer: &mut importer };
            match qualifier.head(&path)? {
                Some((_, head)) if range.is_empty() => {
                    let path = head.split("::").map(String::from).collect();
                    importer.add_to(into, NewImport { ending: " as _".into(), ..NewImport::of(path) });
                }
                Some((count, head)) => text.replace_range(..path.segments[count - 1].range.end, &head),
                None => {}
            }
        }
        spellings.push(if range.is_empty() { String::new() } else { text });
    }
    importer.write(&analysis, draft)?;
    oracle.vouch(spellings)
}

struct Qualifier<'q> {
    routes: &'q Routes<'q>,
    /// The user wrote the code, so a name that the spot binds keeps the meaning that it has there.
    is_users: bool,
    from: &'q ModuleScope<'q>,
    into: &'q ModuleScope<'q>,
    home: &'q Span,
    spot: &'q Span,
    importer: &'q mut Importer,
}

impl Qualifier<'_> {
    /// How many segments of `path` must be replaced, and by what.
    fn head(&mut self, path: &WrittenPath) -> Result<Option<(usize, String)>> {
        let written = names(&path.segments);
        let meant = self.routes.walk(self.from, &written, self.home.start);
        let found = self.routes.walk(self.into, &written, self.spot.start);
        let count = meant.iter().position(|step| step.binding.is_some()).map_or(meant.len(), |at| at + 1);
        let Some(step) = count.checked_sub(1).map(|last| &meant[last]) else { return Ok(None) };
        let is_bound = found.first().is_some_and(|it| it.binding.is_some()) || self.is_variable(&written[0]);
        if found.get(count - 1).is_some_and(|it| it.place == step.place) || self.is_users && is_bound {
            return Ok(None);
        }
        let is_imported = count == 1 && step.binding.is_some() && self.can_import(&written[0]);
        let stand =
            Stand { scope: self.into, home: self.into.place.clone(), offset: self.spot.start, is_import: is_imported };
        // The definition may lie in a private module, behind the re-export that the home has it by.
        let imported = step.binding.as_ref().and_then(|it| it.import).map(|leaf| self.routes.named_by(self.from, leaf));
        let at_home = step.binding.as_ref().map(|it| it.holder.child(&written[count - 1], step.place.is_module));
        let candidates = [Some(step.place.clone()), imported.flatten(), at_home].into_iter().flatten();
        let way = |place: ItemPath| path_to(self.routes, &place, &stand, "crate", false);
        let Some(way) = candidates.filter(|it| self.routes.is_visible(it, self.into)).map(way).next() else {
            let name = written[..count].join("::");
            let message = format!("`{name}` cannot be reached from {}", self.spot.path);
            return Err(Error::refused(
                "unreachable-name",
                message,
                format!("make `{name}` visible there first, as with `pub(crate)`"),
            ));
        };
        if !is_imported || way.last() != written.first() {
            return Ok(Some((count, way.join("::"))));
        }
        self.importer.add_to(self.into, NewImport::of(way));
        Ok(None)
    }

    /// Whether the function around the spot has a variable of this name by then.
    fn is_variable(&self, name: &str) -> bool {
        let source = &self.into.source;
        let function = source
            .opened_token_at(self.spot.start)
            .and_then(|it| it.parent_ancestors().find(|it| it.kind() == SyntaxKind::FN));
        let before = function.map(|it| Span { end: self.spot.start, ..source.span(&it) });
        let mut namesakes = source.definitions().iter().filter(|it| it.name() == name && it.names.len() > 1);
        namesakes.any(|it| before.as_ref().is_some_and(|before| before.contains(&it.span)))
    }

    /// Whether an import would hide nothing, and be used in every build that has it.
    fn can_import(&self, name: &str) -> bool {
        let (source, at) = (&self.into.source, self.spot.start);
        let Some(token) = source.opened_token_at(at) else { return false };
        let is_test = |it: ast::Fn| attribute_names(it.syntax()).any(|name| name.can_be("*::test"));
        words(&source.text[self.into.module.body.clone()], name).next().is_none()
            && source.guard_within(self.into.module.body.clone(), at) == Cfg::ALWAYS
            && macro_around(&token).is_none()
            && !token.parent_ancestors().filter_map(ast::Fn::cast).any(is_test)
    }
}
