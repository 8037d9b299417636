//! The census of a Rust name, and what a rename needs besides it.

mod bind;
mod captures;
mod collisions;
mod complete;
mod exclusions;
mod family;
mod names;
mod outside;
mod shorthand;
mod unanswered;

pub(crate) use bind::bind;
pub(crate) use captures::captures;
pub(crate) use collisions::collisions;
pub(crate) use complete::complete;
pub(crate) use names::check_name;
pub(crate) use outside::give_up_outside_name;
pub(crate) use shorthand::shorten;
