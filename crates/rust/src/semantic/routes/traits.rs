//! A trait must be in scope where its methods are called, although no code there names it.
//!
//! A call counts as a use of a trait's import unless rust-analyzer shows that it means something else.

use std::{fs, sync::Arc};

use ra_ap_syntax::{AstNode, Edition, SyntaxKind, SyntaxNode, SyntaxToken, T, ast};
use regraft_model::lists;
use regraft_plan::{RelPath, Span, Text};

use super::{ItemPath, ModuleScope, Routes};
use crate::{
    knowledge::{self, MacroBehaviour, PRELUDE},
    semantic::{Answer, RustTarget},
    syntax::{
        PathSetting, Segment, Source, UseLeaf, WrittenPath, call_at, name_of, next_token, previous_token, token_range,
        tokens, unraw, words,
    },
};

/// Stands for a trait that no import names, so that a library's glob must bring it. No code can spell this.
const BY_GLOB: &str = "Trait as _";

/// A name in a module that is a trait, or may be one.
pub(super) struct TraitInScope {
    name: String,
    /// `None` if the engine cannot see the definition or a macro writes it. It may then have any member.
    definition: Option<TraitDefinition>,
    /// Whether the engine sees it, so that a call which the engine resolves may be one of its members.
    is_resolved: bool,
}

#[derive(PartialEq)]
struct TraitDefinition {
    name: String,
    /// Its methods and constants. Its types are reached through a bound, and need no import.
    members: Vec<String>,
}

pub(super) fn in_scope(routes: &Routes, scope: &ModuleScope) -> Vec<TraitInScope> {
    gather(routes, scope, &mut Vec::new())
}

impl Routes<'_> {
    /// The traits that are in scope at the top of a file, each by its name there and with its methods and constants.
    pub fn traits_of(&self, file: &RelPath) -> Vec<(String, Vec<String>)> {
        let traits = self.of_file(file).into_iter().flat_map(|scope| in_scope(self, scope));
        traits.filter_map(|it| Some((it.name, it.definition?.members))).collect()
    }
}

fn gather(routes: &Routes, scope: &ModuleScope, seen: &mut Vec<ItemPath>) -> Vec<TraitInScope> {
    seen.push(scope.place.clone());
    let own = scope.declared().iter().filter_map(|it| Some((it.name.clone(), ast::Trait::cast(it.node.clone())?)));
    let mut found: Vec<_> = own
        .map(|(name, it)| TraitInScope { name, definition: Some(TraitDefinition::of(&it)), is_resolved: true })
        .collect();
    let word = |leaf: &UseLeaf| {
        let last = leaf.segments.last().filter(|it| !leaf.is_glob && it.name.starts_with(char::is_uppercase))?;
        Some((leaf.name()?, Span::new(&scope.source.path, last.range.clone())))
    };
    let (imported, words): (Vec<String>, Vec<Span>) = scope.own_leaves().filter_map(word).unzip();
    for (name, description) in imported.into_iter().zip(routes.oracle.descriptions(&words)) {
        if description.as_ref().is_none_or(|it| it.keyword == "trait") {
            let is_resolved = description.is_some();
            let definition =
                description.and_then(|it| TraitDefinition::around(routes, it.definition.as_ref()?, it.name()));
            found.push(TraitInScope { name, definition, is_resolved });
        }
    }
    for glob in scope.own_leaves().filter(|leaf| leaf.is_glob) {
        let Some(from) = routes.target(scope, glob).filter(|from| !seen.contains(from)) else { continue };
        let brought: Vec<_> = routes.at(&from).flat_map(|inner| gather(routes, inner, seen)).collect();
        found.extend(brought.into_iter().filter(|it| scope.place.is_within(&from) || routes.has_name(scope, &it.name)));
    }
    found
}

impl TraitDefinition {
    fn of(definition: &ast::Trait) -> Self {
        let items = definition.assoc_item_list().into_iter().flat_map(|list| list.syntax().children());
        let members = items.filter(|it| !ast::TypeAlias::can_cast(it.kind())).filter_map(|it| name_of(&it)).collect();
        Self { name: name_of(definition.syntax()).unwrap_or_default(), members }
    }

    /// The trait that is defined at `target`, or whose member is. `name` is the word there.
    fn around(routes: &Routes, target: &RustTarget, name: &str) -> Option<Self> {
        let (source, offset) = match target {
            RustTarget::Project(name) => (routes.oracle.source(&name.path)?, name.start),
            RustTarget::Outside { path, line } => {
                let parse = || {
                    let text = Arc::new(Text::new(fs::read_to_string(path).unwrap_or_default()));
                    Arc::new(Source::parse(&RelPath::root(), text, Edition::Edition2021))
                };
                let source = Arc::clone(routes.library_files.borrow_mut().entry(path.clone()).or_insert_with(parse));
                let offset = source.text.line_start(*line)? + words(source.text.line(*line), name).next()?;
                (source, offset)
            }
        };
        Some(Self::of(&source.opened_token_at(offset)?.parent_ancestors().find_map(ast::Trait::cast)?))
    }
}

