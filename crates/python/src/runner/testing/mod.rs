//! Gate 3 for Python: pytest, unittest and Django's runner, kept on the shadow by the code in `inject/`.

mod extensions;
mod habitat;
mod interpreter;
mod suites;

use std::path::Path;

use regraft_model::{
    Language, Package,
    testing::{Ground, Habitat, PATH_SEPARATOR, Rig, StaleBuild, Suite, Testing, Trail, owner, value_of},
};
use regraft_plan::{RelPath, Result, Snapshot};

use self::interpreter::Interpreter;
use crate::semantic::Python;

impl Testing for Python {
    fn habitat(&self) -> &'static Habitat {
        &habitat::HABITAT
    }

    fn builder_of(&self, tree: &Snapshot, path: &RelPath) -> Option<RelPath> {
        extensions::builder_of(tree, path)
    }

    fn suites(&self, ground: &Ground, all: &[Package], chosen: &[&Package]) -> Result<Vec<Suite>> {
        suites::find(self.name(), ground, all, chosen)
    }

    fn adopt(&self, ground: &Ground, all: &[Package], suite: &mut Suite) -> Result<()> {
        if let Some(package) = owner(all, &suite.folder).or(all.first())
            && let Some(interpreter) = Interpreter::of(ground, all, package)?
        {
            interpreter.serve(suite);
        }
        Ok(())
    }

    /// Activates the environment and puts the injected code on Python's path.
    fn equip(&self, suite: &Suite, rig: &mut Rig) {
        rig.variables.prepend_path("PYTHONPATH", rig.support);
        let kept = format!("PYTHONPATH={}{PATH_SEPARATOR}", value_of("REGRAFT_SUPPORT"));
        rig.commands.iter_mut().for_each(|command| *command = command.replace("PYTHONPATH=", &kept));

        let scripts = suite.setting("interpreter").and_then(|interpreter| Path::new(interpreter).parent());
        let home = scripts.and_then(Path::parent).filter(|home| home.join("pyvenv.cfg").is_file());
        if let Some((scripts, home)) = scripts.zip(home) {
            rig.variables.set("VIRTUAL_ENV", home);
            rig.variables.prepend_path("PATH", scripts);
        }
    }

    fn stale_builds(&self, ground: &Ground, trail: &Trail) -> Result<Vec<StaleBuild>> {
        extensions::stale(ground, trail, || self.tested_packages(ground.tree))
    }

    fn spoiled(&self, path: &RelPath) -> Option<&'static str> {
        (path.extension() == "py").then_some("raise SystemExit(97)\n")
    }
}
