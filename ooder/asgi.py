"""The ASGI application: pages, REST and live push."""

import os

from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "ooder.settings")
application = get_asgi_application()
