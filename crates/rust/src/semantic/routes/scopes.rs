//! What each module declares and imports.

use std::{
    cell::{OnceCell, RefCell},
    collections::BTreeMap,
    ops::Range,
    path::PathBuf,
    sync::Arc,
};

use ra_ap_syntax::{AstNode, Edition, SourceFile, SyntaxKind, SyntaxNode, ast};
use regraft_model::Kind;
use regraft_plan::{RelPath, Result, Span};

use super::ItemPath;
use crate::{
    semantic::{ModulePlacement, Oracle, RustModule},
    syntax::{Segment, Source, UseLeaf, WrittenPath, has_attribute, leaves, name_of, range, unraw, visibility_of},
};

pub(crate) struct Declared {
    pub name: String,
    pub visibility: String,
    /// The item, or the call of the macro that makes it.
    pub node: SyntaxNode,
}

impl Declared {
    /// `mod name;`
    pub fn has_own_file(&self) -> bool {
        ast::Module::cast(self.node.clone()).is_some_and(|module| module.item_list().is_none())
    }

    /// Whether a macro makes it.
    pub fn is_made(&self) -> bool {
        self.node.kind() == SyntaxKind::MACRO_CALL
    }

    pub fn is_macro(&self) -> bool {
        self.node.kind() == SyntaxKind::MACRO_RULES
    }

    /// Whether it has the attribute `name`, also under `cfg_attr`.
    pub fn has_attribute(&self, name: &str) -> bool {
        has_attribute(&self.node, name)
    }

    pub fn is_module(&self) -> bool {
        self.node.kind() == SyntaxKind::MODULE
    }
}

/// One module's items in one file.
pub(crate) struct ModuleScope<'a> {
    pub module: &'a RustModule,
    pub place: ItemPath,
    pub source: Arc<Source>,
    /// The node whose children are its items.
    pub list: SyntaxNode,
    oracle: &'a Oracle<'a>,
    declared: OnceCell<Vec<Declared>>,
    /// By name, the code in which a variable, a type parameter or an item of a block may be seen.
    inner: OnceCell<BTreeMap<String, Vec<Span>>>,
    leaves: OnceCell<Vec<UseLeaf>>,
    pub(super) spelled: OnceCell<Vec<WrittenPath>>,
    pub(super) implied: OnceCell<Vec<WrittenPath>>,
}

