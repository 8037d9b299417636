//! The standard library, apart from the built-ins and `unittest.mock`.

use super::fact::{Fact::*, KnowledgeRows};

/// Modules that mostly hand back what they were given.
pub(crate) const CARRIERS: &str = "builtins typing collections copy pickle _pickle itertools functools weakref queue \
    asyncio contextlib contextvars _contextvars threading concurrent heapq random operator";

/// Modules whose classes build the names of the methods that they call.
pub(crate) const DISPATCHING: &str =
    "ast cmd http urllib unittest reprlib xmlrpc xml pdb bdb distutils pydoc smtpd asyncore";

/// Those whose classes call no private method of a subclass, and do nothing when they are constructed.
pub(crate) const PLAIN_MODULES: &str =
    "builtins abc typing typing_extensions enum collections _collections_abc dataclasses contextlib";

/// Modules that call methods of the objects that they are given, whatever their class.
pub(crate) const DUCK_TYPED: &str = "asyncio codecs copyreg importlib sqlite3 threading wsgiref xml";

/// Methods that it calls on anything that is given as a file, a mapping or a generator.
pub(crate) const STREAM_METHODS: &str = "read read1 readline readlines readinto write writelines flush close closed \
    seek tell truncate fileno isatty readable writable seekable encoding keys throw";

/// Other methods that it calls on objects of any class: filters, formatters, finders and loaders.
pub(crate) const DUCK_METHODS: &str = "items send aclose filter format find_spec find_module find_distributions \
    create_module exec_module load_module invalidate_caches";

/// What gives a mapping whose keys are the names of variables, attributes, options or groups.
pub(crate) const NAME_MAPPINGS: &str =
    "__dict__ _asdict asdict cleaned_data groupdict locals model_dump validated_data vars";

/// What gives the names of a function's parameters.
pub(crate) const SIGNATURE_READERS: &[&str] = &["signature", "getfullargspec", "getcallargs", "get_type_hints"];

/// What matches keywords with those names.
pub(crate) const BINDING_METHODS: &str = "bind bind_partial getcallargs";

/// What sets a member of its second argument for each option.
pub(crate) const OPTION_PARSERS: &[&str] = &["parse_args", "parse_known_args"];

