from django.urls import path

from humantasks.mail.views import follow_link

urlpatterns = [path("go/<slug:slug>/<uuid:instance_id>", follow_link, name="mail-link")]
