//! Python's part of `replace` and of `inline --deprecated`.

mod forwarders;
mod imports;
mod library;
mod stand_in;

use regraft_model::{
    Site,
    replace::{Forwarder, FunctionHeader, Replacing, StandIn, WrittenStandIn},
};
use regraft_plan::{Draft, Result, Snapshot, Span};

use crate::semantic::Python;

impl Replacing for Python {
    fn library_uses(&self, snapshot: &Snapshot, name: &str) -> Result<Vec<Site>> {
        self.visit(snapshot, |program| Ok(library::uses(program, &name.replace("::", "."))))
    }

    fn library_header(&self, snapshot: &Snapshot, site: &Span) -> Result<Option<FunctionHeader>> {
        self.visit(snapshot, |program| Ok(library::header(program, program.module(&site.path)?, site)))
    }

    fn write_stand_in(&self, stand_in: &StandIn, draft: &mut Draft) -> Result<WrittenStandIn> {
        self.visit(draft.snapshot(), |program| stand_in::write(program, stand_in, draft))
    }

    fn forwarders(&self, snapshot: &Snapshot) -> Result<Vec<Forwarder>> {
        self.visit(snapshot, |program| Ok(forwarders::find(program)))
    }

    fn leave_deprecated_imports(&self, draft: &mut Draft) -> Result<()> {
        self.visit(draft.snapshot(), |program| imports::leave_deprecated(program, draft))
    }
}
