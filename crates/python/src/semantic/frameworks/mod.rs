//! What an application's frameworks make of its definitions: tables, forms, routes, tasks and templates.
//!
//! ty sees none of this. To it `Order.objects.get()` is unknown and `order.customer` is a `ForeignKey`, because the
//! framework builds both as it runs. The answers here come from the rows in `knowledge` and from the declarations.

mod bases;
mod contexts;
mod exposure;
mod field_paths;
mod fields;
mod history;
mod models;
mod published;
mod registrations;
mod rows;
mod serialised;

pub(crate) use exposure::{Exposure, FieldListing};
pub(crate) use field_paths::FieldOwner;
pub(crate) use fields::{FieldDeclaration, declared};
pub(crate) use history::is_migration;
pub(crate) use models::ModelRelation;
pub(crate) use published::{Publication, RequestPart};
pub(crate) use rows::ClassRelation;
