//! Tagged and public items in Rust.

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use regraft_plan::{Hash, Text};
use syn::{Attribute, Ident, ImplItem, ItemImpl, ItemMacro, TraitItem, Visibility, spanned::Spanned};

use super::{IndexItem, PublicItem, Scan, Verb, rust_tag};
use crate::outline::Flaw;

pub fn scan(module: &str, text: &Text) -> Scan {
    let mut walk = TagWalk::default();
    // syn drops a shebang line, which would shift every offset after it.
    let shebang = if text.starts_with("#!") && !text.starts_with("#![") { text.line(1).len() } else { 0 };
    match syn::parse_file(&(" ".repeat(shebang) + &text[shebang..])) {
        Ok(file) => walk.items(&file.items, module, true),
        Err(cause) => {
            let (line, message) = (cause.span().start().line, cause.to_string());
            walk.scan.flaws.push(Flaw { code: "unparseable-source", line, message });
            walk.scan.malformed.push(0..text.len());
        }
    }
    // Otherwise each thread keeps the text of every file that it ever parsed.
    proc_macro2::extra::invalidate_current_thread_spans();
    walk.finish()
}

#[derive(Default)]
struct TagWalk {
    scan: Scan,
}

impl TagWalk {
    fn items(&mut self, items: &[syn::Item], module: &str, needs_tags: bool) {
        use syn::Item as I;
        for item in items {
            self.scan.commands.note(item);
            let (attributes, visibility, name, kind) = match item {
                I::Fn(it) => (&it.attrs, &it.vis, &it.sig.ident, "fn"),
                I::Struct(it) => (&it.attrs, &it.vis, &it.ident, "struct"),
                I::Enum(it) => (&it.attrs, &it.vis, &it.ident, "enum"),
                I::Union(it) => (&it.attrs, &it.vis, &it.ident, "union"),
                I::Trait(it) => (&it.attrs, &it.vis, &it.ident, "trait"),
                I::Const(it) => (&it.attrs, &it.vis, &it.ident, "const"),
                I::Static(it) => (&it.attrs, &it.vis, &it.ident, "static"),
                I::Type(it) => (&it.attrs, &it.vis, &it.ident, "type"),
                I::Mod(it) => (&it.attrs, &it.vis, &it.ident, "mod"),
                I::Impl(block) => {
                    self.implementation(block, module);
                    continue;
                }
                I::Macro(call) => {
                    self.scope(call, module);
                    continue;
                }
                _ => continue,
            };
            let symbol = format!("{module}::{name}");
            self.tagged(attributes, item, &symbol, kind);
            let offered = ["fn", "struct", "enum", "trait", "type"].contains(&kind);
            if needs_tags && offered && matches!(visibility, Visibility::Public(_)) {
                let offset = name.span().byte_range().start;
                self.scan.exports.push(PublicItem { symbol: symbol.clone(), offset, covered: false });
            }
            match item {
                I::Mod(syn::ItemMod { content: Some((_, inner)), .. }) => {
                    let is_offered = matches!(visibility, Visibility::Public(_)) && !attributes.iter().any(is_cfg_test);
                    self.items(inner, &symbol, needs_tags && is_offered);
                }
                I::Trait(it) => it.items.iter().for_each(|member| {
                    if let TraitItem::Fn(method) = member {
                        self.tagged(&method.attrs, method, &format!("{symbol}::{}", method.sig.ident), "fn");
                    }
                }),
                _ => {}
            }
        }
    }

    fn implementation(&mut self, block: &ItemImpl, module: &str) {
        let compact = |tokens: &dyn ToTokens| tokens.to_token_stream().to_string().replace(' ', "");
        let owner = compact(&block.self_ty);
        let of_trait = block.trait_.as_ref().map(|(_, path, _)| format!("{} for ", compact(path))).unwrap_or_default();
        self.tagged(&block.attrs, block, &format!("{module}::<impl {of_trait}{owner}>"), "impl");
        for member in &block.items {
            if let ImplItem::Fn(method) = member {
                self.tagged(&method.attrs, method, &format!("{module}::{owner}::{}", method.sig.ident), "fn");
            }
        }
    }

