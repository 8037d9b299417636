//! The lock, the journal, the write, recovery and undo.
