//! The function and the `impl` block around a selection, and where a function of it can go.

use ra_ap_syntax::{
    AstNode, Edition, SyntaxKind as K, SyntaxNode, TextRange,
    ast::{self, HasGenericParams},
};
use regraft_model::{
    extract::{Destination, FlowId, FunctionHome, Selection},
    lists,
    transform::{Obstacle, Outcome, require},
};
use regraft_plan::lines;

use crate::{
    knowledge::{NUMBERS, OWN_PLACE_MACROS, PRELUDE},
    syntax::{Excerpt, Source, leaves, name_of, range, tokens, words},
};

pub(super) struct Enclosure<'s> {
    pub selection: &'s Selection<'s>,
    /// The whole file.
    pub code: Excerpt,
    /// The outermost nodes of the selection. There is at least one.
    pub tops: Vec<SyntaxNode>,
    pub edition: Edition,
}

impl<'s> Enclosure<'s> {
    pub fn of(source: &Source, selection: &'s Selection<'s>) -> Self {
        let (flow, mut enclosure) =
            (selection.flow, Self { selection, code: Excerpt::of(source), tops: Vec::new(), edition: source.edition });
        let run = flow.children(flow.nodes[selection.first].parent).filter(|node| selection.nodes().contains(node));
        enclosure.tops = run.map(|node| enclosure.syntax(node)).collect();
        enclosure
    }

    /// The expression or the statement that is `node` in the flow. For a name in a macro's tokens, what holds it.
    pub fn syntax(&self, node: FlowId) -> SyntaxNode {
        let wanted = &self.selection.flow.nodes[node].range;
        let [start, end] = [wanted.start, wanted.end].map(|at| (at as u32).into());
        let mut around = self.code.node.covering_element(TextRange::new(start, end)).ancestors();
        let is_code = |it: &SyntaxNode| {
            ast::Expr::can_cast(it.kind()) || ast::Stmt::can_cast(it.kind()) || it.kind() == K::IDENT_PAT
        };
        around.find(is_code).unwrap_or_else(|| self.code.node.clone())
    }

    pub fn nodes(&self) -> impl Iterator<Item = SyntaxNode> {
        self.tops.iter().flat_map(SyntaxNode::descendants)
    }

    pub fn text(&self) -> &str {
        &self.code.text[self.selection.range()]
    }

    /// Whether the selection has `word` outside its comments and strings.
    pub fn spells(&self, word: &str) -> bool {
        self.tops.iter().flat_map(tokens).any(|token| token.text() == word)
    }

    pub fn obstacle(&self, at: &SyntaxNode, reason: impl Into<String>) -> Obstacle {
        Obstacle::at(self.code.span(at), reason)
    }

    pub fn function(&self) -> Outcome<ast::Fn> {
        let item =
            self.tops[0].ancestors().skip(1).find(|it| ast::Item::can_cast(it.kind()) && it.kind() != K::MACRO_CALL);
        item.and_then(ast::Fn::cast).ok_or_else(|| Obstacle::new("it is not in the body of a function"))
    }

    /// The `impl` block or the trait that has the function.
    pub fn holder(&self) -> Option<SyntaxNode> {
        self.function().ok()?.syntax().parent().filter(|it| it.kind() == K::ASSOC_ITEM_LIST)?.parent()
    }

    /// Where the text of `item` ends, with the comment on its last line.
    fn end_of(&self, item: &SyntaxNode) -> usize {
        let end = lines::whole(&self.code.text, &range(item)).map_or(range(item).end, |lines| lines.end);
        self.code.text[..end].trim_end().len()
    }

    /// The `impl` block of no trait that a method from `block` can join.
    pub fn inherent(&self, block: &ast::Impl) -> Option<ast::Impl> {
        let header = |it: &ast::Impl| {
            let parts = [it.generic_param_list().map(|it| it.to_string()), it.self_ty().map(|it| it.to_string())];
            (parts, it.where_clause().map(|it| it.to_string()), it.syntax().children().any(|it| it.kind() == K::ATTR))
        };
        let siblings = block.syntax().parent()?.children().filter_map(ast::Impl::cast);
        let mut all =
            std::iter::once(block.clone()).chain(siblings.filter(|it| header(it) == header(block) && !header(it).2));
        all.find(|it| {
            it.trait_().is_none() && it.assoc_item_list().is_some_and(|list| list.assoc_items().next().is_some())
        })
    }

