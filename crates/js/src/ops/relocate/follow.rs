//! Making specifiers and manifests follow the files that move.

use std::{collections::BTreeSet, sync::LazyLock};

use oxc_ast::ast::Expression;
use regex::Regex;
use regraft_model::relocate::{ImportOrder, Moves};
use regraft_plan::{Draft, RelPath, Result, Snapshot, Span, pattern};

use super::built;
use crate::{
    edit::{
        header::Header,
        specifier::{pointed_at, relative, stem},
    },
    semantic::{modules::links::ModuleLink, project::JsProject},
    syntax::{
        Parsed, is_declaration_file, is_source,
        tree::{argument, key_of},
    },
};

static IN_COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?:import\(|@import [^'"]*from )['"]([^'"\n]+)"#));

/// Declarations, manual mocks and snapshots are found by their file's name, so they go with it.
pub(super) fn complete(snapshot: &Snapshot, moves: &mut Moves) -> Result<()> {
    let companions = |file: &RelPath| {
        let declarations = match file.extension() {
            "mjs" => "d.mts",
            "cjs" => "d.cts",
            _ => "d.ts",
        };
        let name = file.file_name();
        [format!("{}.{declarations}", stem(file)), format!("__mocks__/{name}"), format!("__snapshots__/{name}.snap")]
            .map(|it| file.parent().join(&it))
    };
    let sources = moves.tops().filter(|(from, to)| is_source(from) && is_source(to) && !is_declaration_file(from));
    let pairs: Vec<_> = sources.flat_map(|(from, to)| companions(from).into_iter().zip(companions(to))).collect();
    for (from, to) in pairs {
        let (from, to) = (from?, to?);
        if snapshot.lists(&from) {
            moves.files.insert(from, to);
        }
    }
    Ok(())
}

pub(super) fn write(before: &JsProject, after: &JsProject, moves: &Moves, draft: &mut Draft) -> Result<()> {
    let follower = JsFollower { before, after, moves };
    // A specifier may escape any other character, so only a plain run of the name is sure to be in it.
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    let runs = moves.tops().filter_map(|(from, _)| stem(from).split(|c| !is_plain(c)).max_by_key(|run| run.len()));
    let stems: Vec<&str> = runs.collect();
    let mut paths: BTreeSet<RelPath> = before.snapshot.containing_any(&stems, is_source)?.into_iter().collect();
    // An escape in a string can spell a file's name without its letters.
    paths.extend(before.with_escapes()?.iter().cloned());
    for from in moves.files.keys().filter(|from| before.snapshot.lists(from)) {
        paths.extend(before.importers(from)?);
        paths.extend(is_source(from).then(|| from.clone()));
    }
    for path in &paths {
        if before.snapshot.try_text(path)?.is_some() {
            before.parse(path, |parsed| follower.follow_in(parsed, draft))??;
        }
    }
    before.resolver.manifests.iter().try_for_each(|manifest| built::follow(before, moves, manifest, draft))
}

struct JsFollower<'p> {
    before: &'p JsProject,
    after: &'p JsProject,
    moves: &'p Moves,
}

impl JsFollower<'_> {
    fn follow_in(&self, parsed: &Parsed, draft: &mut Draft) -> Result<()> {
        let path = parsed.path;
        let (header, mut respelled) = (Header::of(self.before, parsed, draft.text(path)?), Vec::new());
        for import in &self.before.module_of(parsed).imports {
            let is_its =
                |link: &ModuleLink| link.specifier.as_ref().is_some_and(|(_, range)| *range == import.span.range());
            match header.links.iter().position(is_its).filter(|_| self.moves.order == ImportOrder::Sorted) {
                Some(index) => {
                    draft.claim(&import.span);
                    let new = self.respelled(path, &import.specifier);
                    respelled.extend(new.map(|new| (index, quoted(&new, &import.span, draft))));
                }
                None => self.follow(path, &import.specifier, &import.span, draft),
            }
        }
        header.respell(respelled, draft);
        for comment in &parsed.program.comments {
            for found in IN_COMMENT.captures_iter(parsed.source(comment.span)).filter_map(|found| found.get(1)) {
                let start = comment.span.start as usize + found.start();
                self.follow(path, found.as_str(), &Span::new(path, start..start + found.len()), draft);
            }
        }
        // The stubs of `proxyquire` are keyed by the specifiers of the module that it loads.
        for call in parsed.nodes().iter().filter_map(|node| node.kind().as_call_expression()) {
            let (Some((loaded, _)), Some(Expression::ObjectExpression(stubs))) =
                (parsed.loaded_by(call), argument(call, 1))
            else {
                continue;
            };
            let is_by_module = parsed.qualified_name(&call.callee).is_some_and(|name| name.module == "proxyquire");
            let base =
                self.before.sample(path, loaded).filter(|_| is_by_module).map_or_else(|| path.clone(), |it| it.target);
            for (key, token) in stubs.properties.iter().filter_map(|it| key_of(&it.as_property()?.key)) {
                self.follow(&base, key, &parsed.span(token), draft);
            }
        }
        Ok(())
    }

    /// Rewrites the `specifier` at `span`, which is resolved from the file `from`.
    fn follow(&self, from: &RelPath, specifier: &str, span: &Span, draft: &mut Draft) {
        draft.claim(span);
        if let Some(new) = self.respelled(from, specifier) {
            draft.rewrite(&span.path, span.range(), quoted(&new, span, draft));
        }
    }

    fn respelled(&self, from: &RelPath, specifier: &str) -> Option<String> {
        let home = self.moves.place_of(from);
        let Some(sample) = self.before.sample(from, specifier) else {
            // What is not built or generated yet must still be looked for in the same place.
            let missing = self.moves.place_of(&pointed_at(from, specifier)?);
            return (home.parent() != from.parent()).then(|| relative(&home, &missing));
        };
        let target = self.moves.place_of(&sample.target);
        // The resolver tries extensions that Node does not, so a specifier that spells a renamed file always changes.
        let is_intact = self.after.names(&home, specifier, &target)
            && (sample.target.file_name() == target.file_name()
                || !specifier.starts_with('.')
                || stem(&target) != "index" && sample.target.extension() != target.extension());
        (!is_intact && !self.is_public_name(specifier)).then(|| self.after.specifier(&home, &target, &sample))
    }

    /// Whether a manifest gives this very name to a file, so that the manifest changes and not the specifier.
    fn is_public_name(&self, specifier: &str) -> bool {
        self.before.resolver.manifests.iter().any(|manifest| {
            let subpath = manifest.name().and_then(|name| specifier.strip_prefix(name));
            manifest.json["imports"].get(specifier).is_some()
                || subpath.is_some_and(|it| it.is_empty() || manifest.json["exports"].get(format!(".{it}")).is_some())
        })
    }
}

/// `specifier` as it must be written between the quotes around `span`.
fn quoted(specifier: &str, span: &Span, draft: &Draft) -> String {
    let quote = draft.text(&span.path).ok().and_then(|text| text[..span.start].chars().next_back());
    let is_special = |c: char| c == '\\' || Some(c) == quote && "'\"`".contains(c);
    specifier.chars().flat_map(|c| is_special(c).then_some('\\').into_iter().chain([c])).collect()
}
