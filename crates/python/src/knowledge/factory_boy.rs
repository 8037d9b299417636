//! factory_boy.

use super::fact::{Fact::*, Rows, Service};

pub(super) const ROWS: Rows = &[
    ("factory.*", "SubFactory", &[NamesClass]),
    ("factory.*", "DjangoModelFactory SQLAlchemyModelFactory", &[Serves(Service::MakesRows)]),
];
