from bpm.tenants.admin_site import site
from humantasks.console.incidents import queue
from humantasks.console.requests import request_list
from humantasks.console.watching import in_admin

site.add_page("requests/", request_list, name="requests", auditors=True)
site.add_page("requests/<str:instance_id>/", in_admin, name="request", auditors=True)
site.add_page("requests/<str:instance_id>/<slug:tab>/", in_admin, name="request", auditors=True)
site.add_page("incidents/", queue, name="incidents", auditors=True)
