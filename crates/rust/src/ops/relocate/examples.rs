//! Repointing the paths in examples, whose `use` items are only text.

use regraft_plan::{Draft, RelPath, lines};

use super::repath::{Repath, replace_head};
use crate::{
    semantic::{ItemPath, ModuleScope},
    syntax::{WrittenPath, names, words},
};

impl<'s> Repath<'s> {
    /// `entries` are one path, or all those of one list.
    pub fn example(&mut self, scope: &'s ModuleScope<'s>, file: &RelPath, entries: &[WrittenPath], draft: &mut Draft) {
        let (first, stand) = (&entries[0], self.change.stand(scope, entries[0].start(), false));
        let is_doctest = self.routes.library(scope, &first.segments[0].name).is_some();
        if !is_doctest && first.segments[0].name != "crate" {
            return;
        }
        let mut changed = Vec::new();
        for path in entries {
            let old = names(&path.segments);
            let new = self.change.respell(self.routes, &stand, &old);
            if is_doctest && old != new.names {
                self.demand(&new, &ItemPath::default());
            }
            changed.push((path, new.names));
        }
        match &changed[..] {
            [(path, new)] if path.shared == 0 => {
                replace_head(file, &path.segments, new, draft);
                self.complete_glob(scope, file, path, draft);
            }
            _ => rewrite_list(file, &changed, draft),
        }
    }

    /// Imports by name what an example took from the source with a glob.
    fn complete_glob(&mut self, scope: &'s ModuleScope<'s>, file: &RelPath, path: &WrittenPath, draft: &mut Draft) {
        let (old, stand) = (names(&path.segments), self.change.stand(scope, path.start(), false));
        let (Some(("*", module)), Ok(text)) =
            (old.split_last().map(|(last, rest)| (last.as_str(), rest)), draft.text(file))
        else {
            return;
        };
        let example = text[path.start()..].split("```").next().unwrap_or_default();
        for (item, _) in self.change.moved.iter().filter(|(item, _)| words(example, item.name()).next().is_some()) {
            let spelled = [module, &[item.name().into()]].concat();
            let new = self.change.respell(self.routes, &stand, &spelled);
            if self.change.cargo.is_some() && new.names != spelled {
                self.demand(&new, &ItemPath::default());
                let lead = lines::before(&text, path.start());
                draft.insert(file, lines::next(&text, path.start()), format!("{lead}{};\n", new.names.join("::")));
            }
        }
    }
}

/// The list keeps as much before its braces as its entries still share.
fn rewrite_list(file: &RelPath, entries: &[(&WrittenPath, Vec<String>)], draft: &mut Draft) {
    let shared = entries[0].0.shared;
    let prefix = &entries[0].0.segments[..shared];
    let head = |(path, new): &(&WrittenPath, Vec<String>)| {
        new.strip_suffix(&names(&path.segments[shared..])[..]).map(<[_]>::to_vec)
    };
    if let Some(same) = head(&entries[0]).filter(|first| entries.iter().all(|it| head(it).as_ref() == Some(first))) {
        return replace_head(file, prefix, &same, draft);
    }
    let alike =
        |new: &[String]| prefix.iter().zip(&new[..new.len() - 1]).take_while(|(old, new)| old.name == **new).count();
    let kept = entries.iter().map(|(_, new)| alike(new)).min().unwrap_or(shared).max(1);
    draft.remove(file, prefix[kept - 1].range.end..prefix[shared - 1].range.end);
    for (path, new) in entries {
        let rest = &new[kept..];
        let rest = if rest.len() > 1 { rest.strip_suffix(&["self".into()]).unwrap_or(rest) } else { rest };
        replace_head(file, &path.segments[shared..], rest, draft);
    }
}
