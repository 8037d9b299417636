//! GraphQL, and the libraries that derive a schema from classes.

use super::rows::{
    JsBehaviour::{LoadsQuietly, NamesField, NamesType, Wraps},
    JsLibrary,
};

pub(super) const ROWS: &[JsLibrary] = &[
    JsLibrary { modules: &["graphql"], rows: &[(LoadsQuietly, "default")] },
    JsLibrary { modules: &["graphql-tag"], rows: &[(LoadsQuietly, "default"), (Wraps, "default gql")] },
    JsLibrary {
        modules: &["type-graphql", "@nestjs/graphql"],
        rows: &[
            (NamesField, "Field FieldResolver Mutation Query ResolveField Subscription"),
            (NamesType, "InputType InterfaceType ObjectType"),
        ],
    },
];
