//! Asking for the migration that a changed model needs. Django writes it once the change is checked.

use regraft_plan::Errand;
use serde_json::json;

use super::PythonNameKeeper;
use crate::semantic::entities::Class;

/// The rename or the deletion of a model, or of its `field`.
pub(super) struct Migration<'m, 'a> {
    pub model: Class<'a>,
    pub field: Option<&'m str>,
    /// The column or the table that the plan pins.
    pub kept: Option<&'m str>,
    /// Whether the code no longer fits the database without it.
    pub is_needed: bool,
}

impl<'a> PythonNameKeeper<'_, '_, 'a> {
    /// Gives whether the model's app has migrations, so that it gets one.
    pub(super) fn ask_for(&mut self, Migration { model, field, kept, is_needed }: Migration<'_, 'a>) -> bool {
        let program = self.program;
        let folder = program.app_folder(model.module).and_then(|app| app.join("migrations").ok());
        let has_migrations =
            folder.is_some_and(|it| program.snapshot.files_under(&it).iter().any(|file| file.stem() != "__init__"));
        let (Some(app), Some(path)) = (program.app_label(model), &model.module.path) else { return false };
        if !has_migrations || program.is_abstract(model) {
            return false;
        }
        let subject = [model.name()].into_iter().chain(field).collect::<Vec<_>>().join(".");
        let verb = if self.new.is_some() { "renames" } else { "removes" };
        let request = json!({
            "app": app, "model": model.name(), "field": field, "to": self.new, "kept": kept,
            "is_needed": is_needed && self.new.is_some(),
        });
        let summary = format!("a migration that {verb} `{subject}`");
        self.draft.send_errand(Errand { path: path.clone(), summary, request: request.to_string() });
        true
    }
}
