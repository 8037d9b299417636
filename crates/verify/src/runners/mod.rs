//! Which suites a plan calls for, how a run is set up, and the reports that belong to no one language.

mod files;
mod harness;
mod junit;
mod records;
mod select;
mod tally;
mod transcript;

pub(crate) use regraft_model::testing::{Reported, Suite, TestStatus};

pub(crate) use self::{
    harness::Harness,
    select::{TestSelection, affected, all, ground},
    tally::Tally,
    transcript::{Transcript, without_escapes},
};