    fn scope(&mut self, call: &ItemMacro, module: &str) {
        if last_name(&call.mac.path).is_none_or(|name| name != "scope") {
            return;
        }
        match rust_tag::parse(call.mac.tokens.clone(), Some(Verb::Implements), module, call.mac.span().start().line) {
            Ok(tag) => {
                self.scan.tags.push(tag);
                self.scan.items.push(code_item(call, module, "mod"));
            }
            Err(_) => self.scan.malformed.push(call.span().byte_range()),
        }
    }

    fn tagged(&mut self, attributes: &[Attribute], item: &dyn ToTokens, symbol: &str, kind: &'static str) {
        let known = self.scan.tags.len();
        for attribute in attributes {
            let (implied, code) = match last_name(attribute.path()) {
                Some(name) if name == "spec" => (None, "invalid-spec-attr"),
                Some(name) if name == "verifies" => (Some(Verb::Verifies), "invalid-verifies-attr"),
                _ => continue,
            };
            let line = attribute.pound_token.span.start().line;
            let arguments = attribute.meta.require_list().map(|list| list.tokens.clone());
            match arguments.and_then(|arguments| rust_tag::parse(arguments, implied, symbol, line)) {
                Ok(tag) => self.scan.tags.push(tag),
                Err(cause) => {
                    self.scan.flaws.push(Flaw { code, line, message: cause.to_string() });
                    self.scan.malformed.push(attribute.span().byte_range());
                }
            }
        }
        if self.scan.tags.len() > known {
            self.scan.items.push(code_item(item, symbol, kind));
        }
    }

    fn finish(mut self) -> Scan {
        let Scan { exports, tags, items, .. } = &mut self.scan;
        for export in exports {
            let inside = |module: &str| export.symbol.strip_prefix(module).is_some_and(|rest| rest.starts_with("::"));
            export.covered = tags.iter().any(|tag| tag.symbol == export.symbol)
                || items.iter().any(|item| item.kind == "mod" && inside(&item.symbol));
        }
        self.scan
    }
}

pub fn code_item(item: &dyn ToTokens, symbol: &str, kind: &'static str) -> IndexItem {
    let (tokens, mut bytes) = (item.to_token_stream(), Vec::new());
    let span = tokens.span();
    encode(tokens, &mut bytes);
    let fingerprint = Some(format!("tok1:{}", Hash::of(bytes)));
    IndexItem { symbol: symbol.into(), kind, line: span.start().line, end_line: Some(span.end().line), fingerprint }
}

fn encode(tokens: TokenStream, bytes: &mut Vec<u8>) {
    fn sized(mark: u8, text: &str, bytes: &mut Vec<u8>) {
        bytes.push(mark);
        bytes.extend((text.len() as u64).to_le_bytes());
        bytes.extend(text.as_bytes());
    }
    for token in tokens {
        match token {
            TokenTree::Ident(name) => sized(b'I', &name.to_string(), bytes),
            TokenTree::Literal(literal) => sized(b'L', &literal.to_string(), bytes),
            TokenTree::Punct(mark) => {
                sized(b'P', &mark.as_char().to_string(), bytes);
                bytes.push(if mark.spacing() == Spacing::Joint { b'J' } else { b'A' });
            }
            TokenTree::Group(group) => {
                let opener = match group.delimiter() {
                    Delimiter::Parenthesis => "(",
                    Delimiter::Brace => "{",
                    Delimiter::Bracket => "[",
                    Delimiter::None => "",
                };
                sized(b'G', opener, bytes);
                encode(group.stream(), bytes);
                bytes.push(b'C');
            }
        }
    }
}

pub fn last_name(path: &syn::Path) -> Option<&Ident> {
    path.segments.last().map(|segment| &segment.ident)
}

fn is_cfg_test(attribute: &Attribute) -> bool {
    attribute.path().is_ident("cfg")
        && attribute.meta.require_list().is_ok_and(|list| list.tokens.to_string().contains("test"))
}
