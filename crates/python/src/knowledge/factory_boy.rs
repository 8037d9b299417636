//! factory_boy.

use super::fact::{Fact::*, KnowledgeRows, Service};

pub(super) const ROWS: KnowledgeRows = &[
    ("factory.*", "SubFactory", &[NamesClass]),
    ("factory.*", "DjangoModelFactory SQLAlchemyModelFactory", &[Serves(Service::MakesRows)]),
];
