//! The census of a Rust name, and what a rename needs besides it.

mod bind;
mod collisions;
mod complete;
mod family;
mod names;
mod unanswered;
mod wire;

pub(crate) use bind::bind;
pub(crate) use collisions::collisions;
pub(crate) use complete::complete;
pub(crate) use names::check_name;
