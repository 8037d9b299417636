//! The crates whose attributes make a function a test.

use super::rows::{AttributeRole, RustLibrary};

pub(super) const ROWS: RustLibrary = RustLibrary {
    attributes: &[(
        "rstest::rstest test_case::test_case quickcheck::quickcheck test_strategy::proptest",
        AttributeRole::Test,
    )],
    ..RustLibrary::EMPTY
};
