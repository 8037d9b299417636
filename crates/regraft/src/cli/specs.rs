//! The `spec` and `package` commands.

use clap::{Args, Subcommand};
use regraft_engine::{
    Operation,
    specs::{self, CheckFilter, SpecOperation},
};
use regraft_plan::Result;

use super::{flags::Flags, session::Session};

#[derive(Subcommand)]
pub enum SpecsCommand {
    /// Check, explain and refactor spec:// addresses
    #[command(subcommand)]
    Spec(Spec),
    /// Check and refactor vibevm packages
    #[command(subcommand)]
    Package(PackageCommand),
    // Each operation also goes by the name that it has in recipes.
    #[command(hide = true)]
    RenameAddress(RenameAddressFlags),
    #[command(hide = true)]
    MoveUnit(MoveUnitFlags),
    #[command(hide = true)]
    RetargetEdge(RetargetEdgeFlags),
    #[command(hide = true)]
    BumpRevision(BumpRevisionFlags),
    #[command(hide = true)]
    IndexSpecs(Flags),
    #[command(hide = true)]
    RenamePackage(Rename),
    #[command(hide = true)]
    MovePackageBetweenGroups(MoveGroup),
    #[command(hide = true)]
    RepointDependency(Repoint),
    #[command(hide = true)]
    RelocateBootSnippet(RelocateBoot),
    #[command(hide = true)]
    SplitPackage(Split),
    #[command(hide = true)]
    MergePackage(Merge),
    #[command(hide = true)]
    RefreshPackages(Refresh),
}

#[derive(Subcommand)]
pub enum Spec {
    /// List dangling edges, suspects, duplicates, orphans and stale indexes
    Check(Since),
    /// Show a unit with what cites it, or a symbol with what it cites
    Explain {
        #[arg(value_name = "URI_OR_SYMBOL")]
        subject: String,
    },
    /// Write specmap.json
    #[command(alias = "index-specs")]
    Index(Flags),
    /// Rename an anchor or a whole document, with every tag, citation and link
    RenameAddress(RenameAddressFlags),
    /// Move a section or fact to another document
    MoveUnit(MoveUnitFlags),
    /// Point one item's tag at another unit
    RetargetEdge(RetargetEdgeFlags),
    /// Raise a unit's revision, and list the pins that become suspect
    BumpRevision(BumpRevisionFlags),
}

#[derive(Subcommand)]
pub enum PackageCommand {
    /// Check that manifests, the lock, slots, hashes and boot files agree
    Check(Since),
    /// Rename a package, with every reference, address and path
    #[command(alias = "rename-package")]
    Rename(Rename),
    /// Move a package to another group
    #[command(alias = "move-package-between-groups")]
    MoveGroup(MoveGroup),
    /// Require another package in place of one
    #[command(alias = "repoint-dependency")]
    Repoint(Repoint),
    /// Move a package's boot snippet to another file
    #[command(alias = "relocate-boot-snippet")]
    RelocateBoot(RelocateBoot),
    /// Move documents into a new package
    #[command(alias = "split-package")]
    Split(Split),
    /// Move all of a package into another
    #[command(alias = "merge-package")]
    Merge(Merge),
    /// Install packages again from their sources on disk: slots, hashes and boot files
    #[command(alias = "refresh-packages")]
    Refresh(Refresh),
}

#[derive(Args)]
pub struct Since {
    /// Show only what this git revision does not have
    #[arg(long, value_name = "REV")]
    since: Option<String>,
}

#[derive(Args)]
pub struct RenameAddressFlags {
    /// The address of a unit or a document, such as spec://com.acme/shop/core/PROP-007#refund
    from: String,
    /// The new address; for a unit, #ANCHOR is enough
    to: String,
    /// Leave a stub, so that the old address still resolves
    #[arg(long)]
    tombstone: bool,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Args)]
pub struct MoveUnitFlags {
    /// The address of the unit
    from: String,
    /// The document. An anchor that it has is the section to move into; any other is the unit's new name
    #[arg(value_name = "TO_DOC[#ANCHOR]")]
    to: String,
    /// Leave a stub, so that the old addresses still resolve
    #[arg(long)]
    tombstone: bool,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Args)]
pub struct RetargetEdgeFlags {
    /// The tagged item, such as till::back::refund
    symbol: String,
    /// The address that its tag has now
    from: String,
    /// The address of the new unit
    to: String,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Args)]
pub struct BumpRevisionFlags {
    /// The address of a section with a kind line
    uri: String,
    /// The new revision
    #[arg(long, value_name = "rN")]
    to: String,
    /// Move the pins to the new revision as well
    #[arg(long)]
    reaffirm: bool,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Args)]
pub struct Rename {
    /// The package, as GROUP/NAME[@VERSION]; by default its newest release
    from: String,
    /// Its new GROUP/NAME, or only the new name
    to: String,
    /// Rename every release that is on disk
    #[arg(long)]
    all_versions: bool,
    /// Also rename the crates that are named after it, with their folders and uses
    #[arg(long)]
    code: bool,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Args)]
