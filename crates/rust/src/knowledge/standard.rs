//! The language and its standard library. A path is that of the definition, which is not always the public one.

use super::rows::{AttributeRole, DeriveRole, MacroBehaviour, MacroRow, RustBehaviour, RustLibrary, TypeRole};

/// The traits that code calls without naming them.
pub(crate) mod traits {
    pub const ALL: &str = "core alloc std";
    pub const ARITHMETIC: &str = "core::ops::arith core::ops::bit";
    pub const CLONE: &str = "core::clone alloc::borrow::ToOwned";
    pub const COMPARISON: &str = "core::cmp core::hash core::borrow";
    pub const COPY: &str = "core::marker::Copy";
    pub const DEBUG: &str = "fmt::Debug";
    pub const DEFAULT: &str = "core::default";
    pub const DEREF: &str = "core::ops::deref";
    pub const DISPLAY: &str = "fmt::Display";
    pub const DROP: &str = "core::ops::drop";
    pub const FORMAT: &str = "core::fmt";
    pub const INDEX: &str = "core::ops::index core::ops::deref";
    pub const ITERATION: &str = "core::iter";
}

pub(crate) const NUMBERS: &str = "i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f32 f64";

pub(crate) const PRELUDES: &str = "core::prelude std::prelude";

/// The names that need no import.
pub(crate) const PRELUDE: &str = "AsMut AsRef Box Clone Copy Debug Default DoubleEndedIterator Drop Eq Err \
    ExactSizeIterator Extend Fn FnMut FnOnce From FromIterator Hash Into IntoIterator Iterator None Ok Option Ord \
    PartialEq PartialOrd Result Send Sized Some String Sync ToOwned ToString TryFrom TryInto Unpin Vec align_of drop \
    size_of size_of_val";

/// Macros whose value depends on the module or the file that they stand in.
pub(crate) const OWN_PLACE_MACROS: [&str; 2] = ["module_path!", "file!"];

/// Functions that give the path of a type.
pub(crate) const TYPE_NAME_FUNCTIONS: [&str; 2] = ["type_name", "type_name_of_val"];

/// They work only on a value that other code has made.
pub(crate) const DERIVES_THAT_MAKE_NO_VALUE: &str = "Clone Copy Debug Eq Hash Ord PartialEq PartialOrd";

/// Attributes whose arguments name nothing in the project.
pub(crate) const ATTRIBUTES_WITHOUT_NAMES: &str = "allow warn deny forbid expect feature doc repr inline cfg";

/// The modules whose functions compute on what they are given, and touch nothing else.
const DATA: &str = "alloc::borrow alloc::boxed alloc::collections alloc::slice alloc::str alloc::string alloc::vec \
    core::array core::bool core::char core::clone core::cmp core::convert core::default core::f32 core::f64 core::fmt \
    core::iter core::marker core::mem core::num core::ops::range core::option core::result core::slice core::str \
    core::time core::tuple std::collections std::f32 std::f64 std::ffi::os_str";
const COUNTED: &str = "alloc::rc alloc::sync";
const CELLS: &str = "core::cell::Cell core::cell::RefCell core::cell::UnsafeCell core::sync::atomic \
    std::sync::poison::mutex::Mutex std::sync::poison::rwlock::RwLock";
const MACROS: &str = "core::macros alloc::macros std::macros";

