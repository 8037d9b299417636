//! The things that a program is made of. Each knows its own file; what reaches further is a question to the `Program`.

mod class;
mod function;
mod value;
mod variable;

pub(crate) use class::{Ancestry, Class};
pub(crate) use function::{Function, FunctionUses, unpacks};
pub(crate) use value::{Certainty, Gap, Value, Values};
pub(crate) use variable::{Namespace, Target, Variable};
