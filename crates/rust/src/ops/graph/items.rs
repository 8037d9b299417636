//! The definitions that are nodes: the items of modules, and the members of their types and traits.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use cargo_metadata::TargetKind;
use ra_ap_syntax::{
    AstNode, SyntaxKind, SyntaxNode,
    ast::{self, HasGenericParams},
};
use regraft_model::{
    Definition, Kind,
    graph::{GraphItem, GraphReach, Relation, Standing, Unit},
};
use regraft_plan::{Result, Span};

use super::{
    attributes, is_for_tests,
    public::{RustApi, is_pub},
};
use crate::{
    semantic::Analysis,
    syntax::{Source, has_attribute, range, unraw},
};

/// The project's structs, enums and traits, for tying `impl` blocks to them.
#[derive(Default)]
pub(super) struct RustTypes {
    by_name: HashMap<String, Vec<Span>>,
    /// By the trait's name and the item's.
    trait_items: HashMap<(String, String), Vec<Span>>,
    in_traits: HashSet<Span>,
}

impl RustTypes {
    pub fn of(sources: &[Arc<Source>]) -> Self {
        let mut types = Self::default();
        for definitions in sources.iter().map(|source| source.definitions()) {
            let mut last_trait: Option<&Definition> = None;
            for found in definitions {
                match (found.kind, last_trait.filter(|it| it.extent.contains(&found.span))) {
                    (Kind::Interface, _) => last_trait = Some(found),
                    (Kind::Method | Kind::Field, Some(owner)) => {
                        let key = (owner.name().into(), found.name().into());
                        types.trait_items.entry(key).or_default().push(found.span.clone());
                        types.in_traits.insert(found.span.clone());
                    }
                    (Kind::Class | Kind::Enum | Kind::TypeAlias | Kind::Alias, _) => {
                        types.by_name.entry(found.name().into()).or_default().push(found.span.clone());
                    }
                    _ => {}
                }
            }
        }
        types
    }

    pub fn is_in_trait(&self, name: &Span) -> bool {
        self.in_traits.contains(name)
    }
}

pub(super) fn read(analysis: &Analysis, api: &RustApi, types: &RustTypes, source: &Source) -> Result<Unit> {
    analysis.snapshot.monitor().check()?;
    let kinds: Vec<&TargetKind> = analysis.modules()?.of_file(&source.path).map(|module| &module.krate.kind).collect();
    let least = match () {
        // A macro or a build script may load a file that no `mod` item names.
        () if kinds.is_empty() => Standing::Entry,
        () if kinds.iter().all(|kind| matches!(kind, TargetKind::Test | TargetKind::Bench)) => Standing::TestSupport,
        () => Standing::Ordinary,
    };
    let unit = Unit { is_broken: !source.faults().is_empty(), is_program: true, ..Unit::new(&source.path) };
    let is_published = api.is_published(analysis, &source.path)?;
    let mut collector = RustItemCollector { analysis, api, types, source, is_published, unit };
    collector.items(&source.opened(), least)?;
    Ok(collector.unit)
}

struct RustItemCollector<'a> {
    analysis: &'a Analysis,
    api: &'a RustApi,
    types: &'a RustTypes,
    source: &'a Source,
    is_published: bool,
    unit: Unit,
}

