//! Zod. Its other functions, and the methods of a schema, may run the project's callbacks.

use super::rows::{
    JsBehaviour::{LoadsQuietly, Wraps},
    JsLibrary,
};

pub(super) const ROWS: &[JsLibrary] = &[JsLibrary {
    modules: &["zod"],
    rows: &[
        (LoadsQuietly, "*"),
        (
            Wraps,
            "any array boolean date enum lazy literal number object record string tuple union unknown z.any z.array \
            z.boolean z.date z.enum z.lazy z.literal z.number z.object z.record z.string z.tuple z.union z.unknown \
            ().default ().describe ().email ().extend ().int ().max ().min ().nullable ().optional ().partial \
            ().positive ().refine ().regex ().strict ().transform ().url ().uuid",
        ),
    ],
}];
