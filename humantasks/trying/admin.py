from bpm.tenants.admin_site import site
from humantasks.trying.views import try_process

site.add_page("try/<int:process_id>/", try_process, name="try-process")
