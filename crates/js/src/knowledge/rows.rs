//! The form of a library's table.

/// Stands for the global scope among a library's modules.
pub(crate) const GLOBAL: &str = "globalThis";

pub(super) struct JsLibrary {
    /// The packages that offer these names.
    pub modules: &'static [&'static str],
    /// Each behaviour, and the names that have it, with spaces between. `default` is the module itself. `Math.*` is
    /// every name that starts so. `.stub` is a method of any value that is not plainly the project's own.
    /// `().min` is a method of whatever one of the library's functions gives.
    pub rows: &'static [(JsBehaviour, &'static str)],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum JsBehaviour {
    /// Loading the module does nothing that other code can tell.
    LoadsQuietly,
    /// A value that no program changes.
    Constant,

    /// A function that gives a primitive, from its arguments and what they hold.
    Computes,
    /// It gives a new object, from its arguments and what they hold.
    Builds,
    /// As `Builds`, and the result is an array or another standard collection.
    Lists,
    /// Gives the names of the members of its first argument.
    ListsKeys,
    /// Gives their values.
    ListsValues,
    /// As `Lists`, and it runs through its first argument.
    Collects,
    /// As `Builds`, and it throws on bad input.
    Parses,
    /// It changes nothing, and may give another answer each time.
    Varies,
    /// It changes its first argument and nothing else.
    ChangesFirst,
    /// It gives a new object, and calls none of the functions that it is given until that is used.
    Wraps,

    /// A decorator that changes nothing but what it decorates, and passes arguments on as they are.
    Decorates,
    /// A decorator that publishes a member's name, and takes another as `{ name }`.
    NamesField,
    /// The same for a column, whose name a naming strategy may put in snake case unless it is given.
    NamesColumn { is_snake_by_default: bool },
    /// A decorator that publishes or stores a class's name, and takes another as its first argument.
    NamesType,
    /// The same for a table, whose name is that of the class in snake case.
    NamesTable,
    /// A decorator or a base that makes a stored name of the item's name, unless it is given one of these options.
    StoresName(&'static str),

    /// What it is given leaves the program as data, or describes such data. What it gives comes from outside.
    Crosses,
    /// It stores the state that the function which it is given makes.
    Persists,
    /// A decorator of a method whose result is the answer to a request.
    Serves,
    /// A decorator of a parameter that is filled from a request.
    TakesRequest,
    /// It holds the value that it is given for the program, and reads none of its members by name.
    Keeps,
    /// It reads the keys of its options, and only hands those of the objects inside them back to the program.
    KeepsOptions,
    /// A function that takes an object and then the name of one of its members.
    LooksUp,
    /// It reads a member of each item of a collection, by a name that it is given.
    LooksUpInItems,
    /// As `LooksUp`, and it makes that member.
    Defines,
    /// It takes a class, or its prototype, and then the base.
    Inherits,
    /// It takes a specifier and gives that module.
    LoadsModule,
    /// It gives a function like `require`.
    MakesLoader,
    /// It takes a specifier and replaces that module in tests.
    MocksModule,
    /// The test runner moves its call to the top of the file.
    RunsFirst,
    /// It gives back what it is given.
    PassesOn,
    /// It looks at the functions and classes that it is given, and never calls them.
    OnlyLooks,
    /// The module's objects stay inside the calls that tests make on them.
    RunsTests,
}
