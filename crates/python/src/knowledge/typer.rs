//! Typer.

use super::fact::{Fact::*, NameForm, Naming, Rows};

pub(super) const ROWS: Rows = &[
    (
        "typer.Typer",
        "command",
        &[Publishes(Naming::by_first("command", NameForm::Dashed)), PublishesParameters, Registers],
    ),
    ("typer.Typer", "callback", &[PublishesParameters]),
];
