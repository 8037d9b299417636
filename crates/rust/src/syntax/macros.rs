//! Macro calls and `macro_rules!` bodies, as tokens.

use std::ops::Range;

use ra_ap_syntax::{
    AstNode, Edition, Parse, SourceFile, SyntaxKind, SyntaxNode, SyntaxToken, T,
    ast::{self, HasModuleItem},
};

use super::{next_token, previous_token, range, token_range};

/// A call such as `a::name!(...)`, which may stand among another macro's arguments.
pub(crate) struct MacroInvocation {
    pub name: SyntaxToken,
    /// From the start of its path to the end of its arguments.
    pub range: Range<usize>,
    pub arguments: SyntaxNode,
}

/// The call of the macro whose name is this token.
pub(crate) fn call_at(name: &SyntaxToken) -> Option<MacroInvocation> {
    let bang = next_token(name).filter(|token| token.kind() == T![!] && name.kind() == SyntaxKind::IDENT)?;
    let arguments = next_token(&bang)?.parent().filter(|tree| range(tree).start >= token_range(&bang).end)?;
    let mut first = name.clone();
    while let Some(before) = first.prev_token().filter(|before| continues_path(before, &first)) {
        first = before;
    }
    let range = token_range(&first).start..range(&arguments).end;
    (arguments.kind() == SyntaxKind::TOKEN_TREE).then(|| MacroInvocation { name: name.clone(), range, arguments })
}

fn continues_path(before: &SyntaxToken, first: &SyntaxToken) -> bool {
    let is_colon = |token: &SyntaxToken| matches!(token.kind(), T![:] | T![::]);
    match before.kind() {
        T![::] => true,
        T![:] => is_colon(first) || before.prev_token().is_some_and(|token| is_colon(&token)),
        SyntaxKind::IDENT | T![crate] | T![self] | T![super] => is_colon(first),
        _ => false,
    }
}

/// The calls that have this token among their arguments, innermost first.
pub(crate) fn enclosing_call(token: &SyntaxToken) -> impl Iterator<Item = MacroInvocation> + use<> {
    let trees = token.parent_ancestors().take_while(|node| node.kind() == SyntaxKind::TOKEN_TREE);
    trees.filter_map(|tree| call_at(&previous_token(&previous_token(&tree.first_token()?)?)?))
}

/// Whether the token is an argument of a macro like `quote!` or `stringify!`, whose name holds `family`.
pub(crate) fn is_quoted(token: &SyntaxToken, family: &str) -> bool {
    enclosing_call(token).any(|call| call.name.text().contains(family))
}

/// The `macro_rules!` whose rules hold a token.
pub(crate) struct MacroAround {
    pub name: SyntaxToken,
    /// Whether the token is in what a rule writes, and not in what it matches.
    pub transcribed: bool,
}

/// The outermost one, since a macro that a macro defines exists only once the outer is expanded.
pub(crate) fn macro_around(token: &SyntaxToken) -> Option<MacroAround> {
    let trees: Vec<SyntaxNode> =
        token.parent_ancestors().take_while(|node| node.kind() == SyntaxKind::TOKEN_TREE).collect();
    trees.windows(2).rev().find_map(|pair| {
        let name = previous_token(&pair[1].first_token()?)?;
        let keyword = previous_token(&previous_token(&name)?)?;
        let transcribed = matches!(previous_token(&pair[0].first_token()?)?.kind(), T![>] | T![=>]);
        (keyword.text() == "macro_rules").then_some(MacroAround { name, transcribed })
    })
}

/// Parses `text` again with the wrappers of item-holding calls blanked out, until none is left.
pub(super) fn open(text: &str, mut parse: Parse<SourceFile>, edition: Edition) -> Parse<SourceFile> {
    let mut text = text.to_owned();
    loop {
        let mut wrappers = Vec::new();
        find_wrappers(&parse.syntax_node(), &text, edition, &mut wrappers);
        if wrappers.is_empty() {
            return parse;
        }
        for wrapper in wrappers {
            text.replace_range(wrapper.clone(), &" ".repeat(wrapper.len()));
        }
        parse = SourceFile::parse(&text, edition);
    }
}

fn find_wrappers(list: &SyntaxNode, text: &str, edition: Edition, wrappers: &mut Vec<Range<usize>>) {
    use SyntaxKind::{ASSOC_ITEM_LIST, EXTERN_BLOCK, EXTERN_ITEM_LIST, IMPL, ITEM_LIST, MODULE, TRAIT};
    for child in list.children() {
        if let MODULE | IMPL | TRAIT | EXTERN_BLOCK | ITEM_LIST | ASSOC_ITEM_LIST | EXTERN_ITEM_LIST = child.kind() {
            find_wrappers(&child, text, edition, wrappers);
        } else if let Some(call) = ast::MacroCall::cast(child) {
            let insides = item_blocks(&call, text, edition);
            let Some(last) = insides.last() else { continue };
            let starts = std::iter::once(range(call.syntax()).start).chain(insides.iter().map(|inside| inside.end));
            wrappers.extend(starts.zip(&insides).map(|(start, inside)| start..inside.start));
            wrappers.push(last.end..range(call.syntax()).end);
        }
    }
}

/// The insides of the call's arguments, or of the branches of a `cfg_if!`, if those are plain items.
fn item_blocks(call: &ast::MacroCall, text: &str, edition: Edition) -> Vec<Range<usize>> {
    let Some(arguments) = call.token_tree().filter(|tree| tree.right_delimiter_token().is_some()) else {
        return Vec::new();
    };
    let inside = |tree: &ast::TokenTree| range(tree.syntax()).start + 1..range(tree.syntax()).end - 1;
    let holds_items = |inside: &Range<usize>| {
        let parse = SourceFile::parse(text.get(inside.clone()).unwrap_or_default(), edition);
        parse.tree().items().next().is_some() && parse.errors().is_empty()
    };
    let first = arguments.syntax().first_token().and_then(|delimiter| next_token(&delimiter));
    let blocks = if first.is_some_and(|token| token.kind() == T![if]) {
        let trees = arguments.syntax().children().filter_map(ast::TokenTree::cast);
        trees.filter(|tree| tree.r_curly_token().is_some()).map(|tree| inside(&tree)).collect()
    } else {
        vec![inside(&arguments)]
    };
    blocks.into_iter().filter(holds_items).collect()
}
