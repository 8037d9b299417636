//! Celery.

use super::fact::{Fact::*, NameForm, Naming, Rows};

const TASK: Naming = Naming::by_keyword("task name", NameForm::WithModule, "name");

pub(super) const ROWS: Rows = &[
    ("celery", "Celery", &[KeepsRegistrations]),
    ("celery", "shared_task", &[Publishes(TASK), Registers]),
    ("celery.Celery", "task", &[Publishes(TASK), Registers]),
];
