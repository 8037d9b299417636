//! Pydantic, its settings and SQLModel.

use super::fact::{Fact::*, KnowledgeRows, NameForm, OutsideNaming, Schema, Store};

pub(super) const ROWS: KnowledgeRows = &[
    ("pydantic.*", "BaseModel", &[PlainBase, Serialises(Schema::Pydantic)]),
    ("pydantic.*", "BaseSettings", &[PlainBase, Serialises(Schema::Settings)]),
    ("pydantic.*", "TypeAdapter", &[Sends]),
    ("pydantic.*", "ConfigDict Field PrivateAttr", &[Constant, MakesObject]),
    ("pydantic.*", "dataclass", &[Marker, Record]),
    ("pydantic.*", "field_serializer field_validator validator", &[Filler, CalledByOthers, NamesField]),
    ("pydantic.*", "model_serializer model_validator root_validator", &[Filler, CalledByOthers]),
    ("pydantic.*", "computed_field", &[Filler, CalledByOthers, Publishes(OutsideNaming::fixed("key", NameForm::Same))]),
    ("pydantic_settings.*", "BaseSettings", &[PlainBase, Serialises(Schema::Settings)]),
    ("pydantic_settings.*", "SettingsConfigDict", &[Constant, MakesObject]),
    ("sqlmodel.*", "SQLModel", &[Stores(Store::SqlModel), Serialises(Schema::Fixed), Registers]),
    ("sqlmodel.*", "Field", &[Constant, MakesObject]),
    ("sqlmodel.*", "Relationship", &[Constant, MakesObject, RelatesToOne]),
];
