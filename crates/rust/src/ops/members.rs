//! Rust's part of moving a member.

use ra_ap_syntax::{AstNode, SyntaxKind as K, T, ast};
use regraft_model::{
    inline::{Callee, Phrasing},
    members::{Lodging, MemberForm, MovingMembers, Redeclared, Redeclaring},
    transform::{Obstacle, Outcome, require},
};
use regraft_plan::{Draft, RelPath, Result, Snapshot, Span, lines};

use crate::{
    edit::RustPhrasing,
    semantic::Rust,
    syntax::{Excerpt, Source, paths, range, token_range, tokens, visibility_range},
};

impl MovingMembers for Rust {
    fn ancestors(&self, _: &Snapshot, _: &Span) -> Result<Vec<Span>> {
        Ok(Vec::new())
    }

    fn has_open_types(&self) -> bool {
        true
    }

    fn redeclare(&self, snapshot: &Snapshot, function: &Callee, to: &Redeclaring) -> Result<Outcome<Redeclared>> {
        Ok(redeclare(&*self.parsed(snapshot, &function.name.path)?, function, to))
    }

    fn empty_class(&self, _: &Snapshot, _: &RelPath, name: &str) -> Result<String> {
        Ok(format!("pub struct {name};"))
    }

    fn lodge(&self, text: &dyn Fn(&str) -> String, to: &Lodging, draft: &mut Draft) -> Result<()> {
        let (snapshot, source) = (draft.snapshot(), self.parsed(draft.snapshot(), &to.path)?);
        let (root, unit) = (source.opened(), RustPhrasing::of(&source).indent().to_owned());
        let own = root.children().find(|it| to.original.path == to.path && range(it).contains(&to.original.start));
        // The tests come last.
        let last = own.or_else(|| {
            root.children().filter(|it| it.kind() != K::MODULE || !it.to_string().starts_with("#[cfg(test)]")).last()
        });
        let end = last.map_or(source.text.len(), |last| range(&last).end);
        let (gap, closing) = if end == 0 { ("", "\n") } else { ("\n\n", "") };
        let Some(class) = &to.class else {
            draft.insert(&to.path, end, format!("{gap}{}{closing}", text("")));
            return Ok(());
        };
        let name = snapshot.text(&class.path)?[class.range()].to_owned();
        let home = self.parsed(snapshot, &to.original.path)?;
        let former =
            block_around(&home, &to.original).filter(|it| paths::self_type(it.syntax()).as_ref() == Some(&name));
        let head = former.as_ref().and_then(head_of).unwrap_or_else(|| format!("impl {name}"));
        match root.children().filter_map(ast::Impl::cast).find(|it| head_of(it).as_ref() == Some(&head)) {
            Some(block) => {
                let close = range(block.syntax()).end - 1;
                let end = source.text[..close].trim_end().len();
                let gap = if source.text[..end].ends_with('{') { "\n" } else { "\n\n" };
                draft.replace(
                    &Span::new(&to.path, end..close),
                    format!("{gap}{unit}{}\n{}", text(&unit), lines::indent(&source.text, close)),
                );
            }
            None => draft.insert(&to.path, end, format!("{gap}{head} {{\n{unit}{}\n}}{closing}", text(&unit))),
        }
        Ok(())
    }
}

fn block_around(source: &Source, name: &Span) -> Option<ast::Impl> {
    Excerpt::around(source, &name.range())?.node.ancestors().find_map(ast::Impl::cast)
}

/// Its text from `impl` up to its brace.
fn head_of(block: &ast::Impl) -> Option<String> {
    let (start, text) = (range(block.syntax()).start, block.to_string());
    let head = token_range(&block.impl_token()?).start - start..range(block.assoc_item_list()?.syntax()).start - start;
    Some(text[head].trim_end().into())
}

fn redeclare(source: &Source, function: &Callee, to: &Redeclaring) -> Outcome<Redeclared> {
    let item = Excerpt::around(source, &function.name.range())
        .and_then(|it| it.node.parent())
        .ok_or_else(|| Obstacle::new("a macro defines it"))?;
    let block = block_around(source, &function.name);
    require(
        !item.ancestors().any(|it| it.kind() == K::TRAIT) && block.as_ref().is_none_or(|it| it.trait_().is_none()),
        "its trait demands it there",
    )?;
    let is_generic = block.is_some_and(|it| it.syntax().children().any(|it| it.kind() == K::GENERIC_PARAM_LIST));
    require(!is_generic || to.form == MemberForm::Unchanged, "it needs the parameters of its `impl`")?;
    let mut edits = Vec::new();
    if to.form == MemberForm::Unchanged {
        edits.extend(
            tokens(&item).iter().filter(|it| it.kind() == T![Self]).map(|it| (token_range(it), "Self".to_owned())),
        );
    }
    let visibility = visibility_range(&item);
    if visibility.is_empty() && to.lodging.path != source.path {
        edits.push((visibility, "pub(crate) ".into()));
    }
    // `&mut self` and `customer: &mut Customer` hold their object in the same way.
    let holding = |declaration: &str| match declaration.split_once(':').map_or(declaration, |(_, of)| of.trim_start()) {
        it if it.starts_with('&') && it.contains("mut ") => "&mut ",
        it if it.starts_with('&') => "&",
        _ => "",
    };
    let own = function.receiver().map(|it| &source.text[it.range.clone()]).unwrap_or_default();
    require(!own.contains(':'), "its `self` has a type of its own")?;
    let former = to.former.map(|(name, class)| {
        format!("{}{name}: {}{class}", if own.starts_with("mut ") { "mut " } else { "" }, holding(own))
    });
    let receiver = (to.form == MemberForm::Method).then(|| format!("{}self", holding(to.holder)));
    Ok(Redeclared { edits, leading: receiver.into_iter().chain(former).collect(), receiver: "self" })
}
