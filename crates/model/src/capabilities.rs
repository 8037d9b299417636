//! What a language can do beyond its core, and the refusal when it cannot.

use regraft_plan::{Error, Result};

use crate::{
    Language, Renaming, Toolchain, Watching, effects::Evaluating, extract::Extracting, graph::Graphing,
    grouping::Grouping, inline::Inlining, loading::Loading, marks::Marking, members::MovingMembers, merging::Merging,
    placing::Placing, publishing::Publishing, relocate::Relocating, replace::Replacing, signature::Signatures,
    testing::Testing, transform::Transforming,
};

/// A language fills in what it has, and leaves the rest to `..Capabilities::default()`.
#[derive(Clone, Copy, Default)]
pub struct Capabilities<'a> {
    pub renaming: Option<&'a dyn Renaming>,
    pub watching: Option<&'a dyn Watching>,
    pub toolchain: Option<&'a dyn Toolchain>,
    pub frameworks: Option<&'a dyn crate::Frameworks>,
    pub marking: Option<&'a dyn Marking>,
    pub testing: Option<&'a dyn Testing>,
    pub evaluating: Option<&'a dyn Evaluating>,
    pub loading: Option<&'a dyn Loading>,
    pub placing: Option<&'a dyn Placing>,
    pub relocating: Option<&'a dyn Relocating>,
    pub signatures: Option<&'a dyn Signatures>,
    pub grouping: Option<&'a dyn Grouping>,
    pub merging: Option<&'a dyn Merging>,
    pub publishing: Option<&'a dyn Publishing>,
    pub inlining: Option<&'a dyn Inlining>,
    pub replacing: Option<&'a dyn Replacing>,
    pub moving_members: Option<&'a dyn MovingMembers>,
    pub extracting: Option<&'a dyn Extracting>,
    pub graphing: Option<&'a dyn Graphing>,
    pub transforming: Option<&'a dyn Transforming>,
    pub library_renaming: Option<&'a dyn crate::libraries::LibraryRenaming>,
}

/// The capabilities that an operation cannot do without.
impl dyn Language + '_ {
    pub fn renaming(&self) -> Result<&dyn Renaming> {
        self.capabilities().renaming.ok_or_else(|| self.cannot("rename"))
    }

    pub fn evaluating(&self) -> Result<&dyn Evaluating> {
        self.capabilities().evaluating.ok_or_else(|| self.cannot("tell what code does when it runs"))
    }

    pub fn placing(&self) -> Result<&dyn Placing> {
        self.capabilities().placing.ok_or_else(|| self.cannot("write code in another place"))
    }

    pub fn relocating(&self) -> Result<&dyn Relocating> {
        self.capabilities().relocating.ok_or_else(|| self.cannot("move code"))
    }

    pub fn signatures(&self) -> Result<&dyn Signatures> {
        self.capabilities().signatures.ok_or_else(|| self.cannot("change a signature or delete code"))
    }

    pub fn grouping(&self) -> Result<&dyn Grouping> {
        self.capabilities().grouping.ok_or_else(|| self.cannot("group parameters"))
    }

    pub fn merging(&self) -> Result<&dyn Merging> {
        self.capabilities().merging.ok_or_else(|| self.cannot("merge modules"))
    }

    pub fn publishing(&self) -> Result<&dyn Publishing> {
        self.capabilities().publishing.ok_or_else(|| self.cannot("keep an old name"))
    }

    pub fn inlining(&self) -> Result<&dyn Inlining> {
        self.capabilities().inlining.ok_or_else(|| self.cannot("inline"))
    }

    pub fn extracting(&self) -> Result<&dyn Extracting> {
        self.capabilities().extracting.ok_or_else(|| self.cannot("extract"))
    }

    pub fn replacing(&self) -> Result<&dyn Replacing> {
        self.capabilities().replacing.ok_or_else(|| self.cannot("replace uses"))
    }

    pub fn moving_members(&self) -> Result<&dyn MovingMembers> {
        self.capabilities().moving_members.ok_or_else(|| self.cannot("move members"))
    }

    fn cannot(&self, what: &str) -> Error {
        let message = format!("Regraft cannot {what} in {}", self.name());
        Error::refused("unsupported", message, "make the change by hand, and check it with `regraft patch`")
    }
}
