from django.urls import path

from humantasks.people import api, pages

urlpatterns = [
    path("api/v1/substitutions", api.SubstitutionsView.as_view(), name="substitutions"),
    path("api/v1/substitutions/<int:substitution_id>", api.SubstitutionView.as_view()),
    path("profile", pages.profile, name="profile"),
    path("out-of-office", pages.out_of_office, name="out-of-office"),
    path("out-of-office/<int:substitution_id>/cancel", pages.cancel_absence, name="cancel-absence"),
]