impl ModuleScope<'_> {
    pub fn declared(&self) -> &[Declared] {
        // In the root an `extern crate` names a crate for all modules.
        let is_own = |it: &SyntaxNode| it.kind() != SyntaxKind::EXTERN_CRATE || !self.place.path.is_empty();
        self.declared
            .get_or_init(|| self.list.children().filter(is_own).filter_map(declared).chain(self.made()).collect())
    }

    /// The items that rust-analyzer finds in the expansions of the module's macro calls.
    fn made(&self) -> Vec<Declared> {
        let named = |call: ast::MacroCall| {
            // An included file is a scope of its own.
            let name = call.path()?.segment()?.name_ref().filter(|it| it.text() != "include")?;
            Some((call.syntax().clone(), self.source.name_span(name.syntax())))
        };
        let calls = self.list.children().filter_map(ast::MacroCall::cast);
        let (calls, names): (Vec<SyntaxNode>, Vec<Span>) = calls.filter_map(named).unzip();
        let mut found = Vec::new();
        for (call, text) in calls.into_iter().zip(self.oracle.expansions(&names)) {
            let items = SourceFile::parse(&text.unwrap_or_default(), self.source.edition).syntax_node().children();
            let items = items.filter_map(declared).filter(|it| !it.is_macro());
            found.extend(items.map(|item| Declared { node: call.clone(), ..item }));
        }
        found
    }

    /// Whether a function or a block around the word defines its name.
    pub fn binds_inside(&self, word: &Span) -> bool {
        let inner = self.inner.get_or_init(|| {
            let mut inner: BTreeMap<String, Vec<Span>> = BTreeMap::new();
            for definition in
                self.source.definitions().iter().filter(|it| !matches!(it.kind, Kind::Import | Kind::Alias))
            {
                let name = self
                    .source
                    .opened_token_at(definition.span.start)
                    .filter(|_| definition.span != definition.extent || definition.kind.is_local());
                let holder = name.iter().flat_map(|it| it.parent_ancestors()).find(|it| {
                    it.kind() == SyntaxKind::STMT_LIST || definition.kind.is_local() && ast::Item::can_cast(it.kind())
                });
                inner.entry(definition.name().into()).or_default().extend(holder.map(|it| self.source.span(&it)));
            }
            inner
        });
        inner.get(&self.source.text[word.range()]).is_some_and(|holders| holders.iter().any(|it| it.contains(word)))
    }

    /// The imports of the blocks around `offset`.
    pub(super) fn block_leaves(&self, offset: usize) -> impl Iterator<Item = &UseLeaf> {
        self.leaves().iter().filter(move |leaf| leaf.block.as_ref().is_some_and(|block| block.contains(&offset)))
    }

    pub(super) fn has_block_glob(&self, offset: usize) -> bool {
        self.block_leaves(offset).any(|leaf| leaf.is_glob)
    }

    /// Whether `offset` is in a module that one of its blocks holds.
    pub(super) fn is_in_block_module(&self, offset: usize) -> bool {
        let around = self.source.opened_token_at(offset).into_iter().flat_map(|it| it.parent_ancestors());
        around
            .take_while(|it| *it != self.list)
            .skip_while(|it| it.kind() != SyntaxKind::ITEM_LIST)
            .any(|it| it.kind() == SyntaxKind::STMT_LIST)
    }

    /// A segment that is written in its file, without any `r#`.
    pub fn word(&self, segment: &Segment) -> Span {
        let Range { start, end } = segment.range;
        Span::new(&self.source.path, end.saturating_sub(unraw(&segment.name).len()).max(start)..end)
    }

    /// Its imports, those in its blocks too.
    pub fn leaves(&self) -> &[UseLeaf] {
        self.leaves.get_or_init(|| leaves::within(&self.list))
    }

    pub fn place_of(&self, item: &Declared) -> ItemPath {
        self.place.child(&item.name, item.is_module())
    }

    /// The imports that are the module's, and no block's.
    pub fn own_leaves(&self) -> impl Iterator<Item = &UseLeaf> {
        self.leaves().iter().filter(|leaf| leaf.block.is_none())
    }

    /// In the 2015 edition an import starts at the crate's root, unless its `first` name says otherwise.
    pub fn imports_from_root(&self, first: &str) -> bool {
        self.source.edition == Edition::Edition2015 && !matches!(first, "self" | "super")
    }

    /// Whether `offset` is in this module, and not in one that it holds inline.
    pub fn holds(&self, offset: usize) -> bool {
        let bodies = self.list.children().filter_map(|it| ast::Module::cast(it)?.item_list());
        self.module.body.contains(&offset) && !bodies.into_iter().any(|body| range(body.syntax()).contains(&offset))
    }
}

pub(crate) struct Routes<'a> {
    pub oracle: &'a Oracle<'a>,
    /// The libraries' files that have been read for their traits.
    pub(super) library_files: RefCell<BTreeMap<PathBuf, Arc<Source>>>,
    /// What each import leads to, by the address of its scope and its offset.
    pub(super) imported: RefCell<BTreeMap<(usize, usize), Vec<ItemPath>>>,
    pub all: Vec<ModuleScope<'a>>,
    by_place: BTreeMap<ItemPath, Vec<usize>>,
}

impl<'a> Routes<'a> {
    pub fn of(oracle: &'a Oracle<'a>) -> Result<Self> {
        let (library_files, imported, all, by_place) = Default::default();
        let mut routes = Self { oracle, library_files, imported, all, by_place };
        for module in &oracle.analysis.modules()?.all {
            let source = oracle.analysis.source(&module.file)?;
            let brace =
                source.opened_token_at(module.body.start).filter(|_| module.placement == ModulePlacement::Inline);
            let (list, place) = (brace.and_then(|it| it.parent()).unwrap_or(source.opened()), ItemPath::of(module));
            routes.by_place.entry(place.clone()).or_default().push(routes.all.len());
            let (declared, inner, leaves, spelled, implied) = Default::default();
            routes.all.push(ModuleScope {
                module,
                place,
                source,
                list,
                oracle,
                declared,
                inner,
                leaves,
                spelled,
                implied,
            });
        }
        Ok(routes)
    }