impl<'a> RustItemCollector<'a> {
    fn definition(&self, item: &SyntaxNode) -> Option<&'a Definition> {
        let name = item.children().find(|child| child.kind() == SyntaxKind::NAME)?;
        self.source.definition_at(&self.source.name_span(&name))
    }

    /// What the item's attributes, conditions and surroundings give it.
    fn standing(&self, item: &SyntaxNode, definition: &Definition, least: Standing) -> Result<Standing> {
        let token = self.source.token_at(definition.span.start).and_then(|token| token.parent());
        let in_macro = token.is_some_and(|parent| parent.kind() == SyntaxKind::TOKEN_TREE);
        let own = match () {
            () if is_for_tests(&self.analysis.guard(&definition.span)?) => Standing::TestSupport,
            () if in_macro || self.is_check(item, definition) => Standing::Entry,
            () if definition.kind == Kind::Function && definition.name() == "main" => Standing::Entry,
            () => Standing::Ordinary,
        };
        Ok(own.max(least).max(attributes::standing(item)))
    }

    /// Whether it is there for the compiler to check, or to carry a doctest.
    fn is_check(&self, item: &SyntaxNode, definition: &Definition) -> bool {
        let (name, text) = (definition.name(), &self.source.text[range(item)]);
        let asserts = || ["assert", "panic!"].iter().any(|word| text.contains(word));
        match definition.kind {
            Kind::Variable | Kind::Field => asserts(),
            _ => name.starts_with('_') && (asserts() || text.contains("```") || text.contains("dyn ")),
        }
    }

    fn add(&mut self, item: &SyntaxNode, owner: Option<&Span>, standing: Standing, is_private: bool) {
        if let Some(definition) = self.definition(item) {
            self.unit.items.push(GraphItem {
                definition: definition.clone(),
                owner: owner.cloned(),
                standing,
                is_private,
            });
        }
    }

    fn items(&mut self, list: &SyntaxNode, least: Standing) -> Result<()> {
        for item in list.children() {
            match (ast::Impl::cast(item.clone()), self.definition(&item)) {
                (Some(block), _) => self.block(&block, least)?,
                (_, Some(definition)) => self.item(&item, definition, least)?,
                _ => {}
            }
        }
        Ok(())
    }

    fn item(&mut self, item: &SyntaxNode, definition: &Definition, least: Standing) -> Result<()> {
        let standing = self.standing(item, definition, least)?;
        let child = |kind| item.children().find(|child| child.kind() == kind);
        if definition.kind == Kind::Module {
            // As a node, a test module holds the code between its items.
            if standing >= Standing::TestSupport {
                self.add(item, None, standing, true);
            }
            return child(SyntaxKind::ITEM_LIST).map_or(Ok(()), |list| self.items(&list, standing));
        }
        let is_offered = match definition.kind {
            Kind::Macro if has_attribute(item, "macro_export") => self.is_published,
            _ => is_pub(item) && self.api.offers(self.analysis, &definition.span, definition.name())?,
        };
        self.unit.roots.extend(is_offered.then(|| (GraphReach::Definition(definition.span.clone()), Standing::Public)));
        self.add(item, None, if is_offered { standing.max(Standing::Public) } else { standing }, true);
        for field in child(SyntaxKind::RECORD_FIELD_LIST).iter().flat_map(SyntaxNode::children) {
            self.add(&field, Some(&definition.span), Standing::Hook, !is_pub(&field));
        }
        for member in child(SyntaxKind::ASSOC_ITEM_LIST).iter().flat_map(SyntaxNode::children) {
            let own = match () {
                () if member.kind() != SyntaxKind::FN || standing >= Standing::Entry => Standing::Hook,
                () if is_pub(item) && self.is_published => Standing::Public,
                () => Standing::Ordinary,
            };
            self.member(&member, Some(&definition.span), own, !is_pub(item))?;
        }
        Ok(())
    }

    fn member(&mut self, item: &SyntaxNode, owner: Option<&Span>, least: Standing, is_private: bool) -> Result<()> {
        if let Some(definition) = self.definition(item) {
            self.add(item, owner, self.standing(item, definition, least)?, is_private);
        }
        Ok(())
    }

    fn block(&mut self, block: &ast::Impl, least: Standing) -> Result<()> {
        let least = least.max(attributes::standing(block.syntax()));
        let owner = self.own_type(block)?.filter(|_| least == Standing::Ordinary);
        self.unit.annexes.extend(owner.iter().map(|owner| (range(block.syntax()), owner.clone())));
        let implemented = block.trait_().map(|name| last_name(&name).unwrap_or_default());
        for member in block.assoc_item_list().iter().flat_map(|list| list.syntax().children()) {
            let own = match (&implemented, &owner) {
                (Some(_), Some(_)) => Standing::Hook,
                (Some(_), None) => Standing::Entry,
                (None, _) if is_pub(&member) && self.is_published => Standing::Public,
                (None, _) => Standing::Ordinary,
            };
            self.member(&member, owner.as_ref(), own.max(least), implemented.is_none() && !is_pub(&member))?;
            if let (Some(implemented), Some(definition)) = (&implemented, self.definition(&member)) {
                let declared = self.types.trait_items.get(&(implemented.clone(), definition.name().into()));
                for token in declared.into_iter().flatten() {
                    self.unit.add_use(
                        definition.span.range(),
                        GraphReach::Definition(token.clone()),
                        Relation::Reference,
                    );
                }
            }
        }
        Ok(())
    }

    /// The name of the struct or enum that the block is for, where that is beyond doubt. Any other block is top-level
    /// code, and keeps its type alive.
    fn own_type(&self, block: &ast::Impl) -> Result<Option<Span>> {
        let Some(ast::Type::PathType(own)) = block.self_ty() else { return Ok(None) };
        let is_bare = own.path().is_some_and(|path| path.qualifier().is_none());
        let Some(name) = last_name(&ast::Type::PathType(own)).filter(|_| is_bare) else { return Ok(None) };
        let mut parameters = block.generic_param_list().into_iter().flat_map(|list| list.type_or_const_params());
        let is_parameter = parameters.any(|parameter| parameter.name().is_some_and(|it| it.text() == name));
        let all = self.types.by_name.get(&name).map_or(&[][..], Vec::as_slice);
        let here = self.analysis.module_at(&self.source.span(block.syntax()))?;
        let beside = |token: &&Span| {
            self.analysis.module_at(token).ok().flatten().zip(here).is_some_and(|(a, b)| std::ptr::eq(a, b))
        };
        let token = match (all.iter().find(beside), all) {
            (Some(token), _) => token,
            (None, [only]) if self.imports_from_own_crate(&name) => only,
            _ => return Ok(None),
        };
        let source = self.analysis.source(&token.path)?;
        let is_item = |it: &Definition| matches!(it.kind, Kind::Class | Kind::Enum) && it.extent != it.span;
        Ok((!is_parameter && source.definition_at(token).is_some_and(is_item)).then(|| token.clone()))
    }

    fn imports_from_own_crate(&self, name: &str) -> bool {
        let tokens = self.source.tokens_spelling(name).into_iter();
        let mut imports =
            tokens.filter_map(|token| token.parent_ancestors().find_map(ast::Use::cast)?.use_tree()).peekable();
        let is_own =
            |tree: ast::UseTree| ["crate::", "super::", "self::"].iter().any(|it| tree.to_string().starts_with(it));
        imports.peek().is_some() && imports.all(is_own)
    }
}

fn last_name(of: &ast::Type) -> Option<String> {
    let ast::Type::PathType(path) = of else { return None };
    Some(unraw(path.path()?.segment()?.name_ref()?.text()).into())
}
