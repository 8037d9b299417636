//! Operations, recipes, configuration and previews, and the loop that joins them:
//! plan, seek evidence, plan again, verify, commit.

pub mod graph;
pub mod specs;
pub mod transforms;

mod answers;
mod blame;
mod cache;
mod change;
mod config;
mod cursor;
mod doctor;
mod errands;
mod evidence;
mod formatters;
mod formatting;
mod history;
mod input;
mod operation;
mod options;
mod planning;
mod previews;
mod project;
mod recipe;
mod references;
mod reply;
mod revision;
mod unread;
mod untested;
mod warm;
mod work_tree;

pub use cache::{Cache, CacheUse};
pub use config::Config;
pub use cursor::{Cursor, NameAtCursor};
pub use doctor::{Diagnosis, InstalledEngine};
pub use history::{History, Recovered};
pub use input::{read_diff, read_input};
pub use operation::{CodeOperation, Operation, Patch};
pub use options::{Goal, Options};
pub use planning::Moment;
pub use project::Project;
pub use recipe::Recipe;
pub use references::References;
pub use regraft_refactor::{
    DeleteSymbol, Extract, ExtractAs, Inline, RenameSymbol, ReplaceUses,
    relocate::{MoveFile, MoveItem},
    signature::ChangeSignature,
    transform::Transform,
};
pub use regraft_rewrite::Rewrite;
pub use regraft_verify::{Changed, Gate, GateReport, GateResult, Problem, count};
pub use reply::{ErrorView, Nothing, PlanView, Reply, Status};
pub use revision::repository_prefix;
pub use unread::UNREAD_CAUSE;
pub use warm::WarmProjects;
