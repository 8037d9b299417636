//! Operations, recipes, config, previews and the loop that joins them.