pub(super) const ROWS: KnowledgeRows = &[
    ("abc", "abstractmethod", &[Marker, CalledByOthers]),
    ("abc", "abstractproperty", &[Property, CalledByOthers]),
    ("abc", "ABCMeta", &[PlainBase]),
    ("ast", "NodeVisitor", &[Dispatches("visit_ depart_")]),
    ("argparse.ArgumentParser", "add_argument", &[MakesMembers]),
    ("base64", "b64encode urlsafe_b64encode", &[Computes]),
    ("cmd", "Cmd", &[Dispatches("do_ help_ complete_")]),
    ("collections", "ChainMap Counter OrderedDict deque", &[Computes, Iterates, MakesObject]),
    ("collections", "defaultdict", &[Computes, MakesObject]),
    ("collections", "namedtuple", &[Constant, MakesObject, MakesMembers, NamesItself]),
    ("collections.*", "register", &[Marker, KeepsClass]),
    ("contextlib", "asynccontextmanager contextmanager", &[Wrapper, Defers]),
    ("contextlib", "suppress", &[Constant, MakesObject, OnlyLooks]),
    ("contextvars", "ContextVar", &[Constant, MakesObject]),
    ("copy", "copy deepcopy", &[Computes, MakesObject, Invokes("__copy__ __deepcopy__")]),
    ("copy", "replace", &[ReplacesFields]),
    ("dataclasses", "dataclass", &[Marker, Record, KeepsClass]),
    ("dataclasses", "asdict", &[ListsFields]),
    ("dataclasses", "field", &[Constant, MakesObject]),
    ("dataclasses", "make_dataclass", &[MakesMembers]),
    ("dataclasses", "replace", &[ReplacesFields]),
    ("csv", "DictReader DictWriter", &[Sends]),
    ("datetime", "date datetime time timedelta timezone", &[Computes]),
    ("datetime.date", "isoformat replace strftime toordinal weekday", &[Computes]),
    ("datetime.date", "today", &[Constant, Varies]),
    ("datetime.datetime", "astimezone date isoformat replace strftime time timestamp", &[Computes]),
    ("datetime.datetime", "fromisoformat strptime", &[Computes, MayRaise]),
    ("datetime.datetime", "now today utcnow", &[Constant, Varies]),
    ("datetime.timedelta", "total_seconds", &[Computes]),
    ("decimal", "Decimal", &[Computes, MayRaise]),
    ("enum", "Enum Flag IntEnum IntFlag StrEnum", &[Constant, MakesObject, MakesMembers, NamesItself]),
    ("enum", "auto", &[Constant, MakesObject]),
    ("enum", "EnumMeta EnumType", &[PlainBase]),
    ("enum", "unique verify", &[Marker, KeepsClass]),
    ("fractions", "Fraction", &[Computes, MayRaise]),
    ("functools", "cache lru_cache wraps", &[Wrapper]),
    ("functools", "cache lru_cache", &[Caches]),
    ("functools", "wraps", &[OnlyLooks]),
    ("functools", "update_wrapper", &[Constant]),
    ("functools", "cached_property", &[Property]),
    ("functools", "partial partialmethod", &[Constant, MakesObject, BindsKeywords]),
    ("functools", "singledispatch singledispatchmethod", &[Filler]),
    ("functools", "total_ordering", &[Marker, KeepsClass]),
    ("http.server", "BaseHTTPRequestHandler", &[Dispatches("do_")]),
    ("gettext", "gettext ngettext pgettext", &[ShowsText]),
    ("importlib", "import_module", &[ImportsByName]),
    ("importlib.util", "spec_from_file_location", &[ImportsFiles]),
    ("imp", "load_source", &[ImportsFiles]),
    ("inspect", "getattr_static", &[ReadsMember]),
    ("inspect", "getdoc isclass iscoroutinefunction isfunction signature", &[Constant, OnlyLooks]),
    ("inspect", "getmembers", &[ListsMembers]),
    ("itertools", "count", &[Constant, MakesObject]),
    ("json", "dumps", &[Computes, Sends]),
    ("json", "dump load", &[Sends]),
    ("json", "loads", &[Computes, MakesObject, MayRaise, Sends]),
    ("logging", "getLogger", &[Constant]),
    ("logging", "Formatter NullHandler", &[Constant, MakesObject]),
    ("logging.handlers", "QueueHandler QueueListener", &[CallsMethods]),
    ("math", "*", &[Computes]),
    ("math", "fsum prod", &[Computes, Iterates]),
    ("numbers.*", "register", &[Marker, KeepsClass]),
    ("operator", "attrgetter methodcaller", &[Constant, MakesGetter]),
    ("operator", "itemgetter", &[Constant]),
    ("os", "cpu_count getcwd getenv getpid", &[Constant, ReadsWorld]),
    ("os", "fspath", &[Computes]),
    ("os.environ", "get", &[Constant, ReadsWorld]),
    ("os.path", "basename dirname join normpath split splitext", &[Computes]),
    ("os.path", "abspath realpath", &[Computes]),
    ("os.path", "exists expanduser isdir isfile", &[Computes, ReadsWorld]),
    ("pathlib", "Path PurePath PurePosixPath", &[Computes]),
    ("pathlib.Path", "absolute resolve", &[Computes]),
    ("pathlib.Path", "cwd exists home is_dir is_file", &[Computes, ReadsWorld]),
    ("pathlib.Path", "read_bytes read_text", &[Computes, ReadsWorld, MayRaise]),
    ("pathlib.PurePath", "as_posix joinpath with_name with_suffix", &[Computes]),
    ("pickle", "dump dumps load loads", &[Pickles]),
    ("pkgutil", "get_data", &[ReadsPackageData]),
    ("importlib.resources", "files open_binary open_text read_binary read_text", &[ReadsPackageData]),
    ("pkgutil", "iter_modules walk_packages", &[ImportsFiles]),
    ("platform", "machine python_implementation python_version system", &[Constant]),
    ("re", "compile escape", &[Computes]),
    ("re", "findall fullmatch match search split", &[Computes, MakesObject]),
    ("re.Pattern", "findall fullmatch match search split", &[Computes, MakesObject]),
    ("re.Match", "end group groups span start", &[Computes]),
    ("runpy", "run_module", &[ImportsByName]),
    ("runpy", "run_path", &[ImportsFiles]),
    ("socket", "SocketIO", &[CallsMethods]),
    ("string", "Template", &[Constant, MakesObject]),
    ("struct", "Struct calcsize", &[Computes]),
    ("sys", "getdefaultencoding getfilesystemencoding intern", &[Constant]),
    ("textwrap", "dedent indent", &[Computes]),
    ("threading", "Condition Event Lock RLock Semaphore local", &[Constant, MakesObject]),
    ("time", "monotonic perf_counter time time_ns", &[Constant, Varies]),
    ("tomllib", "load loads", &[Sends]),
    ("types", "MappingProxyType", &[Constant]),
    ("types", "SimpleNamespace", &[Constant, MakesObject, MakesMembers, StandIn]),
    ("typing", "ForwardRef cast", &[Constant, TakesType, OnlyLooksAtFirst]),
    ("typing", "ParamSpec TypeVar TypeVarTuple", &[Constant, MakesObject, NamesItself, TypeVariable, OnlyLooks]),
    ("typing", "NamedTuple NewType TypeAliasType TypedDict", &[Constant, MakesObject, NamesItself]),
    ("typing", "NamedTuple", &[MakesMembers]),
    ("typing", "dataclass_transform final no_type_check overload runtime_checkable", &[Marker, KeepsClass]),
    ("typing", "override", &[Marker, CalledByOthers]),
    ("typing", "deprecated", &[Wrapper, KeepsClass]),
    ("unittest", "expectedFailure skip skipIf skipUnless", &[Wrapper, KeepsClass, CalledByOthers]),
    ("unittest.TestCase", "assertIs assertIsInstance", &[OnlyLooks]),
    ("unittest.TestCase", "assertRaises assertRaisesRegex", &[OnlyLooksAtFirst]),
    ("urllib.parse", "quote quote_plus unquote urljoin urlparse urlsplit", &[Computes]),
    ("uuid", "UUID", &[Computes, MayRaise]),
    ("uuid", "uuid1 uuid4", &[Constant, MakesObject]),
    ("warnings", "deprecated", &[Wrapper, KeepsClass]),
    ("weakref", "WeakKeyDictionary WeakSet WeakValueDictionary", &[Computes, Iterates, MakesObject]),
];
