//! The class or the file that members move to, which may have to be made first.

use regraft_model::{Definition, Kind, members::Lodging};
use regraft_plan::{Error, RelPath, Result};

use crate::{Planner, relocate::MoveItem, sequence::Sequence};

pub(super) struct MemberDestination {
    path: RelPath,
    class: Option<String>,
    /// A file that is yet to be made. The members first get their new form at home, and then move as any item does.
    new_file: Option<RelPath>,
}

impl MemberDestination {
    /// Reads `FILE` or `FILE::Class`, and adds the class to `steps` if the file lacks it.
    pub fn prepare(steps: &mut Sequence, given: &str, first: &Definition) -> Result<Self> {
        let planner = steps.planner();
        let (file, class) =
            given.split_once("::").map_or((given, None), |(file, class)| (file, Some(class.to_owned())));
        let (path, language) = (planner.snapshot.user_path(file)?, planner.languages.require(&first.span.path)?);
        if !language.owns(&path) {
            let hint = format!("name a file that ends like {}", first.span.path);
            return Err(Error::invalid("bad-destination", format!("{path} is not a {} file", language.name()), hint));
        }
        let (members, is_new) = (language.moving_members()?, !planner.snapshot.is_file(&path));
        // Its own type needs no naming in a file that is to hold another block of its methods.
        let is_own = |class: &String| first.names.len() > 1 && first.names[first.names.len() - 2] == *class;
        let class = class.filter(|class| !(members.has_open_types() && is_own(class) && path != first.span.path));
        if is_new && class.is_none() && members.has_open_types() {
            let message = format!("there is no file {path} to hold another block of methods");
            return Err(Error::invalid("bad-destination", message, "make the module first"));
        }
        let destination = match is_new {
            true => Self { path: first.span.path.clone(), class, new_file: Some(path) },
            false => Self { path, class, new_file: None },
        };
        if let Some(name) = &destination.class
            && destination.class_in(&planner)?.is_none()
        {
            language.renaming()?.check_name(planner.snapshot, first, name)?;
            let text = members.empty_class(planner.snapshot, &destination.path, name)?;
            let to = Lodging { path: destination.path.clone(), class: None, original: first.span.clone() };
            let mut draft = planner.draft("");
            members.lodge(&|_| text.clone(), &to, &mut draft)?;
            let plan = draft.finish()?;
            steps.add(plan);
        }
        Ok(destination)
    }

    fn class_in(&self, planner: &Planner) -> Result<Option<Definition>> {
        let Some(name) = &self.class else { return Ok(None) };
        let all = planner.languages.require(&self.path)?.definitions(planner.snapshot, &self.path)?;
        if !all.iter().any(|it| it.names.join(".") == name.replace("::", ".")) {
            return Ok(None);
        }
        let class = planner.definition(&format!("{}::{name}", self.path))?;
        match class.kind {
            Kind::Class | Kind::Enum => Ok(Some(class)),
            _ => Err(Error::invalid(
                "bad-destination",
                format!("{} is not a class", class.target()),
                "name a class, or a file",
            )),
        }
    }

    pub fn lodging(&self, planner: &Planner, symbol: &Definition) -> Result<Lodging> {
        let class = self.class_in(planner)?.map(|class| class.span);
        let is_open = planner.languages.require(&self.path)?.moving_members()?.has_open_types();
        let path = class.as_ref().filter(|_| !is_open).map_or(&self.path, |class| &class.path).clone();
        Ok(Lodging { path, class, original: symbol.span.clone() })
    }

    /// Takes what has been formed at home to the new file.
    pub fn finish(&self, steps: &mut Sequence, request: &MoveItem, symbols: &[Definition]) -> Result<()> {
        let Some(file) = &self.new_file else { return Ok(()) };
        let names =
            self.class.as_deref().map_or_else(|| symbols.iter().map(Definition::name).collect(), |class| vec![class]);
        let targets = names.into_iter().map(|name| format!("{}::{name}", self.path)).collect();
        let plan = MoveItem { targets, to: file.to_string(), ..request.clone() }.plan(&steps.planner())?;
        steps.add(plan);
        Ok(())
    }
}
