from bpm.tenants.admin_site import site
from humantasks.reports.views import report

site.add_page("reports/", report, name="reports", auditors=True)
site.add_page("reports/<int:pk>/", report, name="process-report", auditors=True)
