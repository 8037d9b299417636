//! RQ, also as Django has it.

use super::fact::{Fact::*, KnowledgeRows, NameForm, OutsideNaming};

const JOB: OutsideNaming = OutsideNaming::fixed("queued path", NameForm::WithModule);

pub(super) const ROWS: KnowledgeRows = &[
    ("rq.*", "job", &[Publishes(JOB)]),
    ("rq.Queue", "enqueue enqueue_at enqueue_call enqueue_in", &[Enqueues]),
    ("django_rq.*", "job", &[Publishes(JOB)]),
    ("django_rq.*", "enqueue", &[Enqueues]),
];