pub struct MoveGroup {
    /// The package, as GROUP/NAME[@VERSION]; by default its newest release
    #[arg(value_name = "FQID")]
    package: String,
    /// The new group
    group: String,
    /// Move every release that is on disk
    #[arg(long)]
    all_versions: bool,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Args)]
pub struct Repoint {
    /// Whose manifest changes: its GROUP/NAME or its folder
    consumer: String,
    /// The package that it requires now
    from: String,
    /// The package that it will require, as GROUP/NAME[@CONSTRAINT]
    to: String,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Args)]
pub struct RelocateBoot {
    /// The package, as GROUP/NAME or the path of its slot
    slot: String,
    /// The new file, from the package's root
    to: String,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Args)]
pub struct Split {
    /// The package to take from
    #[arg(value_name = "FQID")]
    package: String,
    /// The GROUP/NAME of the new package
    #[arg(value_name = "NEW_FQID")]
    to: String,
    /// A doc path, an address, or a file or folder of the package
    #[arg(required = true, value_name = "DOC")]
    docs: Vec<String>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Args)]
pub struct Merge {
    /// The package that goes
    from: String,
    /// The package that takes its files
    into: String,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Args)]
pub struct Refresh {
    /// A package, as GROUP/NAME; with none, all that are installed
    #[arg(value_name = "PACKAGE")]
    packages: Vec<String>,
    /// The project that has them installed, if that is not the root
    #[arg(long, value_name = "FOLDER")]
    project: Option<String>,
    #[command(flatten)]
    flags: Flags,
}

impl SpecsCommand {
    pub fn run(self, session: &Session) -> Result<u8> {
        use SpecOperation as Op;
        let (operation, flags) = match self {
            Self::Spec(Spec::Check(Since { since })) => {
                return Ok(session.answer(&session.project()?.check_specs(&CheckFilter { since })?));
            }
            Self::Package(PackageCommand::Check(Since { since })) => {
                return Ok(session.answer(&session.project()?.check_packages(&CheckFilter { since })?));
            }
            Self::Spec(Spec::Explain { subject }) => {
                return Ok(session.answer(&session.project()?.explain_spec(&subject)?));
            }
            Self::Spec(Spec::Index(flags)) | Self::IndexSpecs(flags) => (Op::IndexSpecs(specs::IndexSpecs {}), flags),
            Self::Spec(Spec::RenameAddress(it)) | Self::RenameAddress(it) => (
                Op::RenameAddress(specs::RenameAddress { from: it.from, to: it.to, tombstone: it.tombstone }),
                it.flags,
            ),
            Self::Spec(Spec::MoveUnit(it)) | Self::MoveUnit(it) => {
                (Op::MoveUnit(specs::MoveUnit { from: it.from, to: it.to, tombstone: it.tombstone }), it.flags)
            }
            Self::Spec(Spec::RetargetEdge(it)) | Self::RetargetEdge(it) => {
                (Op::RetargetEdge(specs::RetargetEdge { symbol: it.symbol, from: it.from, to: it.to }), it.flags)
            }
            Self::Spec(Spec::BumpRevision(it)) | Self::BumpRevision(it) => {
                (Op::BumpRevision(specs::BumpRevision { uri: it.uri, to: it.to, reaffirm: it.reaffirm }), it.flags)
            }
            Self::Package(PackageCommand::Rename(it)) | Self::RenamePackage(it) => {
                let Rename { from, to, all_versions, code, flags } = it;
                (Op::RenamePackage(specs::RenamePackage { from, to, all_versions, code }), flags)
            }
            Self::Package(PackageCommand::MoveGroup(it)) | Self::MovePackageBetweenGroups(it) => {
                let MoveGroup { package, group, all_versions, flags } = it;
                (Op::MovePackageBetweenGroups(specs::MovePackageBetweenGroups { package, group, all_versions }), flags)
            }
            Self::Package(PackageCommand::Repoint(it)) | Self::RepointDependency(it) => {
                let operation = specs::RepointDependency { consumer: it.consumer, from: it.from, to: it.to };
                (Op::RepointDependency(operation), it.flags)
            }
            Self::Package(PackageCommand::RelocateBoot(it)) | Self::RelocateBootSnippet(it) => {
                (Op::RelocateBootSnippet(specs::RelocateBootSnippet { slot: it.slot, to: it.to }), it.flags)
            }
            Self::Package(PackageCommand::Split(it)) | Self::SplitPackage(it) => {
                (Op::SplitPackage(specs::SplitPackage { package: it.package, to: it.to, docs: it.docs }), it.flags)
            }
            Self::Package(PackageCommand::Merge(it)) | Self::MergePackage(it) => {
                (Op::MergePackage(specs::MergePackage { from: it.from, into: it.into }), it.flags)
            }
            Self::Package(PackageCommand::Refresh(it)) | Self::RefreshPackages(it) => {
                (Op::RefreshPackages(specs::RefreshPackages { packages: it.packages, project: it.project }), it.flags)
            }
        };
        session.change(&[Operation::Spec(operation)], &flags)
    }
}
