//! Python's built-in functions and the methods of its built-in types.

use super::fact::{Fact::*, KnowledgeRows};

/// The module of the methods that are known by their name alone, on a receiver of unknown type.
/// No library in common use gives one of these names to a method that changes something.
pub(crate) const UNTYPED: &str = "builtins.?";

/// Classes of the standard library whose instances never change.
pub(crate) const IMMUTABLE: &str = "bool bytes complex date datetime Decimal float Fraction int NoneType Path Pattern \
    PurePath range str time timedelta timezone UUID _version_info";

/// Those that can be run through any number of times.
pub(crate) const CONTAINERS: &str = "bytearray bytes ChainMap Collection Counter defaultdict deque dict dict_items \
    dict_keys dict_values frozenset list Mapping MappingProxyType MutableMapping MutableSequence OrderedDict range \
    Sequence set str tuple _Environ";

const TEXT: &str = "capitalize casefold endswith expandtabs isalnum isalpha isascii isdecimal isdigit isidentifier \
    islower isnumeric isspace istitle isupper ljust lower lstrip partition removeprefix removesuffix rfind rjust \
    rpartition rstrip startswith strip swapcase title upper zfill";

pub(super) const ROWS: KnowledgeRows = &[
    ("builtins", "callable id isinstance issubclass super type", &[Constant, OnlyLooks]),
    ("builtins", "object slice", &[Constant, MakesObject]),
    ("builtins", "classmethod property staticmethod", &[Constant, MakesObject]),
    ("builtins", "abs bin chr divmod hex oct ord pow range round", &[Computes]),
    ("builtins", "len", &[Computes, Invokes("__len__")]),
    ("builtins", "bool", &[Computes, Invokes("__bool__ __len__")]),
    ("builtins", "hash", &[Computes, Invokes("__hash__")]),
    ("builtins", "ascii format repr str", &[Computes, Invokes("__format__ __repr__ __str__")]),
    ("builtins", "complex float int", &[Computes, MayRaise, Invokes("__float__ __index__ __int__")]),
    ("builtins", "all any bytes frozenset sum tuple", &[Computes, Iterates]),
    ("builtins", "max min", &[Computes, Iterates, Invokes("__gt__ __lt__")]),
    ("builtins", "bytearray dict enumerate list reversed set sorted zip", &[Computes, Iterates, MakesObject]),
    ("builtins", "globals", &[Constant, ReadsWorld]),
    ("builtins", "print", &[ChangesWorld, OnlyLooks]),
    ("builtins", "classmethod staticmethod", &[Marker]),
    ("builtins", "property", &[Property]),
    ("builtins", "getattr hasattr", &[ReadsMember]),
    ("builtins", "hasattr", &[OnlyLooks]),
    ("builtins", "delattr setattr", &[WritesMember]),
    ("builtins", "dir", &[ListsMembers]),
    ("builtins", "__import__", &[ImportsByName]),
    ("builtins.object", "__getattribute__", &[ReadsMember]),
    ("builtins.object", "__delattr__ __setattr__", &[WritesMember]),
    ("builtins.type", "__getattribute__", &[ReadsMember]),
    ("builtins.type", "__delattr__ __setattr__", &[WritesMember]),
    ("builtins.str", TEXT, &[Computes]),
    ("builtins.str", "center count encode find maketrans replace translate", &[Computes]),
    ("builtins.str", "format", &[Computes, Invokes("__format__ __repr__ __str__")]),
    ("builtins.str", "rsplit split splitlines", &[Computes, MakesObject]),
    ("builtins.str", "index rindex", &[Computes, MayRaise]),
    ("builtins.str", "join", &[Computes, Iterates]),
    ("builtins.bytes", TEXT, &[Computes]),
    ("builtins.bytes", "hex replace", &[Computes]),
    ("builtins.bytes", "decode", &[Computes, MayRaise]),
    ("builtins.int", "bit_length to_bytes", &[Computes]),
    ("builtins.tuple", "count", &[Computes]),
    ("builtins.list", "count", &[Computes]),
    ("builtins.list", "index", &[Computes, MayRaise]),
    ("builtins.list", "copy", &[Computes, MakesObject]),
    ("builtins.list", "append clear insert reverse sort", &[ChangesReceiver]),
    ("builtins.list", "pop remove", &[ChangesReceiver, MayRaise]),
    ("builtins.list", "extend", &[ChangesReceiver, Iterates]),
    ("builtins.dict", "get items keys values", &[Computes]),
    ("builtins.dict", "copy", &[Computes, MakesObject]),
    ("builtins.dict", "fromkeys", &[Computes, Iterates, MakesObject]),
    ("builtins.dict", "clear setdefault", &[ChangesReceiver]),
    ("builtins.dict", "pop popitem", &[ChangesReceiver, MayRaise]),
    ("builtins.dict", "update", &[ChangesReceiver, Iterates]),
    ("builtins.set", "copy difference intersection union", &[Computes, Iterates, MakesObject]),
    ("builtins.set", "add clear discard", &[ChangesReceiver]),
    ("builtins.set", "update", &[ChangesReceiver, Iterates]),
    ("builtins.frozenset", "difference intersection union", &[Computes, Iterates]),
    (UNTYPED, TEXT, &[Computes]),
    (UNTYPED, "decode encode format isoformat items keys strftime total_seconds values", &[Computes]),
    (UNTYPED, "rsplit split splitlines", &[Computes, MakesObject]),
];
