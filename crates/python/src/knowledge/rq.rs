//! RQ, also as Django has it.

use super::fact::{Fact::*, NameForm, Naming, Rows};

const JOB: Naming = Naming::fixed("queued path", NameForm::WithModule);

pub(super) const ROWS: Rows = &[
    ("rq.*", "job", &[Publishes(JOB)]),
    ("rq.Queue", "enqueue enqueue_at enqueue_call enqueue_in", &[Enqueues]),
    ("django_rq.*", "job", &[Publishes(JOB)]),
    ("django_rq.*", "enqueue", &[Enqueues]),
];
