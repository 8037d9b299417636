//! Python: binding, imports, edits and transforms.
