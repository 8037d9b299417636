//! What can be done at a cursor. An operation reaches every editor by a row here.

use heck::ToSnakeCase;
use regraft_engine::{Cursor, ExtractAs, NameAtCursor, graph::Kind};
use regraft_plan::{Result, Span};
use serde_json::{Value, json};

use super::{edits::EditAnchor, view::EditorView};

pub struct Action {
    pub id: &'static str,
    /// The protocol's kind.
    pub kind: &'static str,
    /// `{}` stands for what it works on.
    pub title: &'static str,
    pub scope: ActionScope,
    /// The offers at a cursor, or why there is none.
    pub offers: fn(&Cursor) -> Offers,
    pub questions: &'static [ActionQuestion],
    /// From the code that it works on, and the offer's answers followed by the user's.
    pub operation: fn(&EditAnchor, &[String]) -> Value,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ActionScope {
    Anywhere,
    /// Too common to light a bulb for, so it is listed only when the user asks.
    OnRequest,
    /// Other editors have a key of their own for it.
    Panel,
}

pub type Offers = Result<Vec<ActionOffer>, &'static str>;

pub struct ActionOffer {
    /// How the title names it.
    pub label: String,
    pub subject: Span,
    pub answers: Vec<String>,
}

pub struct ActionQuestion {
    pub prompt: &'static str,
    /// What the input starts with.
    pub prefill: fn(&EditorView, &EditAnchor) -> Result<String>,
    pub need: ActionNeed,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ActionNeed {
    Answer,
    /// It may be left empty.
    Optional,
    /// The prefill will do in an editor that cannot ask.
    Placeholder,
}

const CALLABLE: &[Kind] = &[Kind::Function, Kind::Method, Kind::Class];
const INLINABLE: &[Kind] = &[Kind::Local, Kind::Variable, Kind::Function, Kind::Method, Kind::TypeAlias];

pub static RENAME: Action = Action {
    id: "rename",
    kind: "refactor.rewrite.rename",
    title: "Rename {} with a preview…",
    scope: ActionScope::Panel,
    offers: |cursor| at_name(cursor, |_| true, "the cursor is not on a name"),
    questions: &[ActionQuestion {
        prompt: "The new name",
        prefill: |_, at| Ok(at.code().into()),
        need: ActionNeed::Answer,
    }],
    operation: |at, answers| json!({"op": "rename-symbol", "target": at.place(), "to": answers[0]}),
};

pub static ACTIONS: &[&Action] = &[
    &RENAME,
    &Action {
        id: "extract-function",
        kind: "refactor.extract.function",
        title: "Extract a function…",
        scope: ActionScope::Anywhere,
        offers: |cursor| at_selection(cursor, ExtractAs::Function),
        questions: &[NAME],
        operation: extract,
    },
    &Action {
        id: "extract-variable",
        kind: "refactor.extract.variable",
        title: "Extract a variable…",
        scope: ActionScope::Anywhere,
        offers: |cursor| at_selection(cursor, ExtractAs::Variable),
        questions: &[NAME],
        operation: extract,
    },
    &Action {
        id: "extract-constant",
        kind: "refactor.extract.constant",
        title: "Extract a constant…",
        scope: ActionScope::Anywhere,
        offers: |cursor| at_selection(cursor, ExtractAs::Constant),
        questions: &[ActionQuestion { prefill: |_, at| Ok(unused_name(at, "EXTRACTED")), ..NAME }],
        operation: extract,
    },
    &Action {
        id: "inline",
        kind: "refactor.inline",
        title: "Inline {}",
        scope: ActionScope::Anywhere,
        offers: |cursor| at_name(cursor, |it| it.may_be(INLINABLE), "the cursor is not on a variable or a function"),
        questions: &[],
        operation: |at, _| json!({"op": "inline", "target": at.place()}),
    },
    &Action {
        id: "replace",
        kind: "refactor.rewrite.replace",
        title: "Replace the uses of {}…",
        scope: ActionScope::OnRequest,
        offers: |cursor| at_name(cursor, |it| it.may_be(CALLABLE), "the cursor is not on a function or a class"),
        questions: &[ActionQuestion { prompt: "What to use in its place", ..TEXT }],
        operation: |at, answers| json!({"op": "replace-uses", "old": at.place(), "new": answers[0]}),
    },
    &Action {
        id: "move",
        kind: "refactor.move",
        title: "Move {} to…",
        scope: ActionScope::Anywhere,
        offers: |cursor| {
            at_definition(cursor, |kind, is_top_level| kind == Kind::Method || is_top_level && kind != Kind::Alias)
        },
        questions: &[ActionQuestion { prompt: "The file, new or existing, or FILE::Class", ..PATH }],
        operation: |at, answers| json!({"op": "move-item", "targets": [at.place()], "to": answers[0]}),
    },
    &Action {
        id: "move-to-new-file",
        kind: "refactor.move.newFile",
        title: "Move {} to a new file",
        scope: ActionScope::Anywhere,
        offers: |cursor| at_definition(cursor, |kind, is_top_level| is_top_level && kind != Kind::Alias),
        questions: &[],
        operation: |at, _| json!({"op": "move-item", "targets": [at.place()], "to": file_named_after(at)}),
    },
    &Action {
        id: "move-file",
        kind: "refactor.move.file",
        title: "Move this file to…",
        scope: ActionScope::OnRequest,
        offers: |cursor| Ok(vec![whole_file(cursor, "", Vec::new())]),
        questions: &[PATH],
        operation: |at, answers| json!({"op": "move-file", "from": at.path, "to": answers[0]}),
    },
    &Action {
        id: "add-parameter",
        kind: "refactor.rewrite.signature.add",
        title: "Add a parameter to {}…",
        scope: ActionScope::Anywhere,
        offers: at_function,
        questions: &[
            ActionQuestion { prompt: "The parameter, as a definition writes it", ..TEXT },
            ActionQuestion {
                prompt: "What existing calls pass; empty for its default",
                need: ActionNeed::Optional,
                ..TEXT
            },
        ],
        operation: |at, answers| {
            let value = Some(&answers[1]).filter(|value| !value.is_empty());
            json!({"op": "change-signature", "target": at.place(), "add": answers[0], "value": value})
        },
    },
    &Action {
        id: "remove-parameter",
        kind: "refactor.rewrite.signature.remove",
        title: "Remove the parameter {}",
        scope: ActionScope::Anywhere,
        offers: at_parameter,
        questions: &[],
        operation: remove_parameter,
    },
    &Action {
        id: "remove-a-parameter",
        kind: "refactor.rewrite.signature.remove",
        title: "Remove a parameter of {}…",
        scope: ActionScope::Anywhere,
        offers: at_function,
        questions: &[ActionQuestion { prompt: "The parameter's name", ..TEXT }],
        operation: remove_parameter,
    },
    &Action {
        id: "reorder-parameters",
        kind: "refactor.rewrite.signature.reorder",
        title: "Reorder the parameters of {}…",
        scope: ActionScope::Anywhere,
        offers: at_function,
        questions: &[ActionQuestion { prompt: "The names in their new order, with commas", ..PARAMETERS }],
        operation: |at, answers| json!({"op": "change-signature", "target": at.place(), "order": names(&answers[0])}),
    },
    &Action {
        id: "group-parameters",
        kind: "refactor.rewrite.signature.group",
        title: "Group parameters of {} in a new type…",
        scope: ActionScope::OnRequest,
        offers: at_function,
        questions: &[
            ActionQuestion { prompt: "The names to group, with commas", ..PARAMETERS },
            ActionQuestion { prompt: "The type's name", ..TEXT },
        ],
        operation: |at, answers| json!({"op": "change-signature", "target": at.place(), "group": names(&answers[0]), "as": answers[1]}),
    },
    &Action {
        id: "delete",
        kind: "refactor.rewrite.delete",
        title: "Delete {} if nothing uses it",
        scope: ActionScope::Anywhere,
        offers: |cursor| at_definition(cursor, |kind, _| !matches!(kind, Kind::Parameter | Kind::TypeParameter)),
        questions: &[],
        operation: |at, _| json!({"op": "delete-symbol", "targets": [at.place()]}),
    },
    &Action {
        id: "transform",
        kind: "refactor.rewrite.transform",
        title: "Run {} on this file",
        scope: ActionScope::OnRequest,
        offers: |cursor| Ok(cursor.transforms.iter().map(|it| whole_file(cursor, it.id, vec![it.id.into()])).collect()),
        questions: &[],
        operation: |at, answers| json!({"op": "transform", "ids": answers, "paths": [at.path]}),
    },
];

const TEXT: ActionQuestion = ActionQuestion { prompt: "", prefill: |_, _| Ok(String::new()), need: ActionNeed::Answer };
const NAME: ActionQuestion = ActionQuestion {
    prompt: "Its name",
    prefill: |_, at| Ok(unused_name(at, "extracted")),
    need: ActionNeed::Placeholder,
};
const PARAMETERS: ActionQuestion =
    ActionQuestion { prefill: |view, at| Ok(view.project.parameters(&at.place().to_string())?.join(", ")), ..TEXT };
const PATH: ActionQuestion =
    ActionQuestion { prompt: "The new path, from the project root", prefill: |_, at| Ok(at.path.to_string()), ..TEXT };

fn at_selection(cursor: &Cursor, kind: ExtractAs) -> Offers {
    if cursor.extractions.contains(&kind) {
        return Ok(vec![ActionOffer {
            label: String::new(),
            subject: cursor.selection.clone(),
            answers: vec![kind.as_str().into()],
        }]);
    }
    Err("select a whole expression, or whole statements of one block")
}

fn at_name(cursor: &Cursor, fits: impl Fn(&NameAtCursor) -> bool, otherwise: &'static str) -> Offers {
    let name = cursor.name.as_ref().filter(|name| fits(name)).ok_or(otherwise)?;
    let label = format!("`{}`", &cursor.text[name.span.range()]);
    Ok(vec![ActionOffer { label, subject: name.span.clone(), answers: Vec::new() }])
}

/// `fits` is given the definition's kind, and whether it is at the top level.
fn at_definition(cursor: &Cursor, fits: fn(Kind, bool) -> bool) -> Offers {
    let is_fit = |name: &NameAtCursor| name.defined_here().is_some_and(|it| fits(it.kind, it.names.len() == 1));
    at_name(cursor, is_fit, "the cursor is not on the name of such a definition")
}

fn at_function(cursor: &Cursor) -> Offers {
    at_name(cursor, |name| name.may_be(CALLABLE), "the cursor is not on the name of a function")
}

fn at_parameter(cursor: &Cursor) -> Offers {
    let found = cursor.name.as_ref().and_then(|name| Some((&cursor.text[name.span.range()], name.function.clone()?)));
    let (name, subject) = found.ok_or("the cursor is not on a parameter")?;
    Ok(vec![ActionOffer { label: format!("`{name}`"), subject, answers: vec![name.into()] }])
}

fn whole_file(cursor: &Cursor, label: &str, answers: Vec<String>) -> ActionOffer {
    ActionOffer { label: label.into(), subject: Span::new(&cursor.selection.path, 0..0), answers }
}

fn extract(code: &EditAnchor, answers: &[String]) -> Value {
    json!({"op": "extract", "range": code.extent(), "as": answers[0], "name": answers[1]})
}

/// `stem`, with a number if the file spells it already.
fn unused_name(code: &EditAnchor, stem: &str) -> String {
    let mut names = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}{number}")));
    names.find(|name| !code.text.contains(name)).unwrap_or_default()
}

fn names(list: &str) -> Vec<&str> {
    list.split(',').map(str::trim).collect()
}

fn remove_parameter(function: &EditAnchor, answers: &[String]) -> Value {
    json!({"op": "change-signature", "target": function.place(), "remove": answers[0]})
}

/// Beside the definition's own file, and in snake case if that file's name has no capital.
fn file_named_after(definition: &EditAnchor) -> String {
    let (path, name) = (&definition.path, definition.code());
    let stem = if path.stem().contains(char::is_uppercase) { name.into() } else { name.to_snake_case() };
    format!("{}/{stem}.{}", path.parent(), path.extension())
}
