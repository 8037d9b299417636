//! The top-level subcommands of a clap program, which the index lists as items.

use proc_macro2::TokenTree;
use syn::{Attribute, Lit};

use super::{
    IndexItem, Scan,
    rust::{code_item, last_name},
};

/// One file's part: the program and its enum of commands may be in different files of a crate.
#[derive(Debug, Default)]
pub struct Commands {
    /// The program's name, if it gives one, and the type of its subcommand.
    programs: Vec<(Option<String>, String)>,
    /// An enum's name, and one of its variants under the name that is typed.
    variants: Vec<(String, IndexItem)>,
}

impl Commands {
    pub(super) fn note(&mut self, item: &syn::Item) {
        match item {
            syn::Item::Struct(program) if says(&program.attrs, "Parser") => {
                let field = program.fields.iter().find(|field| says(&field.attrs, "subcommand"));
                let kind = field.and_then(|field| innermost_name(&field.ty));
                self.programs.extend(kind.map(|kind| (given_name(&program.attrs), kind)));
            }
            syn::Item::Enum(commands) if says(&commands.attrs, "Subcommand") => {
                for variant in &commands.variants {
                    let name = given_name(&variant.attrs).unwrap_or_else(|| kebab_case(&variant.ident.to_string()));
                    self.variants.push((commands.ident.to_string(), code_item(variant, &name, "command")));
                }
            }
            _ => {}
        }
    }
}

/// The commands that `scan` defines for the programs among `siblings`, the files of its crate.
pub(crate) fn command_items<'a>(
    crate_name: &str,
    scan: &Scan,
    siblings: impl Iterator<Item = &'a Scan>,
) -> Vec<IndexItem> {
    if scan.commands.variants.is_empty() {
        return Vec::new();
    }
    let mut items = Vec::new();
    for (program, kind) in siblings.flat_map(|sibling| &sibling.commands.programs) {
        for (_, item) in scan.commands.variants.iter().filter(|(owner, _)| owner == kind) {
            let symbol = format!("{} {}", program.as_deref().unwrap_or(crate_name), item.symbol);
            items.push(IndexItem { symbol, ..item.clone() });
        }
    }
    items
}

/// The top-level tokens inside each `derive`, `command` and `clap` attribute.
fn arguments(attributes: &[Attribute]) -> Vec<TokenTree> {
    let known =
        |attribute: &&Attribute| ["derive", "command", "clap"].iter().any(|name| attribute.path().is_ident(name));
    let lists = attributes.iter().filter(known).filter_map(|attribute| attribute.meta.require_list().ok());
    lists.flat_map(|list| list.tokens.clone()).collect()
}

fn says(attributes: &[Attribute], word: &str) -> bool {
    arguments(attributes).iter().any(|token| matches!(token, TokenTree::Ident(name) if name == word))
}

fn given_name(attributes: &[Attribute]) -> Option<String> {
    arguments(attributes).windows(3).find_map(|tokens| match tokens {
        [TokenTree::Ident(key), _, TokenTree::Literal(value)] if key == "name" => match Lit::new(value.clone()) {
            Lit::Str(name) => Some(name.value()),
            _ => None,
        },
        _ => None,
    })
}

/// The `Command` of `Option<cli::Command>`.
fn innermost_name(kind: &syn::Type) -> Option<String> {
    let syn::Type::Path(path) = kind else { return None };
    if let syn::PathArguments::AngleBracketed(generic) = &path.path.segments.last()?.arguments
        && let Some(syn::GenericArgument::Type(inner)) = generic.args.first()
    {
        return innermost_name(inner);
    }
    last_name(&path.path).map(ToString::to_string)
}

fn kebab_case(name: &str) -> String {
    let (letters, mut words): (Vec<char>, _) = (name.chars().collect(), String::new());
    for (at, letter) in letters.iter().enumerate() {
        let after_lower = at > 0 && !letters[at - 1].is_uppercase();
        let before_lower = at > 0 && letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        words.extend((letter.is_uppercase() && (after_lower || before_lower)).then_some('-'));
        words.extend(letter.to_lowercase());
    }
    words
}
