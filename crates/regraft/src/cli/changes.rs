//! The commands that change code.

use std::path::PathBuf;

use clap::{
    Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
};
use regraft_engine::{
    ChangeSignature, CodeOperation, DeleteSymbol, Extract, ExtractAs, Inline, MoveFile, MoveItem, Patch, RenameSymbol,
    ReplaceUses, Rewrite,
};
use regraft_plan::Result;

use super::{flags::Flags, session::Session};

#[derive(Subcommand)]
pub enum ChangeCommand {
    /// Rename a symbol, with its whole family and every reference
    #[command(
        alias = "rename-symbol",
        after_help = "Examples:
  regraft rename BadParameter InvalidParameter
  regraft rename src/shop/cart.py::Cart.total.currency unit
  regraft rename src/cart.ts:14:9 amount --dry-run"
    )]
    Rename {
        /// A unique name, PATH::NAME, PATH:LINE:NAME, PATH:LINE:COLUMN, or the file of a component
        target: String,
        new_name: String,
        /// Also edit comments, prose and strings that spell the name
        #[arg(long)]
        mentions: bool,
        /// Rename this definition of the same name too, as duck-typed code needs
        #[arg(long, value_name = "TARGET")]
        with: Vec<String>,
        /// Leave a deprecated alias under the old name, for callers outside the project
        #[arg(long)]
        keep_old: bool,
        /// Also rename the files that are named after it: its own, its test, its story and its stylesheet
        #[arg(long)]
        files: bool,
        #[command(flatten)]
        flags: Flags,
    },
    /// Move top-level items to a new or existing file, or functions and methods to FILE::Class
    #[command(
        alias = "move-item",
        after_help = "Example:\n  regraft move shop/cart.py::total shop/cart.py::VAT shop/pricing.py"
    )]
    Move {
        #[arg(required = true, value_name = "TARGET")]
        targets: Vec<String>,
        file: String,
        /// Leave the old path working, by a re-export
        #[arg(long)]
        keep_export: bool,
        /// Leave the old path working, and mark it as deprecated
        #[arg(long, conflicts_with = "keep_export")]
        keep_old: bool,
        /// Take along the private items that nothing else uses
        #[arg(long)]
        with_helpers: bool,
        #[command(flatten)]
        flags: Flags,
    },
    /// Move a file, module or folder
    #[command(after_help = "Example:\n  regraft move-file src/utils.ts src/internal/text.ts")]
    MoveFile {
        from: String,
        to: String,
        /// If TO is an existing module, merge the two
        #[arg(long)]
        merge: bool,
        /// Leave a deprecated module at the old path, for callers outside the project
        #[arg(long)]
        keep_old: bool,
        #[command(flatten)]
        flags: Flags,
    },
    /// Add, remove, reorder or group parameters, in the whole family and every call
    #[command(after_help = "Examples:
  regraft change-signature utils.py::quote --add 'log: bool = False' --value True
  regraft change-signature src/eval.rs::matches --order version,request
  regraft change-signature geo.py::label --group lat,lon --as Point")]
    #[command(group = clap::ArgGroup::new("change").required(true).multiple(true))]
    ChangeSignature {
        target: String,
        /// A parameter to add, as the language writes it
        #[arg(long, value_name = "PARAM", group = "change")]
        add: Option<String>,
        /// What existing callers pass for it. As NAME=EXPR it goes by keyword, and may be for an old optional one
        #[arg(long, value_name = "EXPR", group = "change", allow_hyphen_values = true)]
        value: Option<String>,
        /// Pass the value only in this file, folder or glob
        #[arg(long = "path", value_name = "PATH", requires = "value")]
        paths: Vec<String>,
        /// A caller that gains the added parameter too, and passes it on
        #[arg(long, value_name = "TARGET", requires = "add")]
        through: Vec<String>,
        /// A parameter to remove
        #[arg(long, value_name = "NAME", group = "change")]
        remove: Option<String>,
        /// The parameters in their new order, without the receiver
        #[arg(long, value_name = "A,B,C", value_delimiter = ',', group = "change")]
        order: Vec<String>,
        /// Parameters that become the fields of one new type
        #[arg(long, value_name = "A,B", value_delimiter = ',', group = "change", requires = "type_name")]
        group: Vec<String>,
        /// The name of that type
        #[arg(long = "as", value_name = "TYPE", requires = "group")]
        type_name: Option<String>,
        /// Parameters that calls must pass by keyword
        #[arg(long, value_name = "A,B", value_delimiter = ',', group = "change")]
        keyword_only: Vec<String>,
        /// A new default. Calls that relied on the old one now pass it
        #[arg(long, value_name = "NAME=EXPR", group = "change")]
        default: Option<String>,
        #[command(flatten)]
        flags: Flags,
    },
    /// Remove definitions that nothing uses, with their imports and exports
    #[command(alias = "delete-symbol", after_help = "Example:\n  regraft delete shop/cart.py::old_total")]
    Delete {
        #[arg(required = true, value_name = "TARGET")]
        targets: Vec<String>,
        #[command(flatten)]
        flags: Flags,
    },
    /// Make a function, a variable or a constant of a range of code
    #[command(after_help = "Examples:
  regraft extract cart.py:14-19 subtotal
  regraft extract src/cart.ts:14:9-14:31 TAX_RATE --as constant --all
  regraft extract cart.py::total is_exempt --text 'item.kind in EXEMPT'")]
    Extract {
        /// PATH:LINE-LINE, or PATH:LINE:COLUMN-LINE:COLUMN with the end column excluded
        range: String,
        name: String,
        /// By default statements become a function, and an expression a variable
        #[arg(long = "as", value_name = "KIND", value_parser = extraction_kinds())]
        kind: Option<ExtractAs>,
        /// Also replace equal code that gives the same result
        #[arg(long)]
        all: bool,
        /// The code to extract, which RANGE must hold once; RANGE may then be PATH or PATH::FUNCTION
        #[arg(long, value_name = "CODE", allow_hyphen_values = true)]
        text: Option<String>,
        #[command(flatten)]
        flags: Flags,
    },
    /// Replace the uses of a variable, function, method or type alias by its value, body or type
    #[command(after_help = "Examples:
  regraft inline cart.py::Cart.subtotal
  regraft inline src/cart.ts:14:9
  regraft inline --deprecated")]
    Inline {
        /// The definition, for all its uses; or the position of one use, for that alone
        #[arg(required_unless_present = "deprecated")]
        target: Option<String>,
        /// Leave the definition where it is
        #[arg(long)]
        keep: bool,
        /// Leave every deprecated name that only forwards to another, the project's or a library's
        #[arg(long, conflicts_with_all = ["target", "keep"])]
        deprecated: bool,
        #[command(flatten)]
        flags: Flags,
    },
    /// Rewrite every use of a symbol, the project's or a library's, as a use of another or as an expression
    #[command(
        alias = "replace-uses",
        after_help = "Examples:
  regraft replace shop/cart.py::old_total shop/pricing.py::total
  regraft replace datetime.datetime.utcnow --with 'datetime.datetime.now(datetime.UTC)'
  regraft replace lodash::isNil --with 'value == null'"
    )]
    Replace {
        /// A target, or a library's name
        old: String,
        #[arg(required_unless_present = "with")]
        new: Option<String>,
        /// What a call becomes, in terms of the old parameters
        #[arg(long, value_name = "EXPR", conflicts_with = "new", allow_hyphen_values = true)]
        with: Option<String>,
        #[command(flatten)]
        flags: Flags,
    },
    /// Replace code that matches an ast-grep pattern or rule
    #[command(after_help = "Examples:
  regraft rewrite --lang python --pattern 'log.warn($$$A)' --to 'log.warning($$$A)'
  regraft rewrite --rule rules/no-var.yml")]
    Rewrite {
        /// python, javascript, typescript, tsx or rust
        #[arg(long, value_name = "L", required_unless_present = "rule")]
        lang: Option<String>,
        #[arg(long, value_name = "P", required_unless_present = "rule", allow_hyphen_values = true)]
        pattern: Option<String>,
        #[arg(long, value_name = "R", required_unless_present = "rule", allow_hyphen_values = true)]
        to: Option<String>,
        /// A YAML file of rules
        #[arg(long, value_name = "FILE", conflicts_with_all = ["lang", "pattern", "to"])]
        rule: Option<PathBuf>,
        /// Change only this file, folder or glob
        #[arg(long = "path", value_name = "PATH")]
        paths: Vec<String>,
        #[command(flatten)]
        flags: Flags,
    },
    /// Apply a unified or git diff through the gates
    #[command(after_help = "Example:\n  git diff main feature | regraft patch -")]
    Patch {
        /// The diff; - is standard input
        file: PathBuf,
        #[command(flatten)]
        flags: Flags,
    },
    /// Run the operations of a JSON or TOML recipe as one change
    #[command(after_help = r#"Example recipe:
  {"operations": [{"op": "rename-symbol", "target": "cart.py::total", "to": "amount"},
                  {"op": "move-file", "from": "cart.py", "to": "basket.py"}]}"#)]
    Run {
        /// The recipe; - is standard input
        recipe: PathBuf,
        #[command(flatten)]
        flags: Flags,
    },
    /// Check and write a previewed plan, once, within 600 seconds
    #[command(after_help = "Example:\n  regraft apply 9f3a1c7b --include report.py:8:17")]
    Apply {
        id: String,
        #[command(flatten)]
        flags: Flags,
    },
}

