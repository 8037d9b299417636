//! The private fields and methods that a move would hide from code that spells them.

use std::collections::{BTreeMap, BTreeSet};

use ra_ap_syntax::{AstNode, SyntaxKind as K, SyntaxNode, SyntaxToken, T, ast};
use regraft_plan::Span;

use super::{change::RustRelocation, visibility::holds_at};
use crate::{
    semantic::{Answer, ItemPath, ModuleScope, Routes, macro_definition},
    syntax::{
        call_at, name_of,
        paths::{colons, self_type},
        range, token_range, tokens, visibility_of,
    },
};

pub(super) struct Hidden<'s> {
    pub scope: &'s ModuleScope<'s>,
    pub node: SyntaxNode,
    pub visibility: String,
    /// Its module afterwards.
    pub home: ItemPath,
    /// The modules that use it afterwards.
    pub users: BTreeSet<ItemPath>,
}

/// One way in which code may use a member.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct MemberUse {
    /// `None` for all fields at once, as a constructor needs.
    name: Option<String>,
    is_field: bool,
    /// The type, where syntax shows it.
    owner: Option<String>,
    /// Otherwise its word, of which the engine is asked. One in the body of a macro has none.
    word: Option<Span>,
}

/// The code that is in one module before and in one afterwards.
#[derive(Default)]
struct MemberUses {
    uses: BTreeSet<MemberUse>,
    words: BTreeSet<String>,
}

/// What a call of one of the project's macros does with members. Their privacy is judged at the call.
#[derive(Default)]
struct MacroEffect {
    uses: BTreeSet<MemberUse>,
    /// One of its arguments may be a member's name.
    takes_member: bool,
}

impl MacroEffect {
    fn of(routes: &Routes, caller: &ModuleScope, name: &str) -> Self {
        let (mut found, mut names, mut next) = (Self::default(), vec![name.to_owned()], 0);
        while let Some(name) = names.get(next).cloned() {
            next += 1;
            let Some((_, item)) = macro_definition(routes, caller, &name) else { continue };
            let (text, tokens) = (item.node.to_string(), tokens(&item.node));
            found.takes_member |= text.contains(".$") || text.contains("::$");
            for (index, token) in tokens.iter().enumerate().filter(|(_, it)| it.kind() == K::IDENT) {
                found.uses.extend(uses_at(&tokens, index));
                if call_at(token).is_some() && !names.iter().any(|known| known == token.text()) {
                    names.push(token.text().into());
                }
            }
        }
        found
    }
}

/// By the module that its code is in before, and afterwards.
fn regions<'s>(routes: &'s Routes<'s>, change: &RustRelocation) -> BTreeMap<(&'s ItemPath, ItemPath), MemberUses> {
    let mut expansions: BTreeMap<(&ItemPath, String), MacroEffect> = BTreeMap::new();
    let mut regions: BTreeMap<(&ItemPath, ItemPath), MemberUses> = BTreeMap::new();
    for scope in change.touched(routes) {
        let tokens = tokens(&scope.list);
        let is_word =
            |token: &SyntaxToken| matches!(token.kind(), K::IDENT | K::INT_NUMBER | K::FLOAT_NUMBER | T![Self]);
        for (index, token) in
            tokens.iter().enumerate().filter(|(_, it)| is_word(it) && scope.holds(token_range(it).start))
        {
            let region = regions.entry((&scope.place, change.home_of(scope, token_range(token).start))).or_default();
            region.words.insert(token.text().into());
            let word = |it: &MemberUse| it.owner.is_none().then(|| scope.source.token_span(token));
            region.uses.extend(uses_at(&tokens, index).into_iter().map(|it| MemberUse { word: word(&it), ..it }));
            let Some(call) = call_at(token) else { continue };
            let key = (&scope.place, token.text().to_owned());
            let expansion = expansions.entry(key).or_insert_with(|| MacroEffect::of(routes, scope, token.text()));
            region.uses.extend(expansion.uses.iter().cloned());
            let arguments = if expansion.takes_member { self::tokens(&call.arguments) } else { Vec::new() };
            for word in arguments.iter().filter(|it| it.kind() == K::IDENT) {
                let named = |is_field| MemberUse { name: Some(word.text().into()), is_field, owner: None, word: None };
                region.uses.extend([true, false].map(named));
            }
        }
    }
    regions
}

