//! What a row can say.

/// A module, names in it with spaces between, and what holds for each.
pub(super) type KnowledgeRows = &'static [(&'static str, &'static str, &'static [Fact])];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fact {
    // What a call does. A function that has one of the first four does nothing but what its row says.
    /// It gives a value without looking inside its arguments, as `isinstance` does.
    Constant,
    /// It gives a value that depends on what its arguments hold.
    Computes,
    /// It changes the object that it is a method of.
    ChangesReceiver,
    /// It changes something that the rest of the program, or the world, can see.
    ChangesWorld,
    ReadsWorld,
    /// Its result depends on when it is called, as a clock's does.
    Varies,
    MakesObject,
    /// It raises as a way of working, as `int` does.
    MayRaise,
    /// It runs through its first argument.
    Iterates,
    /// It runs these special methods of its arguments.
    Invokes(&'static str),

    // Decorators that tell nothing else of what they decorate. Any other may register it.
    /// It leaves a function's parameters and calls as they are.
    Marker,
    /// It passes each call's arguments on as they are.
    Wrapper,
    /// It may pass arguments of its own, or choose by them.
    Filler,
    /// Reading the attribute calls the function.
    Property,

    // More about decorators.
    /// A call of the function does not run its body then and there.
    Defers,
    /// It keeps the result of each call, by its arguments.
    Caches,
    /// Something calls the function without naming it.
    CalledByOthers,
    /// It gives back the class that it was given, or mends `super()` in the new one.
    KeepsClass,
    /// It gives the class a constructor with one parameter for each field.
    Record,
    Fixture,
    /// It makes an outside name from that of the function.
    Publishes(OutsideNaming),
    /// Its first argument is a URL whose variables are passed to the function by name.
    PassesUrlVariables,
    /// It fills the function's parameters from the parts of a request that have their names.
    FillsFromRequest,
    /// Its strings declare a command-line option, which is passed to the function by name.
    DeclaresOption,
    /// It takes the function's parameters for command-line options or other outside names, with no way to give another.
    PublishesParameters,
    /// It, or deriving from it, files a definition with the framework, in a place of that definition's own.
    Registers,
    /// Its arguments name fields of the class.
    NamesField,

    /// It makes the object that definitions are filed with, whose settings they do not read until they are used.
    KeepsRegistrations,

    // Base classes.
    /// Deriving from it registers nothing.
    PlainBase,
    /// Its subclasses are tables, and their fields columns.
    Stores(Store),
    /// The fields of its subclasses are read and written under their names.
    Serialises(Schema),
    /// Its subclasses do this for a model.
    Serves(Service),
    /// It calls the methods of these names, although it does not define them.
    Calls(&'static str),
    /// It calls the methods whose names start with one of these words.
    Dispatches(&'static str),

    // Functions that take a name as text.
    /// It takes an object and the name of a member to read.
    ReadsMember,
    /// It takes an object and the name of a member to replace.
    WritesMember,
    /// It takes the dotted path of something to replace.
    PatchesPath,
    /// It takes a target, and its keywords name the members to replace.
    PatchesKeywords,
    /// It takes the name of a member, and is given the object later.
    MakesGetter,
    /// It gives the names of all members of an object.
    ListsMembers,
    /// Its strings or keywords become the members of what it makes.
    MakesMembers,
    /// What it makes stands in for another object in a test.
    StandIn,
    /// Its first argument is a type, which may be quoted.
    TakesType,
    /// Its first argument repeats the name that it is assigned to.
    NamesItself,
    TypeVariable,
    /// It takes a class of the project by its name.
    NamesClass,
    NamesFixture,
    /// It loads the module that its first argument names.
    ImportsByName,
    /// It reads a file that lies in the package which its first argument names.
    ReadsPackageData,
    /// It loads modules that it finds among the files.
    ImportsFiles,

    /// It takes a route and the view that serves it.
    Routes,
    /// It takes the name of a route, and the variables of its URL.
    Reverses,
    /// Its strings are for people to read.
    ShowsText,

    // Functions that declare a field or a parameter.
    /// A field that holds one row of another model.
    RelatesToOne,
    RelatesToMany,
    /// The parameter is a part of the request, under its name unless it is given an `alias`.
    MarksRequestPart,
    /// The parameter is given what its first argument returns, whose own parameters are filled from the request.
    MarksDependency,

    // Functions that take data out of the program, or bring it in.
    /// It writes or reads data in which keys and fields go by their names.
    Sends,
    /// It gives the fields of its argument under their names.
    ListsFields,
    /// It writes or reads objects, with the dotted paths of their classes.
    Pickles,
    /// It stores the dotted path of a function, for a worker to import.
    Enqueues,

    // Functions that take a function or a class.
    /// It calls none of its arguments.
    OnlyLooks,
    /// It does not call its first argument.
    OnlyLooksAtFirst,
    /// It calls methods of what it is given, private ones too, whatever their class.
    CallsMethods,
    /// It makes commands and options of the names in what it is given, or else in the module that calls it.
    MakesCommands,
    /// It passes its keywords on to its first argument.
    BindsKeywords,
    /// Its keywords are fields of its first argument.
    ReplacesFields,
}

/// How a decorator makes an outside name, and how it is given one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct OutsideNaming {
    /// What the name is, for a report: "endpoint".
    pub kind: &'static str,
    pub form: NameForm,
    /// The keyword that gives the name. With none there is no way to.
    pub keyword: Option<&'static str>,
    /// Whether the first positional argument gives it too.
    pub is_first: bool,
}

impl OutsideNaming {
    pub const fn by_keyword(kind: &'static str, form: NameForm, keyword: &'static str) -> Self {
        Self { kind, form, keyword: Some(keyword), is_first: false }
    }

    /// For a decorator whose first parameter is `name`.
    pub const fn by_first(kind: &'static str, form: NameForm) -> Self {
        Self { kind, form, keyword: Some("name"), is_first: true }
    }

    pub const fn fixed(kind: &'static str, form: NameForm) -> Self {
        Self { kind, form, keyword: None, is_first: false }
    }
}

/// What becomes of `send_mail` in the module `shop.jobs`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NameForm {
    /// `send_mail`
    Same,
    /// `send-mail`
    Dashed,
    /// `shop.jobs.send_mail`
    WithModule,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Store {
    Django,
    SqlAlchemy,
    /// SQLAlchemy, where a table that is given no name has that of its class in snake case.
    FlaskSqlAlchemy,
    /// SQLAlchemy, where it has that of its class in lower case.
    SqlModel,
}

/// The most specific first: a class with several has the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Schema {
    /// One with no known way to give a field another outside name.
    Fixed,
    Settings,
    Pydantic,
    Msgspec,
    Marshmallow,
    RestFramework,
    DjangoForm,
    Wtforms,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Service {
    Admin,
    /// A manager or a query set.
    Queries,
    /// Its fields are parameters of a URL's query.
    Filters,
    /// Calling the class makes a row.
    MakesRows,
    View,
    /// A view whose template is by default named after the model, with this ending.
    Page(&'static str),
}

impl Fact {
    /// Whether a class with such a base has its members, or those of its model, named in strings.
    pub fn makes_use_of_fields(self) -> bool {
        matches!(self, Self::Stores(_) | Self::Serialises(_) | Self::Serves(_))
    }
}
