"""Preview a rename with Rope: PATH, and the text that comes before the name."""

import sys

from rope.base.project import Project
from rope.refactor.rename import Rename

project = Project(".", ropefolder=None, ignore_syntax_errors=True)
path, before = sys.argv[1:]
resource = project.get_resource(path)
offset = resource.read().index(before) + len(before)
print(len(Rename(project, resource, offset).get_changes("renamed").changes), "files")
