//! What JavaScript itself and well-known libraries do, as rows keyed by qualified name.
//!
//! Each file is the table of one library. To teach Regraft another, add a file and list it in `LIBRARIES`. A name that
//! no row covers is unknown, and the unknown may do anything.

mod angular;
mod class_transformer;
mod class_validator;
pub(crate) mod ecmascript;
pub(crate) mod frameworks;
mod graphql;
mod jest;
mod lodash;
mod mikro_orm;
mod mobx;
mod nestjs;
pub(crate) mod node;
pub(crate) mod packages;
pub(crate) mod react;
pub(crate) mod routers;
mod rows;
mod sequelize;
mod sinon;
mod typeorm;
mod vitest;
mod vue;
pub(crate) mod web;
pub(crate) mod wire;
mod zod;

use regraft_model::lists;
use rows::JsLibrary;
pub(crate) use rows::{GLOBAL, JsBehaviour};

const LIBRARIES: &[&[JsLibrary]] = &[
    ecmascript::ROWS,
    web::ROWS,
    node::ROWS,
    angular::ROWS,
    class_transformer::ROWS,
    class_validator::ROWS,
    graphql::ROWS,
    jest::ROWS,
    lodash::ROWS,
    mikro_orm::ROWS,
    mobx::ROWS,
    nestjs::ROWS,
    packages::ROWS,
    react::ROWS,
    sequelize::ROWS,
    sinon::ROWS,
    typeorm::ROWS,
    vitest::ROWS,
    vue::ROWS,
    wire::ROWS,
    zod::ROWS,
];

/// What a name means outside the project, under any alias: `join` of `path`, or the global `JSON.parse`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct JsQualifiedName {
    /// A package or a module of Node, or [`GLOBAL`]. It is empty if nothing shows where the value comes from.
    pub module: String,
    /// Names with dots between, and `()` after one that is called. It is empty for the module itself.
    pub path: String,
}

impl JsQualifiedName {
    /// `node:fs` is `fs`, and the default export of `lodash/get` is `get` of `lodash`.
    pub fn exported(specifier: &str, names: &[String]) -> Self {
        let specifier = specifier.trim_start_matches("node:");
        let module = package_name(specifier);
        let folders = specifier[module.len()..].split('/').filter(|part| !part.is_empty());
        let names = names.iter().map(String::as_str).skip_while(|name| *name == "default");
        Self { module: module.into(), path: folders.chain(names).collect::<Vec<_>>().join(".") }
    }

    pub fn then(mut self, name: &str) -> Self {
        if self.module == GLOBAL && lists(web::GLOBAL_OBJECTS, &self.path) {
            self.path.clear();
        }
        let dot = if self.path.is_empty() { "" } else { "." };
        Self { path: format!("{}{dot}{name}", self.path), ..self }
    }

    /// Those of all the rows that cover it, in the order of the tables.
    pub fn behaviours(&self) -> impl Iterator<Item = JsBehaviour> {
        let rows = libraries().flat_map(|library| library.rows.iter().map(move |row| (library, row)));
        let covering = rows.filter(|(library, (_, names))| self.is_among(library, names));
        covering.map(|(_, (behaviour, _))| *behaviour)
    }

    pub fn has(&self, wanted: JsBehaviour) -> bool {
        let covers = |library: &JsLibrary| {
            library.rows.iter().any(|(behaviour, names)| *behaviour == wanted && self.is_among(library, names))
        };
        libraries().any(covers)
    }

    /// Whether Regraft knows anything of its package.
    pub fn is_of_known_library(&self) -> bool {
        lists(wire::DESCRIBING, &self.module)
            || libraries().any(|library| library.modules.contains(&self.module.as_str()))
    }

    fn is_among(&self, library: &JsLibrary, names: &str) -> bool {
        let is_own = library.modules.contains(&self.module.as_str());
        names.split(' ').any(|name| match name.strip_suffix('*') {
            _ if name.starts_with('.') => self.path.ends_with(name),
            _ if !is_own => false,
            _ if name.starts_with("()") => self.path.ends_with(name),
            Some(start) => self.path.starts_with(start),
            None => self.path == name || name == "default" && self.path.is_empty(),
        })
    }
}

fn libraries() -> impl Iterator<Item = &'static JsLibrary> {
    LIBRARIES.iter().copied().flatten()
}

/// `@scope/name` of `@scope/name/sub`.
pub(crate) fn package_name(specifier: &str) -> &str {
    let end = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    end.map_or(specifier, |(end, _)| &specifier[..end])
}
