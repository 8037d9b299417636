//! Celery.

use super::fact::{Fact::*, KnowledgeRows, NameForm, OutsideNaming};

const TASK: OutsideNaming = OutsideNaming::by_keyword("task name", NameForm::WithModule, "name");

pub(super) const ROWS: KnowledgeRows = &[
    ("celery", "Celery", &[KeepsRegistrations]),
    ("celery", "shared_task", &[Publishes(TASK), Registers]),
    ("celery.Celery", "task", &[Publishes(TASK), Registers]),
];