    pub fn destination(&self) -> Outcome<Destination> {
        let (function, holder) = (self.function()?, self.holder());
        self.check_items(&function)?;
        let at = |home, at, reach| Ok(Destination { home, at, reach, receiver: None, awaiting: None });
        let Some(holder) =
            holder.clone().filter(|_| self.spells("self") && self.uses_receiver() || self.spells("Self"))
        else {
            let item = holder.unwrap_or(function.syntax().clone());
            let tells_place = OWN_PLACE_MACROS.iter().any(|name| self.text().contains(name));
            let list = item.parent().filter(|it| it.kind() != K::SOURCE_FILE || tells_place);
            return at(FunctionHome::Free, self.end_of(&item), list.map(|it| range(&it)));
        };
        let block =
            ast::Impl::cast(holder).ok_or_else(|| Obstacle::new("a new method here would become part of the trait"))?;
        let reach = Some(range(block.syntax()));
        if block.trait_().is_none() {
            return at(FunctionHome::Method, self.end_of(function.syntax()), reach);
        }
        let (own, generics) =
            (block.self_ty().map(|it| it.to_string()).unwrap_or_default(), generic_names(block.syntax()));
        let head = own.split(['<', ':']).next().unwrap_or_default();
        let is_foreign = lists(PRELUDE, head) || lists(NUMBERS, head) || lists("bool char str std core alloc", head);
        let can_have_methods = matches!(block.self_ty(), Some(ast::Type::PathType(_)))
            && !is_foreign
            && generics.iter().all(|name| name != head && words(&own, name.trim_start_matches('\'')).next().is_some());
        require(can_have_methods, "the type of `self` can have no method but the trait's")?;
        let last = self.inherent(&block).and_then(|it| it.assoc_item_list()?.assoc_items().last());
        at(FunctionHome::Method, self.end_of(last.as_ref().map_or(block.syntax(), |it| it.syntax())), reach)
    }

    /// `self` is also the first word of some paths.
    fn uses_receiver(&self) -> bool {
        let flow = self.selection.flow;
        self.selection.nodes().any(|node| flow.nodes[node].step.variable().is_some_and(|it| flow.name(it) == "self"))
    }

    /// The items in the blocks around the selection, which are in view only there.
    fn local_items(&self, function: &ast::Fn) -> Vec<SyntaxNode> {
        let lists =
            self.tops[0].ancestors().take_while(|it| it != function.syntax()).filter(|it| it.kind() == K::STMT_LIST);
        lists.flat_map(|it| it.children()).filter(|it| ast::Item::can_cast(it.kind())).collect()
    }

    fn check_items(&self, function: &ast::Fn) -> Outcome<()> {
        let own = self.selection.range();
        for item in self.local_items(function) {
            let is_inside = self.tops.contains(&item);
            let imported = item.parent().map(|list| leaves::within(&list)).unwrap_or_default().into_iter();
            let imported =
                imported.filter(|leaf| is_inside && leaf.item.end == range(&item).end).filter_map(|leaf| leaf.name());
            for name in name_of(&item).into_iter().chain(imported) {
                let mut uses = tokens(function.syntax()).into_iter().filter(|token| token.text() == name);
                if uses.any(|token| own.contains(&token.text_range().start().into()) != is_inside) {
                    return Err(self.obstacle(&item, format!("`{name}` is in view only in its own block")));
                }
            }
        }
        Ok(())
    }

    /// Within `impl fmt::Display` that trait's methods can be called without an import, and elsewhere they cannot.
    pub fn trait_import(&self) -> Option<String> {
        let block = self.holder().and_then(ast::Impl::cast)?;
        let path = block.trait_()?.to_string();
        let path = path.split('<').next().filter(|path| path.contains("::"))?;
        let own: Vec<String> = block.assoc_item_list()?.assoc_items().filter_map(|it| name_of(it.syntax())).collect();
        let is_own = |call: ast::MethodCallExpr| call.name_ref().is_some_and(|name| own.contains(&name.to_string()));
        // In the 2015 edition an import does not start at the module's own names.
        let is_relative =
            !lists("std core alloc crate super self", path.split("::").next()?) && self.edition == Edition::Edition2015;
        let start = if is_relative { "self::" } else { "" };
        self.nodes().filter_map(ast::MethodCallExpr::cast).any(is_own).then(|| format!("use {start}{path};"))
    }

    /// The `use` statements of the function that the selection, or `types`, may need.
    pub fn local_imports(&self, types: &str) -> Vec<String> {
        let items = self.function().map(|function| self.local_items(&function)).unwrap_or_default();
        let is_needed = |item: &SyntaxNode| {
            let all = item.parent().map(|list| leaves::within(&list)).unwrap_or_default();
            let mut own = all.into_iter().filter(|leaf| leaf.item.end == range(item).end);
            // A name that the function never spells is a trait's.
            let is_trait = |name: &str| self.function().is_ok_and(|it| words(&it.to_string(), name).count() <= 1);
            own.any(|leaf| {
                leaf.name()
                    .is_none_or(|name| self.spells(&name) || words(types, &name).next().is_some() || is_trait(&name))
            })
        };
        items
            .iter()
            .filter(|it| it.kind() == K::USE && !self.tops.contains(it) && is_needed(it))
            .map(|it| it.to_string())
            .collect()
    }
}

/// The names of the type, constant and lifetime parameters of an item.
pub(super) fn generic_names(item: &SyntaxNode) -> Vec<String> {
    let list = item.children().find_map(ast::GenericParamList::cast);
    list.iter().flat_map(|list| list.generic_params()).map(|it| generic_name(&it)).collect()
}

pub(super) fn generic_name(parameter: &ast::GenericParam) -> String {
    let name = parameter.syntax().children().find(|it| matches!(it.kind(), K::NAME | K::LIFETIME));
    name.map(|it| it.to_string()).unwrap_or_default()
}
