//! Rust's part of merging one module into another.

use ra_ap_syntax::SyntaxKind;
use regraft_model::merging::{Merging, unmergeable};
use regraft_plan::{Draft, RelPath, Result, Snapshot, Span};

use crate::{
    edit::Importer,
    semantic::{Routes, Rust},
    syntax::{comments, extent, range},
};

impl Merging for Rust {
    /// Nothing is passed on: a module that still offers something is refused.
    fn pass_on_rest(&self, source: &RelPath, _: &RelPath, draft: &mut Draft) -> Result<()> {
        let snapshot = draft.snapshot();
        self.with_routes(snapshot, |routes| {
            let scope = routes.of_file(source).ok_or_else(|| routes.oracle.analysis.layout.unbuilt(source))?;
            let refuse = |range, problem: &str| Err(unmergeable(snapshot, &Span::new(source, range), problem));
            if scope.module.declaration.is_none() {
                return refuse(0..0, "it is the root of its crate");
            }
            if let Some(leaf) = scope.own_leaves().find(|leaf| !leaf.visibility.is_empty()) {
                return refuse(leaf.item.clone(), "it passes this on to other modules");
            }
            match scope.list.children().find(|it| it.kind() == SyntaxKind::MODULE) {
                Some(module) => refuse(range(&module), "it has a module of its own"),
                None => Ok(()),
            }
        })
    }

    fn forget_module(&self, source: &RelPath, _: &RelPath, _: &Snapshot, draft: &mut Draft) -> Result<()> {
        self.with_routes(draft.snapshot(), |routes| forget(routes, source, draft))
    }
}

/// Every path to an item has followed it. What is left is the `mod` item, and imports of the empty module.
fn forget(routes: &Routes, source: &RelPath, draft: &mut Draft) -> Result<()> {
    let mut importer = Importer::default();
    for emptied in routes.all.iter().filter(|scope| scope.module.file == *source) {
        if let Some((parent, item)) = routes.declaration_of(emptied) {
            draft.remove(&parent.source.path, extent(&parent.source, &item.node, &comments(&parent.source)));
        }
        for user in routes.all.iter().filter(|scope| scope.module.file != *source) {
            let names_it =
                user.leaves().iter().filter(|leaf| routes.named_by(user, leaf).as_ref() == Some(&emptied.place));
            names_it.for_each(|leaf| importer.remove(&user.source.path, &leaf.range));
        }
    }
    importer.write(routes.oracle.analysis, draft)
}
