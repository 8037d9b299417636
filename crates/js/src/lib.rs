//! TypeScript and JavaScript: binding, imports, edits and transforms.
