//! Typer.

use super::fact::{Fact::*, KnowledgeRows, NameForm, OutsideNaming};

pub(super) const ROWS: KnowledgeRows = &[
    (
        "typer.Typer",
        "command",
        &[Publishes(OutsideNaming::by_first("command", NameForm::Dashed)), PublishesParameters, Registers],
    ),
    ("typer.Typer", "callback", &[PublishesParameters]),
];
