//! Click.

use super::fact::{Fact::*, KnowledgeRows, NameForm, OutsideNaming};

const COMMAND: OutsideNaming = OutsideNaming::by_first("command", NameForm::Dashed);

pub(super) const ROWS: KnowledgeRows = &[
    ("click", "command group", &[Filler, Defers, CalledByOthers, Publishes(COMMAND)]),
    ("click.Group", "command group", &[Publishes(COMMAND), Registers]),
    ("click", "option", &[Filler, CalledByOthers, DeclaresOption]),
    ("click", "argument help_option pass_context pass_obj version_option", &[Filler, CalledByOthers]),
    ("click", "Choice File FloatRange IntRange Path", &[Constant, MakesObject]),
];