pub(super) const ROWS: RustLibrary = RustLibrary {
    functions: &[
        ("core::option core::result", "unwrap expect unwrap_err expect_err", RustBehaviour::Panics),
        ("core::option core::result", "as_ref is_some is_none is_ok is_err", RustBehaviour::Builds),
        ("core::slice alloc::vec alloc::collections std::collections", "len is_empty iter", RustBehaviour::Builds),
        ("core::slice alloc::vec", "as_slice capacity first get last push pop", RustBehaviour::Builds),
        (DATA, "new with_capacity size_of", RustBehaviour::Builds),
        (DATA, "clone cloned copied into_owned to_owned to_vec", RustBehaviour::Calls(traits::CLONE)),
        (DATA, "to_string", RustBehaviour::Calls(traits::FORMAT)),
        (DATA, "default", RustBehaviour::Calls(traits::DEFAULT)),
        (DATA, "cmp contains contains_key eq get ne partial_cmp", RustBehaviour::Calls(traits::COMPARISON)),
        (DATA, "*", RustBehaviour::Calls(traits::ALL)),
        (COUNTED, "new clone as_ref ptr_eq", RustBehaviour::Builds),
        (COUNTED, "default from", RustBehaviour::Calls(traits::ALL)),
        (CELLS, "new", RustBehaviour::Builds),
        (CELLS, "default", RustBehaviour::Calls(traits::DEFAULT)),
        (CELLS, "get borrow load", RustBehaviour::ReadsShared),
        ("std::env", "var var_os", RustBehaviour::ReadsShared),
        (
            "std::path",
            "as_os_str as_path as_ref clone components default display ends_with extension file_name file_stem from \
             is_absolute is_relative join new parent pop push starts_with strip_prefix to_owned to_path_buf to_str \
             to_string_lossy with_extension with_file_name",
            RustBehaviour::Calls(traits::ALL),
        ),
    ],
    macros: &[
        MacroRow::new(
            MACROS,
            "cfg concat env include_bytes include_str option_env stringify",
            MacroBehaviour::Constant,
        ),
        MacroRow::new(MACROS, "vec", MacroBehaviour::Builds),
        MacroRow::new(MACROS, "format format_args", MacroBehaviour::Builds).formatting(0),
        MacroRow::new(MACROS, "matches", MacroBehaviour::Matches),
        MacroRow::new(MACROS, "write writeln", MacroBehaviour::Writes).formatting(1),
        MacroRow::new(MACROS, "print println eprint eprintln", MacroBehaviour::Acts).formatting(0),
        MacroRow::new(MACROS, "panic todo unimplemented unreachable", MacroBehaviour::Panics).formatting(0),
        MacroRow::new(MACROS, "assert", MacroBehaviour::Panics).formatting(1).evaluating(1),
        MacroRow::new(MACROS, "assert_eq assert_ne", MacroBehaviour::Panics).formatting(2).evaluating(2),
        MacroRow::new(MACROS, "debug_assert", MacroBehaviour::Panics).formatting(1).evaluating(0),
        MacroRow::new(MACROS, "debug_assert_eq debug_assert_ne", MacroBehaviour::Panics).formatting(2).evaluating(0),
    ],
    types: &[
        (
            "core::cmp core::fmt::Error core::marker core::num core::option::Option core::result::Result \
             core::time::Duration",
            TypeRole::Copied,
        ),
        (DATA, TypeRole::Owned),
        (COUNTED, TypeRole::Owned),
        ("alloc::alloc::Global std::hash::random std::path", TypeRole::Owned),
        (CELLS, TypeRole::Cell),
        ("core::cell::Ref core::cell::RefMut std::sync::poison::mutex std::sync::poison::rwlock", TypeRole::Guard),
    ],
    attributes: &[
        (
            "allow automatically_derived cfg clippy::* cold deny deprecated derive diagnostic::* doc expect forbid \
             ignore inline macro_export macro_use must_use non_exhaustive path repr rustfmt::* should_panic \
             target_feature track_caller warn",
            AttributeRole::Inert,
        ),
        ("default", AttributeRole::Helper),
        // Each asynchronous runtime has a `test` attribute of its own.
        ("*::test bench", AttributeRole::Test),
    ],
    derives: &[
        ("*::Debug", DeriveRole::Debug),
        ("*::Clone *::Copy *::Default *::Eq *::Hash *::Ord *::PartialEq *::PartialOrd", DeriveRole::Private),
    ],
};
