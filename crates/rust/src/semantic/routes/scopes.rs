//! What each module declares and imports, and where the segments of a path lead.

use std::{
    cell::{OnceCell, RefCell},
    collections::BTreeMap,
    path::PathBuf,
    sync::Arc,
};

use ra_ap_syntax::{AstNode, Edition, SyntaxKind, SyntaxNode, ast};
use regraft_plan::{RelPath, Result, Span};

use super::ItemPath;
use crate::{
    semantic::{ModulePlacement, Oracle, RustModule},
    syntax::{Source, UseLeaf, WrittenPath, has_attribute, leaves, name_of, range, visibility_of},
};

/// Imports may name each other in a ring.
const DEPTH: u8 = 12;

pub(crate) struct Declared {
    pub name: String,
    pub visibility: String,
    pub node: SyntaxNode,
}

impl Declared {
    /// `mod name;`
    pub fn has_own_file(&self) -> bool {
        ast::Module::cast(self.node.clone()).is_some_and(|module| module.item_list().is_none())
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
    declared: OnceCell<Vec<Declared>>,
    leaves: OnceCell<Vec<UseLeaf>>,
    pub(super) spelled: OnceCell<Vec<WrittenPath>>,
    pub(super) implied: OnceCell<Vec<WrittenPath>>,
}

impl ModuleScope<'_> {
    pub fn declared(&self) -> &[Declared] {
        self.declared.get_or_init(|| self.list.children().filter_map(declared).collect())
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
        let bodies = self.declared().iter().filter_map(|it| ast::Module::cast(it.node.clone())?.item_list());
        self.module.body.contains(&offset) && !bodies.into_iter().any(|body| range(body.syntax()).contains(&offset))
    }
}

/// How a module comes to have a name.
#[derive(Clone)]
pub(crate) struct NameRoute<'a> {
    /// The module that declares or imports it.
    pub holder: ItemPath,
    pub target: ItemPath,
    pub visibility: &'a str,
    pub import: Option<&'a UseLeaf>,
    /// The globs on the way to the holder, the nearest first.
    pub globs: Vec<&'a UseLeaf>,
}

impl NameRoute<'_> {
    /// Whether an import in a block brings it.
    pub fn is_in_block(&self) -> bool {
        self.globs.first().copied().or(self.import).is_some_and(|leaf| leaf.block.is_some())
    }
}

/// Where one segment of a path leads.
#[derive(Clone)]
pub(crate) struct PathStep<'a> {
    pub place: ItemPath,
    /// `None` for a keyword or a crate's name.
    pub binding: Option<NameRoute<'a>>,
}

pub(crate) struct Routes<'a> {
    pub oracle: &'a Oracle<'a>,
    /// The libraries' files that have been read for their traits.
    pub(super) library_files: RefCell<BTreeMap<PathBuf, Arc<Source>>>,
    pub all: Vec<ModuleScope<'a>>,
    by_place: BTreeMap<ItemPath, Vec<usize>>,
}

/// A name that is being looked up, with the modules in which that is under way.
struct NameQuery<'q> {
    name: &'q str,
    /// More segments follow, so a module is likelier than a function of the same name.
    is_prefix: bool,
    depth: u8,
    seen: Vec<ItemPath>,
}

