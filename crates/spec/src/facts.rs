//! The `vibefacts` files, whose rows are sorted by address and filed by package.

use std::collections::BTreeMap;

use regraft_plan::{Draft, Plan, RelPath, Result, Snapshot};
use toml_edit::{DocumentMut, Table};

use crate::{address::Address, project::SpecProject, toml_file::TomlFile, tree::Tree};

/// The folder of a project that holds its fact files.
pub const FACTS: &str = "vibefacts";
const OWN: &str = "spec";

pub(crate) fn is_fact_file(file: &RelPath) -> bool {
    file.parts().nth_back(1) == Some(FACTS) && file.extension() == "toml"
}

/// A fact file as the text before its rows, and each row's address and text.
struct Sheet {
    head: String,
    rows: Vec<(String, String)>,
    is_changed: bool,
}

/// The plan that puts the rows that `plan` readdresses into their file and their order.
pub fn refile_facts(before: &Snapshot, plan: &Plan) -> Result<Plan> {
    let changed: Vec<&RelPath> = plan.written().filter(|file| is_fact_file(file)).collect();
    if changed.is_empty() {
        return Ok(Plan::default());
    }
    let tree = Tree::read(&before.with(plan))?;
    let (mut sheets, mut strays) = (BTreeMap::new(), Vec::new());
    for file in changed {
        let mut sheet = Sheet::read(&tree.snapshot, file)?;
        let old = plan.old_path(file).map(|old| Sheet::read(before, &old)).transpose()?;
        let is_new = |address: &str| old.iter().flat_map(|old| &old.rows).all(|(old, _)| old != address);
        sheet.rows.retain(|(address, row)| {
            let home = is_new(address).then(|| home(&tree, file, address)).flatten().filter(|(home, _)| home != file);
            home.map(|(home, package)| strays.push((home, address.clone(), relabelled(row, package)))).is_none()
        });
        sheet.is_changed = old.is_some_and(|old| old.rows.len() != sheet.rows.len()) || !sheet.rows.is_sorted();
        sheets.insert(file.clone(), sheet);
    }
    for (home, address, row) in strays {
        let mut sheet = sheets.remove(&home).map_or_else(|| Sheet::read(&tree.snapshot, &home), Ok)?;
        sheet.rows.push((address, row));
        sheets.insert(home, Sheet { is_changed: true, ..sheet });
    }
    let mut draft = Draft::new(&tree.snapshot, "");
    sheets
        .into_iter()
        .filter(|(_, sheet)| sheet.is_changed)
        .try_for_each(|(file, sheet)| sheet.write(&mut draft, &file))?;
    draft.finish()
}

/// The file beside `file` that a row about `address` belongs in, and the package that it is about.
fn home<'a>(tree: &'a Tree, file: &RelPath, address: &str) -> Option<(RelPath, Option<&'a SpecProject>)> {
    let locator = tree.locator(&address[Address::whole(address)?.locator], file);
    let owner = tree.owner(&tree.resolve(locator, None, file)?.file)?;
    let package = Some(owner).filter(|owner| owner.root != file.parent().parent());
    let name = package.map_or(Some(OWN.into()), |package| Some(package.fqid()?.label()))?;
    Some((file.parent().join(&format!("{name}.toml")).ok()?, package))
}

fn relabelled(row: &str, package: Option<&SpecProject>) -> String {
    let Ok(mut document) = row.parse::<DocumentMut>() else { return row.into() };
    let relabel = |table: &mut Table| {
        table["origin"] = toml_edit::value(if package.is_some() { "package" } else { OWN });
        match package {
            Some(package) => table["package"] = toml_edit::value(package.public_name()),
            None => _ = table.remove("package"),
        }
    };
    document["fact"].as_array_of_tables_mut().into_iter().flat_map(|rows| rows.iter_mut()).for_each(relabel);
    document.to_string().trim_end().into()
}

impl Sheet {
    fn read(snapshot: &Snapshot, path: &RelPath) -> Result<Self> {
        let Some(file) = TomlFile::read(snapshot, path)? else {
            return Ok(Self { head: "schema = 1".into(), rows: Vec::new(), is_changed: false });
        };
        file.require_schema(file.root().get("schema"), 1)?;
        let (mut end, mut rows) = (file.text.len(), Vec::new());
        let tables: Vec<&Table> =
            file.root().get("fact").and_then(|it| it.as_array_of_tables()).into_iter().flatten().collect();
        for table in tables.into_iter().rev() {
            // A row's comments are in the text before its header, and go with it.
            let start =
                table.decor().prefix().and_then(|above| above.span()).or(table.span()).map_or(end, |at| at.start);
            let address = table.get("address").and_then(|address| address.as_str()).unwrap_or("");
            rows.push((address.to_owned(), file.text[start..end].trim().to_owned()));
            end = start;
        }
        rows.reverse();
        Ok(Self { head: file.text[..end].trim_end().into(), rows, is_changed: false })
    }

    fn write(mut self, draft: &mut Draft, path: &RelPath) -> Result<()> {
        if self.rows.is_empty() && !self.head.contains('#') {
            draft.delete_file(path);
            return Ok(());
        }
        self.rows.sort();
        let parts =
            [&self.head].into_iter().chain(self.rows.iter().map(|(_, row)| row)).filter(|part| !part.is_empty());
        let text = parts.cloned().collect::<Vec<_>>().join("\n\n") + "\n";
        match draft.snapshot().try_text(path)? {
            Some(old) => draft.write_text(path, &old.with_newlines(&text)),
            None => draft.write_text(path, &text),
        }
    }
}
