//! Following a path to the `mod` items, imports and globs that bring each of its names.
//!
//! The module tree only lists the routes by which a name could come. It knows no rule of shadowing and little of
//! namespaces: where the routes lead to different things, or a function binds the name too, rust-analyzer says what
//! the word means, and that picks the route.

use ra_ap_syntax::{AstNode, SyntaxKind as K, ast};
use regraft_plan::Span;

use super::{ItemPath, ModuleScope, Routes};
use crate::syntax::{UseLeaf, range, unraw, words};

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
    /// The routes to other things of this name. An import takes one of each namespace.
    namesakes: Vec<NameRoute<'a>>,
}

impl<'a> PathStep<'a> {
    /// Where `cfg` chooses between globs that bring the name, the routes of the other builds.
    pub fn twins(&self) -> impl Iterator<Item = &NameRoute<'a>> {
        let is_chosen = |route: &NameRoute| route.globs.iter().any(|glob| glob.conditions().next().is_some());
        self.namesakes.iter().filter(move |it| is_chosen(it) && self.binding.as_ref().is_some_and(is_chosen))
    }
}

/// A name whose routes are being listed.
struct NameQuery<'q> {
    name: &'q str,
    /// More segments follow, so it is no function, constant or macro.
    is_prefix: bool,
    /// The import whose path this is, which cannot provide its own segments.
    asking: Option<&'q UseLeaf>,
    seen: Vec<ItemPath>,
}

