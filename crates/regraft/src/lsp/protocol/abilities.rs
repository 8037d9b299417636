//! What the editor can do, as it says when it starts the server.

use regraft_lsp::ColumnUnit;
use serde_json::Value;

pub struct Abilities {
    pub unit: ColumnUnit,
    pub unit_name: &'static str,
    pub takes_versions: bool,
    /// It creates, renames and deletes files.
    pub handles_files: bool,
    /// It asks the user before it makes an edit that is marked so.
    pub confirms_edits: bool,
    pub resolves_edits: bool,
    pub shows_disabled: bool,
    pub shows_progress: bool,
    /// It answers `regraft/input`.
    pub takes_input: bool,
    /// It shows `regraft/review`.
    pub has_panel: bool,
    pub quirks: Quirks,
}

/// Where an editor strays from the protocol in a way that would lose an edit or a message.
pub struct Quirks {
    /// A "no" to one edit drops all that came in the same list.
    pub confirms_whole_lists: bool,
    /// Text that fills an empty file gains a blank line, unless its range reaches into the next line.
    pub pads_empty_files: bool,
    /// A rename fails if its folder is missing, though a creation makes it.
    pub renames_into_existing_folders: bool,
    /// The error of `codeAction/resolve` is not shown.
    pub hides_resolve_errors: bool,
    /// Each message takes the place of the one before.
    pub shows_one_message: bool,
}

impl Abilities {
    /// From the parameters of `initialize`.
    pub fn of(params: &Value) -> Self {
        let (can, options) = (&params["capabilities"], &params["initializationOptions"]);
        let (edit, action) = (&can["workspace"]["workspaceEdit"], &can["textDocument"]["codeAction"]);
        let lists = |list: &Value, item: &str| list.as_array().is_some_and(|all| all.iter().any(|it| it == item));
        let known = [("utf-8", ColumnUnit::Utf8), ("utf-16", ColumnUnit::Utf16), ("utf-32", ColumnUnit::Utf32)];
        let mut offered = can["general"]["positionEncodings"].as_array().into_iter().flatten();
        let chosen = offered.find_map(|offer| known.into_iter().find(|(name, _)| offer == name));
        let (unit_name, unit) = chosen.unwrap_or(known[1]);
        let takes_versions = edit["documentChanges"] == true || edit["resourceOperations"].is_array();
        let (is_neovim, is_helix) = (params["clientInfo"]["name"] == "Neovim", params["clientInfo"]["name"] == "helix");
        Self {
            unit,
            unit_name,
            takes_versions,
            handles_files: ["create", "rename", "delete"].iter().all(|it| lists(&edit["resourceOperations"], it)),
            confirms_edits: takes_versions && edit["changeAnnotationSupport"].is_object(),
            resolves_edits: lists(&action["resolveSupport"]["properties"], "edit"),
            shows_disabled: action["disabledSupport"] == true,
            shows_progress: can["window"]["workDoneProgress"] == true,
            takes_input: options["input"] == true,
            has_panel: options["panel"] == true,
            quirks: Quirks {
                confirms_whole_lists: is_neovim,
                pads_empty_files: is_neovim,
                renames_into_existing_folders: is_helix,
                hides_resolve_errors: is_helix,
                shows_one_message: is_helix,
            },
        }
    }
}
