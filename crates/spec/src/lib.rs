//! The spec tier: units, tags, citations and the index.
