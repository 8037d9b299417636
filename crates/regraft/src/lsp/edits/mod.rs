//! From two texts to the edits between them, and from a plan to the protocol's `WorkspaceEdit`.

mod anchor;
mod difference;
mod handover;
mod wire;

pub use anchor::EditAnchor;
pub use handover::EditHandover;
pub use wire::workspace_edit;