impl<'a> Routes<'a> {
    pub fn of(oracle: &'a Oracle<'a>) -> Result<Self> {
        let mut routes = Self { oracle, library_files: RefCell::default(), all: Vec::new(), by_place: BTreeMap::new() };
        for module in &oracle.analysis.modules()?.all {
            let source = oracle.analysis.source(&module.file)?;
            let brace =
                source.opened_token_at(module.body.start).filter(|_| module.placement == ModulePlacement::Inline);
            let (list, place) = (brace.and_then(|it| it.parent()).unwrap_or(source.opened()), ItemPath::of(module));
            routes.by_place.entry(place.clone()).or_default().push(routes.all.len());
            let (declared, leaves, spelled, implied) = Default::default();
            routes.all.push(ModuleScope { module, place, source, list, declared, leaves, spelled, implied });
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

    /// Whether code in `user` may spell the path to `item`.
    pub fn is_visible(&self, item: &ItemPath, user: &ModuleScope) -> bool {
        (0..item.path.len()).filter(|_| item.krate.is_some()).all(|depth| {
            let (holder, is_prefix) = (item.ancestor(depth), depth + 1 < item.path.len() || item.is_module);
            let mut query = NameQuery { name: &item.path[depth], is_prefix, depth: DEPTH, seen: Vec::new() };
            self.lookup(&holder, &mut query, None).is_some_and(|route| {
                user.place.sees(&holder, route.globs.first().map_or(route.visibility, |glob| &glob.visibility))
            })
        })
    }

    /// The scopes of `module` and of all modules inside it.
    pub fn within(&self, module: &ItemPath) -> impl Iterator<Item = &ModuleScope<'a>> {
        self.all.iter().filter(move |scope| scope.place.is_within(module))
    }

    /// Follows the path at `offset` for as long as it names modules, and one segment more.
    /// A path into a library is followed to its end.
    pub fn walk<'s>(&'s self, scope: &'s ModuleScope, names: &[String], offset: usize) -> Vec<PathStep<'s>> {
        self.walk_within(scope, names, offset, DEPTH)
    }

    /// What a leaf imports, or takes all names from.
    pub fn target(&self, scope: &ModuleScope, leaf: &UseLeaf) -> Option<ItemPath> {
        self.target_within(scope, leaf, DEPTH)
    }

    fn target_within(&self, scope: &ModuleScope, leaf: &UseLeaf, depth: u8) -> Option<ItemPath> {
        let names = leaf.names();
        let steps = self.walk_within(scope, &names, leaf.range.start, depth.checked_sub(1)?);
        let reached = steps.last().map(|step| step.place.clone()).unwrap_or_default();
        Some(names[steps.len()..].iter().fold(reached, |place, name| place.child(name, false)))
    }

    fn walk_within<'s>(
        &'s self,
        scope: &'s ModuleScope,
        names: &[String],
        offset: usize,
        depth: u8,
    ) -> Vec<PathStep<'s>> {
        let own = scope.leaves().iter().find(|leaf| leaf.range.contains(&offset));
        let mut steps: Vec<PathStep> = Vec::new();
        for (index, name) in names.iter().enumerate() {
            let at = match steps.last() {
                Some(last) if !last.place.is_module => break,
                Some(last) => last.place.clone(),
                None if own.is_some() && scope.imports_from_root(name) => scope.place.ancestor(0),
                None => scope.place.clone(),
            };
            let is_prefix =
                index + 1 < names.len() || own.is_some_and(|leaf| leaf.is_glob || leaf.shared() == names.len());
            let mut query = NameQuery { name, is_prefix, depth, seen: Vec::new() };
            let place = |place| Some(PathStep { place, binding: None });
            let bound = |binding: NameRoute<'s>| PathStep { place: binding.target.clone(), binding: Some(binding) };
            let step = match name.as_str() {
                "crate" | "$crate" => place(at.ancestor(0)),
                "self" => place(at),
                "super" => place(at.parent()),
                _ if index > 0 => self.lookup(&at, &mut query, own).map(bound),
                _ => {
                    let found = self.in_block(scope, &query, offset).or_else(|| self.lookup(&at, &mut query, own));
                    found
                        .map(bound)
                        .or_else(|| place(self.library(scope, name).filter(|_| is_prefix || own.is_some())?))
                }
            };
            let Some(step) = step else { break };
            steps.push(step);
        }
        steps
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
        let used = package.uses.iter().find(|(_, known)| known == name);
        let used = used.and_then(|(folder, _)| layout.package_of(folder)?.library());
        let library = used.or(package.library().filter(|library| library.name == name))?;
        Some(ItemPath { krate: Some(library.root.clone()), path: Vec::new(), is_module: true })
    }

    fn in_block<'s>(&'s self, scope: &'s ModuleScope, query: &NameQuery, offset: usize) -> Option<NameRoute<'s>> {
        let is_in_view = |leaf: &&UseLeaf| {
            leaf.block.as_ref().is_some_and(|block| block.contains(&offset)) && !leaf.item.contains(&offset)
        };
        let mut leaves = scope.leaves().iter().filter(is_in_view);
        let named = leaves.clone().rfind(|leaf| leaf.name().as_deref() == Some(query.name));
        named.and_then(|leaf| self.imported(scope, leaf, query.depth)).or_else(|| {
            leaves.find_map(|leaf| {
                self.by_glob(scope, leaf, &mut NameQuery { seen: vec![scope.place.clone()], ..*query })
            })
        })
    }

    fn imported<'s>(&'s self, scope: &'s ModuleScope, leaf: &'s UseLeaf, depth: u8) -> Option<NameRoute<'s>> {
        let target = self.target_within(scope, leaf, depth)?;
        Some(NameRoute {
            holder: scope.place.clone(),
            target,
            visibility: &leaf.visibility,
            import: Some(leaf),
            globs: Vec::new(),
        })
    }

    /// `asking` is the leaf whose path this is, which cannot provide its own segments.
    fn lookup<'s>(
        &'s self,
        module: &ItemPath,
        query: &mut NameQuery,
        asking: Option<&UseLeaf>,
    ) -> Option<NameRoute<'s>> {
        if query.seen.contains(module) {
            return None;
        }
        query.seen.push(module.clone());
        let ends = [SyntaxKind::FN, SyntaxKind::CONST, SyntaxKind::STATIC, SyntaxKind::MACRO_RULES];
        let can_lead = |it: &Declared| !query.is_prefix || !ends.contains(&it.node.kind());
        let declared =
            self.at(module).flat_map(|scope| scope.declared()).filter(|it| it.name == query.name && can_lead(it));
        let own = declared.min_by_key(|it| it.is_module() != query.is_prefix).map(|it| NameRoute {
            holder: module.clone(),
            target: module.child(&it.name, it.is_module()),
            visibility: &it.visibility,
            import: None,
            globs: Vec::new(),
        });
        let leaves = || {
            let all = self.at(module).flat_map(|scope| scope.leaves().iter().map(move |leaf| (scope, leaf)));
            all.filter(|(_, leaf)| leaf.block.is_none() && asking.is_none_or(|asking| !std::ptr::eq(*leaf, asking)))
        };
        let named = || {
            let mut named = leaves().filter(|(_, leaf)| leaf.name().as_deref() == Some(query.name));
            named.find_map(|(scope, leaf)| self.imported(scope, leaf, query.depth))
        };
        let found = match own {
            Some(module) if module.target.is_module && !query.is_prefix && asking.is_none() => named().or(Some(module)),
            own => own.or_else(named),
        };
        found.or_else(|| leaves().find_map(|(scope, leaf)| self.by_glob(scope, leaf, query)))
    }

    fn by_glob<'s>(
        &'s self,
        scope: &'s ModuleScope,
        leaf: &'s UseLeaf,
        query: &mut NameQuery,
    ) -> Option<NameRoute<'s>> {
        // Looking for a glob's own first name through the other globs would take exponential time.
        let depth = query.depth / 3 + u8::from(query.depth > 1);
        let from = self.target_within(scope, Some(leaf).filter(|it| it.is_glob)?, depth)?;
        let mut binding = self.lookup(&from, query, None)?;
        let visibility = binding.globs.first().map_or(binding.visibility, |glob| &glob.visibility);
        binding.globs.insert(0, leaf);
        scope.place.sees(&from, visibility).then_some(binding)
    }
}

fn declared(node: SyntaxNode) -> Option<Declared> {
    Some(Declared { name: name_of(&node)?, visibility: visibility_of(&node), node })
}
