"""django-todo is published without a site. This one gives it the settings and the URLs that its README asks for."""

import os
import sys

from django.core.management import execute_from_command_line

os.environ["DJANGO_SETTINGS_MODULE"] = "todo_site.settings"
execute_from_command_line(sys.argv)