impl Routes<'_> {
    /// Follows a path from `offset` for as long as it names modules, and one segment more. rust-analyzer can be asked
    /// only if the path is written there. Otherwise the nearest route counts.
    pub fn walk<'s>(&'s self, scope: &'s ModuleScope, names: &[String], offset: usize) -> Vec<PathStep<'s>> {
        let own = scope.leaves().iter().find(|leaf| leaf.range.contains(&offset));
        let (written, mut steps) = (written_at(scope, names, offset, own), Vec::<PathStep>::new());
        for (index, name) in names.iter().enumerate() {
            let at = match steps.last() {
                Some(last) if !last.place.is_module => break,
                Some(last) => last.place.clone(),
                None if matches!(name.as_str(), "self" | "super") && scope.is_in_block_module(offset) => break,
                None if own.is_some() && scope.imports_from_root(name) => scope.place.ancestor(0),
                None => scope.place.clone(),
            };
            let is_prefix =
                index + 1 < names.len() || own.is_some_and(|leaf| leaf.is_glob || leaf.shared() == names.len());
            let mut query = NameQuery { name, is_prefix, asking: own, seen: Vec::new() };
            // The last name of an import means all its namesakes at once.
            let word = written.get(index).filter(|_| is_prefix || own.is_none());
            let place = |place| Some(PathStep { place, binding: None, namesakes: Vec::new() });
            let step = match name.as_str() {
                "crate" | "$crate" => place(at.ancestor(0)),
                "self" => place(at),
                "super" => place(at.parent()),
                _ if index > 0 => self.choose(self.routes_in(&at, None, &mut query), word, false),
                _ => {
                    let mut routes = self.routes_in_blocks(scope, &query, offset);
                    routes.extend(self.routes_in(&at, None, &mut query));
                    let is_bound_inside = word.is_some_and(|word| scope.binds_inside(word));
                    let may_be_crate = routes.is_empty() && !is_bound_inside && (is_prefix || own.is_some());
                    match self.library(scope, name).filter(|_| may_be_crate) {
                        Some(root) => place(root),
                        None => self.choose(routes, word, is_bound_inside || scope.has_block_glob(offset)),
                    }
                }
            };
            let Some(step) = step else { break };
            steps.push(step);
        }
        steps
    }

    /// Whether `scope` has the name outside its blocks.
    pub fn has_name(&self, scope: &ModuleScope, name: &str) -> bool {
        !self.walk(scope, &[name.into()], usize::MAX).is_empty()
    }

    /// What a leaf imports, or takes all names from. A path into a library is kept as it is written.
    pub fn target(&self, scope: &ModuleScope, leaf: &UseLeaf) -> Option<ItemPath> {
        self.targets(scope, leaf).into_iter().next()
    }

    fn targets(&self, scope: &ModuleScope, leaf: &UseLeaf) -> Vec<ItemPath> {
        let key = (std::ptr::from_ref(scope).addr(), leaf.range.start);
        if let Some(known) = self.imported.borrow().get(&key) {
            return known.clone();
        }
        // Imports may be looked up through each other, in a ring. One that is under way brings nothing.
        self.imported.borrow_mut().insert(key, Vec::new());
        let names = leaf.names();
        let steps = self.walk(scope, &names, leaf.range.start);
        let (rest, reached) = (&names[steps.len()..], steps.last().map(|it| it.place.clone()).unwrap_or_default());
        let mut found = vec![rest.iter().fold(reached, |place, name| place.child(name, false))];
        if rest.is_empty() {
            found.extend(steps.into_iter().last().into_iter().flat_map(|it| it.namesakes).map(|it| it.target));
        } else if let Some(last) = leaf.segments.last().filter(|_| leaf.is_glob) {
            let meant = self.oracle.answers(&[scope.word(last)]);
            let places = meant.iter().flat_map(|it| it.in_project()).flat_map(|name| self.places_named(name));
            found.splice(..0, places.min_by_key(|it| it.krate != scope.place.krate));
        }
        self.imported.borrow_mut().insert(key, found.clone());
        found
    }

    /// Whether code in `user` may spell the path to `item`.
    pub fn is_visible(&self, item: &ItemPath, user: &ModuleScope) -> bool {
        (0..item.path.len()).filter(|_| item.krate.is_some()).all(|depth| {
            let is_prefix = depth + 1 < item.path.len() || item.is_module;
            let mut query = NameQuery { name: &item.path[depth], is_prefix, asking: None, seen: Vec::new() };
            let holder = item.ancestor(depth);
            self.routes_in(&holder, None, &mut query).first().is_some_and(|route| {
                user.place.sees(&holder, route.globs.first().map_or(route.visibility, |glob| &glob.visibility))
            })
        })
    }

    /// The step by the route that `word` means. With `may_be_hidden` that may be none of them.
    fn choose<'s>(&self, routes: Vec<NameRoute<'s>>, word: Option<&Span>, may_be_hidden: bool) -> Option<PathStep<'s>> {
        let nearest = routes.first()?;
        let is_in_doubt = may_be_hidden || routes.iter().any(|it| it.target != nearest.target);
        let route = word.filter(|_| is_in_doubt).map_or(Some(nearest), |word| self.route_meant(&routes, word))?;
        // The engine sees one side of a `cfg`, and what the other side defines stands for both.
        let is_twin = route.holder == nearest.holder
            && route.import.is_some_and(|leaf| leaf.block.is_none() && leaf.conditions().next().is_some());
        let route = if is_twin { nearest } else { route };
        let namesakes = routes.iter().filter(|it| it.target != route.target).cloned().collect();
        Some(PathStep { place: route.target.clone(), binding: Some(route.clone()), namesakes })
    }

    /// The one of `routes` that leads to what rust-analyzer says `word` means.
    fn route_meant<'r, 's>(&self, routes: &'r [NameRoute<'s>], word: &Span) -> Option<&'r NameRoute<'s>> {
        let answer = self.oracle.answers(std::slice::from_ref(word)).pop()?;
        let Some(name) = answer.in_project().next() else {
            return match answer.targets.is_empty() {
                true => routes.first().filter(|_| self.around(word).is_none_or(|it| !it.binds_inside(word))),
                false => routes.iter().find(|it| it.target.krate.is_none()),
            };
        };
        let places: Vec<ItemPath> = self.places_named(name).collect();
        // A variant has no place of its own, and what a macro makes may be named anywhere.
        let is_unplaced = |route: &&NameRoute| self.declaration(&route.target).all(|(_, it)| it.is_made());
        let is_inner = || self.around(name).is_some_and(|it| it.binds_inside(name));
        let exact = routes.iter().find(|it| places.contains(&it.target));
        exact.or_else(|| {
            routes.iter().filter(is_unplaced).min_by_key(|it| it.target.krate.is_none()).filter(|_| !is_inner())
        })
    }

    /// The item or the crate that rust-analyzer answers with `name`, in each crate that has its file.
    fn places_named(&self, name: &Span) -> impl Iterator<Item = ItemPath> {
        self.all.iter().filter(|it| it.module.file == name.path).filter_map(|scope| {
            let is_named = |it: &ast::Name| range(it.syntax()).contains(&name.start);
            let item = scope
                .declared()
                .iter()
                .find(|it| it.node.children().filter_map(ast::Name::cast).any(|it| is_named(&it)));
            let is_root = name.range().is_empty() && scope.place.path.is_empty();
            if is_root { Some(scope.place.clone()) } else { item.map(|it| scope.place_of(it)) }
        })
    }

    /// The routes through the imports of the blocks around `offset`, the innermost first.
    fn routes_in_blocks<'s>(&'s self, scope: &'s ModuleScope, query: &NameQuery, offset: usize) -> Vec<NameRoute<'s>> {
        let mut leaves: Vec<&UseLeaf> = scope.block_leaves(offset).filter(|it| !it.item.contains(&offset)).collect();
        leaves.sort_by_key(|leaf| (leaf.block.as_ref().map(|block| block.len()), leaf.is_glob));
        let through = |leaf| self.routes_through(scope, leaf, &mut NameQuery { seen: Vec::new(), ..*query });
        leaves.into_iter().flat_map(through).collect()
    }

    /// The routes by which `module` has the name: its items and imports, and then its globs. With a `viewer`, only
    /// those that are visible there.
    fn routes_in<'s>(
        &'s self,
        module: &ItemPath,
        viewer: Option<&ItemPath>,
        query: &mut NameQuery,
    ) -> Vec<NameRoute<'s>> {
        if query.seen.contains(module) {
            return Vec::new();
        }
        query.seen.push(module.clone());
        let is_seen = |visibility: &str| viewer.is_none_or(|viewer| viewer.sees(module, visibility));
        let mut found = Vec::new();
        for scope in self.at(module) {
            for item in scope.declared().iter().filter(|it| it.name == query.name && is_seen(&it.visibility)) {
                let (holder, target) = (module.clone(), scope.place_of(item));
                found.push(NameRoute { holder, target, visibility: &item.visibility, import: None, globs: Vec::new() });
            }
            for leaf in scope.own_leaves().filter(|leaf| is_seen(&leaf.visibility)) {
                found.extend(self.routes_through(scope, leaf, query));
            }
        }
        found.retain(|it| !query.is_prefix || !self.is_value(&it.target));
        found.sort_by_key(|it| (it.globs.len(), it.target.is_module != query.is_prefix, it.import.is_some()));
        found
    }

    fn routes_through<'s>(
        &'s self,
        scope: &'s ModuleScope,
        leaf: &'s UseLeaf,
        query: &mut NameQuery,
    ) -> Vec<NameRoute<'s>> {
        let mut found = Vec::new();
        if query.asking.is_some_and(|asking| std::ptr::eq(asking, leaf)) {
            return found;
        }
        if leaf.is_glob {
            found = self.target(scope, leaf).map_or(found, |from| self.routes_in(&from, Some(&scope.place), query));
            found.iter_mut().for_each(|route| route.globs.insert(0, leaf));
        } else if leaf.name().as_deref() == Some(query.name) {
            for target in self.targets(scope, leaf) {
                let (holder, visibility) = (scope.place.clone(), &leaf.visibility);
                found.push(NameRoute { holder, target, visibility, import: Some(leaf), globs: Vec::new() });
            }
        }
        found
    }

    /// Whether no path can go on from it.
    fn is_value(&self, place: &ItemPath) -> bool {
        let mut kinds = self.declaration(place).map(|(_, it)| it.node.kind()).peekable();
        kinds.peek().is_some() && kinds.all(|it| matches!(it, K::FN | K::CONST | K::STATIC | K::MACRO_RULES))
    }
}

/// The words of the path, as far as it is written at `offset`. `leaf` is the import there.
fn written_at(scope: &ModuleScope, names: &[String], mut offset: usize, leaf: Option<&UseLeaf>) -> Vec<Span> {
    if let Some(leaf) = leaf {
        return leaf
            .segments
            .iter()
            .zip(names)
            .take_while(|(it, name)| it.name == **name)
            .map(|(it, _)| scope.word(it))
            .collect();
    }
    let text = &scope.source.text;
    let word = |name: &String| {
        let start = text.len() - text.get(offset..)?.trim_start_matches(':').len();
        offset = start + name.len();
        let is_written = text[start..].starts_with(name.as_str()) && words(&text[start..], name).next() == Some(0);
        is_written.then(|| Span::new(&scope.source.path, offset - unraw(name).len()..offset))
    };
    names.iter().map_while(word).collect()
}
