//! All that rust-analyzer is shown of the standard library when it loads one crate alone: the usual macros, each of
//! which only puts its arguments where they are read as the real one reads them.

pub mod prelude {
    pub mod rust_2015 {}
    pub mod rust_2018 {}
    pub mod rust_2021 {}
    pub mod rust_2024 {}
}

#[rustc_builtin_macro]
#[macro_export]
macro_rules! format_args { ($($text:tt)*) => {} }

/// Defines macros that take as many expressions as have a name here, and then a format string.
macro_rules! formatting {
    ($d:tt $($name:ident($($operand:ident)*))*) => {$(
        #[macro_export]
        macro_rules! $name {
            ($($d $operand:expr),* $d(,)?) => { ($($d $operand,)*) };
            ($($d $operand:expr,)* $d($d text:tt)+) => { ($($d $operand,)* $crate::format_args!($d($d text)+)) };
        }
    )*};
}

formatting! { $
    format() print() println() eprint() eprintln() panic() todo() unimplemented() unreachable()
    write(to) writeln(to) assert(a) debug_assert(a)
    assert_eq(a b) assert_ne(a b) debug_assert_eq(a b) debug_assert_ne(a b)
}

#[macro_export]
macro_rules! vec { ($($elements:tt)*) => { [$($elements)*] } }

#[macro_export]
macro_rules! matches {
    ($value:expr, $pattern:pat $(if $guard:expr)? $(,)?) => { match $value { $pattern $(if $guard)? => true, _ => false } };
}
