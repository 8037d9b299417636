//! FastAPI.

use super::fact::{Fact, Fact::*, KnowledgeRows, NameForm, OutsideNaming};

const METHODS: &str = "api_route delete get head options patch post put websocket";
/// The operation's id and its summary are made from the route's name.
const ROUTE: &[Fact] = &[Publishes(OutsideNaming::by_keyword("operation", NameForm::Same, "name")), FillsFromRequest];

pub(super) const ROWS: KnowledgeRows = &[
    ("fastapi", "Body Cookie File Form Header Path Query", &[Constant, MakesObject, MarksRequestPart]),
    ("fastapi", "Depends Security", &[Constant, MakesObject, MarksDependency]),
    ("fastapi", "APIRouter", &[Constant, MakesObject]),
    ("fastapi.APIRouter", METHODS, ROUTE),
    ("fastapi.FastAPI", METHODS, ROUTE),
    ("fastapi.*", "JSONResponse jsonable_encoder", &[Sends]),
];
