//! SQLAlchemy.

use super::fact::{Fact::*, KnowledgeRows, Store};

/// Functions and methods that start a query of the model that they are given.
pub(crate) const STARTS_QUERY: &str = "delete insert query select update";
/// Those that run a query, and give its rows or one of them.
pub(crate) const GIVES_ROWS: &str = "exec execute paginate scalars";
pub(crate) const GIVES_ROW: &str = "first_or_404 get get_one get_or_404 one_or_404 scalar";

pub(super) const ROWS: KnowledgeRows = &[
    ("sqlalchemy.*", "DeclarativeBase declarative_base", &[Stores(Store::SqlAlchemy), Registers]),
    ("sqlalchemy.*", "ForeignKey", &[NamesClass]),
    ("sqlalchemy.*", "relationship", &[NamesClass, RelatesToOne]),
    ("sqlalchemy.*", "Column mapped_column", &[Constant, MakesObject]),
    ("sqlalchemy.*", "validates", &[NamesField]),
    ("sqlalchemy.*", "hybrid_property", &[Property]),
    ("sqlalchemy_utils.*", "observes", &[NamesField]),
];
