//! A type alias and its uses.

use std::ops::Range;

use regraft_plan::Span;

use crate::placing::OuterName;

pub struct TypeAlias {
    /// The type that it stands for.
    pub value: Span,
    pub parameters: Vec<AliasParameter>,
    /// Those of the value and of the parameters' defaults.
    pub outer_names: Vec<OuterName>,
}

pub struct AliasParameter {
    pub uses: Vec<Range<usize>>,
    pub default: Option<Range<usize>>,
}

pub struct AliasUse {
    /// With its qualifier and its arguments.
    pub whole: Span,
    /// One for each parameter, up to the last that is given.
    pub arguments: Vec<Range<usize>>,
    /// What stands for an argument that is left to inference here.
    pub inferred: Option<&'static str>,
}
