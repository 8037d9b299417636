//! What a change does to the loading of modules, in languages whose modules run.
//!
//! An import does two things: it binds a name, and it runs a module. Deleting the last reader of `audit` frees the name,
//! but if loading `audit` registers handlers, the import is still needed. Likewise `HOST = os.getenv("HOST")` means
//! something else once it has moved away from the `load_dotenv()` above it.
//!
//! A language lists each file's imports, and its top-level statements that touch shared state. From those, `steps`
//! works out in which order modules run. `keeping` brings back the loads that a plan would lose, `order` keeps moved
//! code behind its set-up, and `cycles` finds imports that would fail. A move hands one graph through all three.

mod arriving;
mod cycles;
mod keeping;
mod order;
mod steps;

pub(crate) use arriving::starts_acting;
pub(crate) use cycles::CycleCheck;
pub(crate) use keeping::{inherit_loads, keep_loads, keep_loads_in};
pub(crate) use order::keep_order;
pub(crate) use steps::ModuleGraph;
