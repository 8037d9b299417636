//! `clap`.

use super::rows::{AttributeRole, DeriveRole, RustLibrary};

pub(super) const ROWS: RustLibrary = RustLibrary {
    attributes: &[("arg clap command group value", AttributeRole::Helper)],
    derives: &[
        ("clap::Parser clap::Args clap::Subcommand", DeriveRole::Arguments),
        ("clap::ValueEnum", DeriveRole::Values),
    ],
    ..RustLibrary::EMPTY
};