pub(super) fn hidden<'s>(routes: &'s Routes<'s>, change: &RustRelocation) -> Vec<Hidden<'s>> {
    let regions = regions(routes, change);
    let mut found = Vec::new();
    for scope in change.touched(routes) {
        for (owner, name, node) in scope.list.children().flat_map(|item| members_of(&item)) {
            let visibility = visibility_of(&node);
            let (home, is_field) = (change.home_of(scope, range(&node).start), !ast::AssocItem::can_cast(node.kind()));
            let is_used = |region: &MemberUses| {
                let is_guessable = !name.starts_with(char::is_numeric) || region.words.contains(&owner);
                let fits = |it: &&MemberUse| {
                    it.is_field == is_field
                        && it.name.as_ref().is_none_or(|own| *own == name)
                        && it.owner.as_ref().map_or(is_guessable, |own| *own == owner)
                };
                let words: Option<Vec<Span>> = region.uses.iter().filter(fits).map(|it| it.word.clone()).collect();
                // A twin under another `cfg` is the same member, which the engine does not answer with.
                let is_own = |target: &Span| {
                    let source = routes.oracle.source(&target.path);
                    source.is_some_and(|it| {
                        it.definition_at(target).is_none_or(|it| it.names.ends_with(&[owner.clone(), name.clone()]))
                    })
                };
                let may_be_own = |answer: &Answer| {
                    answer.targets.is_empty() || answer.field.is_some() || answer.in_project().any(is_own)
                };
                words.is_none_or(|words| routes.oracle.answers(&words).iter().any(may_be_own))
            };
            let holds = holds_at(&home, &visibility);
            let loses_sight = |(old, new): &(&ItemPath, ItemPath)| {
                old.sees(&scope.place, &visibility) && !(holds && new.sees(&home, &visibility))
            };
            let users = regions.iter().filter(|(key, region)| loses_sight(key) && is_used(region));
            let users: BTreeSet<ItemPath> = users.map(|((_, new), _)| new.clone()).collect();
            if !users.is_empty() || !holds {
                found.push(Hidden { scope, node, visibility, home, users });
            }
        }
    }
    found
}

/// The fields of a struct or the items of an inherent `impl`, each with its type's name and its own.
pub(super) fn members_of(item: &SyntaxNode) -> Vec<(String, String, SyntaxNode)> {
    let owner = match ast::Impl::cast(item.clone()) {
        Some(block) => self_type(item).filter(|_| block.trait_().is_none()),
        None => name_of(item).filter(|_| matches!(item.kind(), K::STRUCT | K::UNION)),
    };
    let lists = item
        .children()
        .filter(|it| matches!(it.kind(), K::RECORD_FIELD_LIST | K::TUPLE_FIELD_LIST | K::ASSOC_ITEM_LIST));
    let member = |(index, node): (usize, SyntaxNode)| {
        let name = if node.kind() == K::TUPLE_FIELD { Some(index.to_string()) } else { name_of(&node) };
        Some((owner.clone()?, name?, node))
    };
    lists.flat_map(|list| list.children().enumerate()).filter_map(member).collect()
}

fn uses_at(tokens: &[SyntaxToken], index: usize) -> Vec<MemberUse> {
    let token = &tokens[index];
    let back = |by: usize| index.checked_sub(by).map(|index| &tokens[index]);
    let is = |token: Option<&SyntaxToken>, kind: K| token.is_some_and(|it| it.kind() == kind);
    let type_named = |name: &str| match name {
        "self" | "Self" => token.parent_ancestors().find_map(|it| self_type(&it)),
        name => name.starts_with(char::is_uppercase).then(|| name.into()),
    };
    let is_call = is(tokens.get(index + 1), T!['(']) || colons(tokens, index + 1).is_some();
    let named = |is_field: bool, owner: Option<String>| {
        // In a macro's arguments `.0.1` is one token.
        token
            .text()
            .split('.')
            .map(|name| MemberUse { name: Some(name.into()), is_field, owner: owner.clone(), word: None })
            .collect()
    };
    let qualifier = [1, 2]
        .into_iter()
        .find(|by| index.checked_sub(*by).and_then(|at| colons(tokens, at)) == Some(*by))
        .and_then(|by| back(by + 1));
    let is_built = is(tokens.get(index + 1), T!['('])
        || is(tokens.get(index + 1), T!['{'])
            && token.parent_ancestors().take(4).any(|it| matches!(it.kind(), K::RECORD_EXPR | K::TOKEN_TREE));
    let is_value = token.parent_ancestors().nth(3).is_some_and(|it| it.kind() == K::PATH_EXPR)
        && colons(tokens, index + 1).is_none();
    let pattern = token.parent_ancestors().take(5).find_map(ast::RecordPat::cast).and_then(|it| it.path()?.segment());
    if is(back(1), T![.]) && !is(back(2), T![.]) {
        // `self` may be a pointer to another type, whose methods it then has too.
        named(!is_call, back(2).filter(|it| it.kind() == T![self] && !is_call).and_then(|it| type_named(it.text())))
    } else if let Some(owner) = type_named(token.text())
        .filter(|_| (is_built || is_value) && token.text().contains(char::is_lowercase) && !is(back(1), T![struct]))
    {
        vec![MemberUse { name: None, is_field: true, owner: Some(owner), word: None }]
    } else if let Some(qualifier) = qualifier.filter(|it| !it.text().starts_with(char::is_lowercase)) {
        named(false, type_named(qualifier.text()).filter(|name| name.len() > 1))
    } else {
        pattern.map(|it| named(true, type_named(&it.syntax().text().to_string()))).unwrap_or_default()
    }
}
