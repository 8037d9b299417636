SECRET_KEY = "bench"
ALLOWED_HOSTS = ["*"]
SITE_ID = 1
STATIC_URL = "/static/"
ROOT_URLCONF = "todo_site.urls"
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
EMAIL_BACKEND = "django.core.mail.backends.locmem.EmailBackend"
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "site.sqlite"}}
SHIPPED = ("admin", "auth", "contenttypes", "messages", "sessions", "sites", "staticfiles")
INSTALLED_APPS = [*(f"django.contrib.{name}" for name in SHIPPED), "todo"]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
PROCESSORS = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": ["todo_site/templates"],
        "APP_DIRS": True,
        "OPTIONS": {"context_processors": PROCESSORS},
    }
]
TODO_DEFAULT_LIST_SLUG = "chores"
TODO_DEFAULT_ASSIGNEE = "visitor"
