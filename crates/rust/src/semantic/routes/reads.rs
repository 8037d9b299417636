//! The paths that a module's code looks up in that module.

use ra_ap_syntax::SyntaxNode;
use regraft_model::lists;

use super::{ModuleScope, Routes, macros, traits};
use crate::{
    knowledge::PATH_KEYS,
    syntax::{PathSetting, WrittenPath, names, paths, prose},
};

impl Routes<'_> {
    /// The module's paths outside its `use` items, with those that calls of methods and macros imply.
    pub fn paths<'s>(&self, scope: &'s ModuleScope) -> impl Iterator<Item = &'s WrittenPath> + use<'s> {
        self.spelled(scope).iter().chain(self.implied(scope))
    }

    /// Without those that start with a variable, a type parameter or an item of a block.
    pub fn spelled<'s>(&self, scope: &'s ModuleScope) -> &'s [WrittenPath] {
        scope.spelled.get_or_init(|| {
            let mut all = self.written(scope, &scope.list);
            all.retain(|path| scope.holds(path.start()));
            let first_word = |path: &WrittenPath| {
                let word =
                    Some(scope.word(&path.segments[0])).filter(|_| !path.is_macro && path.setting == PathSetting::Code);
                word.filter(|word| scope.binds_inside(word))
            };
            // In one batch, since each `cfg` costs the engine a new analysis.
            let shared = all.iter().filter(|it| first_word(it).is_some() && self.has_name(scope, &it.segments[0].name));
            self.oracle.answers(&shared.filter_map(first_word).collect::<Vec<_>>());
            all.retain(|it| first_word(it).is_none() || !self.walk(scope, &names(&it.segments), it.start()).is_empty());
            all
        })
    }

    /// The traits that the module's calls need, and the names that the bodies of its macros read.
    pub fn implied<'s>(&self, scope: &'s ModuleScope) -> &'s [WrittenPath] {
        scope.implied.get_or_init(|| {
            let in_scope = traits::in_scope(self, scope);
            let mut all = traits::uses(self, scope, &scope.list, &in_scope);
            all.retain(|path| scope.holds(path.start()));
            all.extend(macros::implied(self, scope, self.spelled(scope), &in_scope));
            all
        })
    }

    /// The paths in `code`, which is in the file of `scope`.
    pub(super) fn written(&self, scope: &ModuleScope, code: &SyntaxNode) -> Vec<WrittenPath> {
        let read = |path: WrittenPath| match &path.setting {
            _ if path.segments.is_empty() => None,
            PathSetting::AttributeValue(key) if !lists(PATH_KEYS, key) || key == "crate" => None,
            PathSetting::AttributeValue(_) => Some(WrittenPath { setting: PathSetting::Code, ..path }),
            _ => Some(path),
        };
        paths::of(&scope.source, code)
            .into_iter()
            .chain(prose::in_comments(&scope.source, code))
            .filter_map(read)
            .collect()
    }

    /// Whether a glob of the module, or one that it inherits, takes names from a library.
    pub fn has_library_glob(&self, scope: &ModuleScope) -> bool {
        let mut targets = scope.own_leaves().filter(|leaf| leaf.is_glob).filter_map(|glob| self.target(scope, glob));
        targets.any(|from| match from.krate {
            None => !from.name().starts_with(char::is_uppercase),
            Some(_) => {
                from != scope.place
                    && scope.place.is_within(&from)
                    && self.at(&from).any(|it| self.has_library_glob(it))
            }
        })
    }
}