fn extraction_kinds() -> impl TypedValueParser<Value = ExtractAs> {
    let named = |name: String| ExtractAs::ALL.into_iter().find(|kind| kind.as_str() == name).ok_or("no such kind");
    PossibleValuesParser::new(ExtractAs::ALL.map(ExtractAs::as_str)).try_map(named)
}

impl ChangeCommand {
    pub fn run(self, session: &Session) -> Result<u8> {
        let (operation, flags) = match self {
            Self::Apply { id, flags } => return session.apply(&id, &flags),
            Self::Run { recipe, flags } => return session.run_recipe(&recipe, &flags),
            Self::Rename { target, new_name, mentions, with, keep_old, files, flags } => (
                CodeOperation::RenameSymbol(RenameSymbol { target, to: new_name, mentions, with, keep_old, files }),
                flags,
            ),
            Self::Move { targets, file, keep_export, keep_old, with_helpers, flags } => {
                (CodeOperation::MoveItem(MoveItem { targets, to: file, keep_export, keep_old, with_helpers }), flags)
            }
            Self::MoveFile { from, to, merge, keep_old, flags } => {
                (CodeOperation::MoveFile(MoveFile { from, to, merge, keep_old }), flags)
            }
            Self::ChangeSignature {
                target,
                add,
                value,
                paths,
                through,
                remove,
                order,
                group,
                type_name,
                keyword_only,
                default,
                flags,
            } => {
                let [order, group, keyword_only] =
                    [order, group, keyword_only].map(|names| names.iter().map(|name| name.trim().into()).collect());
                let change = ChangeSignature {
                    target,
                    add,
                    value,
                    remove,
                    order,
                    paths,
                    through,
                    group,
                    type_name,
                    keyword_only,
                    default,
                };
                (CodeOperation::ChangeSignature(change), flags)
            }
            Self::Delete { targets, flags } => (CodeOperation::DeleteSymbol(DeleteSymbol { targets }), flags),
            Self::Extract { range, name, kind, all, text, flags } => {
                (CodeOperation::Extract(Extract { range, name, kind, all, text }), flags)
            }
            Self::Inline { target, keep, deprecated, flags } => {
                (CodeOperation::Inline(Inline { target: target.unwrap_or_default(), keep, deprecated }), flags)
            }
            Self::Replace { old, new, with, flags } => {
                (CodeOperation::ReplaceUses(ReplaceUses { old, new, with }), flags)
            }
            Self::Rewrite { lang, pattern, to, rule, paths, flags } => {
                let rule = rule.map(|file| session.input(&file)).transpose()?;
                (CodeOperation::Rewrite(Rewrite { lang, pattern, to, rule, paths }), flags)
            }
            Self::Patch { file, flags } => (CodeOperation::Patch(Patch { diff: session.diff(&file)? }), flags),
        };
        session.change(&[operation.into()], &flags)
    }
}
