"""Serves the help desk with 120 tickets. Its files go into APP_DIR."""

import os

import django
from django.conf import settings

home = os.environ["APP_DIR"]
settings.configure(
    ALLOWED_HOSTS=["127.0.0.1"],
    SECRET_KEY="only-for-this-test",
    ROOT_URLCONF=__name__,
    STATIC_URL="/static/",
    MEDIA_URL="/media/",
    MEDIA_ROOT=home,
    DEFAULT_AUTO_FIELD="django.db.models.AutoField",
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": home + "/db.sqlite3"}},
    INSTALLED_APPS=["desk"]
    + ["django.contrib." + app for app in ["admin", "auth", "contenttypes", "sessions", "messages", "staticfiles"]],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {
                "context_processors": [
                    "django.template.context_processors.request",
                    "django.contrib.auth.context_processors.auth",
                    "django.contrib.messages.context_processors.messages",
                ]
            },
        }
    ],
)
django.setup()

# These need the settings.
from desk.models import Ticket
from django.contrib import admin
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.urls import path
from django.views.static import serve

urlpatterns = [
    path("admin/", admin.site.urls),
    path("media/<path:path>", login_required(serve, login_url="/admin/login/"), {"document_root": home}),
]

call_command("migrate", run_syncdb=True, verbosity=0)
User.objects.create_superuser(os.environ["APP_USER"], password=os.environ["APP_PASSWORD"])
Ticket.objects.bulk_create(
    Ticket(
        title=f"打印机故障 {n}" if n % 3 == 0 else f"Printer fault {n}",
        state="ow"[n % 2],
        private=n % 7 == 0,
        serial=f"SN-{n * 37}",
        details=f'Line one of {n}\r\n第二行 & "more"',
    )
    for n in range(1, 121)
)
for ticket in Ticket.objects.filter(id__in=[7, 42]):
    ticket.attachment.save(f"log-{ticket.id}.txt", ContentFile(f"日志 of {ticket.id}\n".encode()))
call_command("runserver", "127.0.0.1:" + os.environ["PORT"], use_reloader=False, insecure_serving=True)