/// Each call in `code` that needs a trait in scope, as a path that spells nothing. `code` is in the file of `home`.
pub(super) fn uses(
    routes: &Routes,
    home: &ModuleScope,
    code: &SyntaxNode,
    traits: &[TraitInScope],
) -> Vec<WrittenPath> {
    let search = TraitSearch { routes, traits, has_library_glob: routes.has_library_glob(home) };
    let names: Vec<SyntaxToken> = tokens(code).into_iter().filter(|it| it.kind() == SyntaxKind::IDENT).collect();
    let calls: Vec<&SyntaxToken> =
        names.iter().filter(|it| is_member(it) && !search.providing(unraw(it.text())).is_empty()).collect();
    let answers = routes.oracle.answers(&calls.iter().map(|it| home.source.token_span(it)).collect::<Vec<_>>());
    let by_call = calls.into_iter().zip(answers).map(|(name, answer)| (name, search.needed_by(name, &answer)));
    // The expansion of `write!` calls a method that no word stands for.
    let writes = |it: &&SyntaxToken| {
        call_at(it).is_some()
            && knowledge::standard_macro(it.text()).is_some_and(|it| it.behaviour == MacroBehaviour::Writes)
    };
    let by_macro = names.iter().filter(writes).map(|name| (name, search.providing("write_fmt")));
    let paths = |(call, needed): (&SyntaxToken, Vec<String>)| {
        let at = token_range(call).start;
        needed
            .into_iter()
            .map(move |name| WrittenPath::new(vec![Segment { name, range: at..at }], PathSetting::Implied))
    };
    by_call.chain(by_macro).flat_map(paths).collect()
}

struct TraitSearch<'s> {
    routes: &'s Routes<'s>,
    traits: &'s [TraitInScope],
    has_library_glob: bool,
}

impl TraitSearch<'_> {
    /// The traits that could give a member of this name.
    fn providing(&self, member: &str) -> Vec<String> {
        let has = |it: &&TraitInScope| {
            it.definition.as_ref().is_none_or(|it| it.members.iter().any(|it| unraw(it) == member))
        };
        let named: Vec<String> = self.traits.iter().filter(has).map(|it| it.name.clone()).collect();
        if named.is_empty() && self.has_library_glob { vec![BY_GLOB.into()] } else { named }
    }

    fn needed_by(&self, call: &SyntaxToken, answer: &Answer) -> Vec<String> {
        let member = unraw(call.text());
        if answer.targets.is_empty() {
            return self.providing(member);
        }
        let owners: Vec<_> =
            answer.targets.iter().filter_map(|it| TraitDefinition::around(self.routes, it, member)).collect();
        let is_needed = |it: &&TraitInScope| match &it.definition {
            Some(definition) => owners.contains(definition) && !is_implemented_around(call, &it.name),
            None => it.is_resolved && owners.is_empty(),
        };
        let is_unnamed = |owner: &TraitDefinition| {
            !lists(PRELUDE, &owner.name) && self.traits.iter().all(|it| it.definition.as_ref() != Some(owner))
        };
        let by_glob = self.has_library_glob && answer.in_project().next().is_none() && owners.iter().any(is_unnamed);
        self.traits.iter().filter(is_needed).map(|it| it.name.clone()).chain(by_glob.then(|| BY_GLOB.into())).collect()
    }
}

/// Whether the name is called as a method, or follows `::` outside a `use` item.
fn is_member(name: &SyntaxToken) -> bool {
    let is_called = next_token(name).is_some_and(|it| matches!(it.kind(), T!['('] | T![::] | T![:]));
    let follows = previous_token(name).is_some_and(|before| match before.kind() {
        T![.] => is_called,
        T![:] => before.prev_token().is_some_and(|it| it.kind() == T![:]),
        kind => kind == T![::],
    });
    follows && !name.parent_ancestors().any(|it| it.kind() == SyntaxKind::USE)
}

/// Within an `impl` of a trait that trait is in scope, however the header spells it.
fn is_implemented_around(name: &SyntaxToken, imported: &str) -> bool {
    let mut headers = name.parent_ancestors().filter_map(|it| ast::Impl::cast(it)?.trait_());
    headers.any(|it| it.to_string().ends_with(&format!("::{imported}")))
}