    /// The innermost module that holds `span`.
    pub fn around(&self, span: &Span) -> Option<&ModuleScope<'a>> {
        self.all.iter().find(|scope| scope.module.file == span.path && scope.holds(span.start))
    }

    pub fn at(&self, place: &ItemPath) -> impl Iterator<Item = &ModuleScope<'a>> + use<'_, 'a> {
        self.by_place.get(place).into_iter().flatten().map(|index| &self.all[*index])
    }

    /// The `mod` item of `scope`, and the module that holds it.
    pub fn declaration_of<'s>(&'s self, scope: &'s ModuleScope) -> Option<(&'s ModuleScope<'a>, &'s Declared)> {
        let name = scope.module.declaration.as_ref()?;
        self.declaration(&scope.place)
            .find(|(parent, it)| parent.module.file == name.path && range(&it.node).contains(&name.start))
    }

    /// The module that is the whole file. Of several crates that share it, a library comes first.
    pub fn of_file(&self, path: &RelPath) -> Option<&ModuleScope<'a>> {
        self.all.iter().find(|scope| scope.module.file == *path && scope.module.placement != ModulePlacement::Inline)
    }

    pub fn declaration(&self, place: &ItemPath) -> impl Iterator<Item = (&ModuleScope<'a>, &Declared)> {
        let all = self.at(&place.parent()).flat_map(|scope| scope.declared().iter().map(move |it| (scope, it)));
        all.filter(move |(_, it)| it.name == place.name() && it.is_module() == place.is_module)
    }

    /// Where the path of `leaf` leads, if its last name is not followed any further.
    pub fn named_by(&self, scope: &ModuleScope, leaf: &UseLeaf) -> Option<ItemPath> {
        let last = self.walk(scope, &leaf.names(), leaf.range.start).pop()?;
        let name = &leaf.segments.last()?.name;
        Some(last.binding?.holder.child(name, last.place.is_module)).filter(|it| it.krate.is_some())
    }

    /// The scopes of `module` and of all modules inside it.
    pub fn within(&self, module: &ItemPath) -> impl Iterator<Item = &ModuleScope<'a>> {
        self.all.iter().filter(move |scope| scope.place.is_within(module))
    }

    /// Whether other crates can spell the path to `module`.
    pub fn is_public(&self, module: &ItemPath) -> bool {
        self.at(&module.ancestor(0)).any(|it| it.module.krate.is_library())
            && (1..=module.path.len())
                .all(|depth| self.declaration(&module.ancestor(depth)).any(|(_, it)| it.visibility == "pub"))
    }

    /// The root of the project's library that `scope` knows as `name`. Its own counts, for its doctests.
    pub fn library(&self, scope: &ModuleScope, name: &str) -> Option<ItemPath> {
        let layout = &self.oracle.analysis.layout;
        let package = layout.package_of(&scope.module.krate.root)?;
        let items = self.at(&scope.place.ancestor(0)).flat_map(|root| root.list.children());
        let renamed = items.filter(|it| declared(it.clone()).is_some_and(|it| it.name == name));
        let real = renamed.filter_map(|it| ast::ExternCrate::cast(it)?.name_ref()).next();
        let name = real.as_ref().map_or(name, |it| it.text());
        if name == "self" {
            return Some(scope.place.ancestor(0));
        }
        let used = package.uses.iter().find(|(_, known)| known == name);
        let used = used.and_then(|(folder, _)| layout.package_of(folder)?.library());
        let library = used.or(package.library().filter(|library| library.name == name))?;
        Some(ItemPath { krate: Some(library.root.clone()), path: Vec::new(), is_module: true })
    }
}

fn declared(node: SyntaxNode) -> Option<Declared> {
    let name = match ast::ExternCrate::cast(node.clone()) {
        Some(it) => it.rename().map_or_else(|| Some(it.name_ref()?.to_string()), |alias| name_of(alias.syntax())),
        None => name_of(&node),
    };
    Some(Declared { name: name?, visibility: visibility_of(&node), node })
}
