"""Django's views for resetting and changing a password, with our mail and our pages."""

from typing import Any

from django.conf import settings
from django.contrib.auth import forms, views
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpResponse
from django.urls import reverse_lazy
from django.utils.translation import gettext_lazy as _

from humantasks.pages.frame import show
from humantasks.people import invitations

_ADVICE = _("At least 8 characters. Not only digits, a common password, or your address.")


class ResetForm(forms.PasswordResetForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["email"].label = _("E-mail address")

    def save(self, *args: Any, **kwargs: Any) -> None:
        invitations.offer_reset(self.cleaned_data["email"])


class NewPasswordForm(forms.SetPasswordForm):  # type: ignore[type-arg]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_password1"].help_text = _ADVICE
        self.fields["new_password2"].label = _("The same again")
        self.fields["new_password2"].help_text = ""


class ChangeForm(NewPasswordForm, forms.PasswordChangeForm):
    """Knowing the old password proves nothing new, so a confined account stays confined."""


class ResetView(views.PasswordResetView):
    form_class = ResetForm
    template_name = "people/forgot_password.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(sends_mail=settings.OODER_MAIL, **kwargs)


class ResetSentView(views.PasswordResetDoneView):
    template_name = "people/reset_sent.html"


class ChooseView(SuccessMessageMixin, views.PasswordResetConfirmView):  # type: ignore[type-arg]
    form_class = NewPasswordForm
    template_name = "people/choose_password.html"
    post_reset_login = True
    success_url = settings.LOGIN_REDIRECT_URL
    success_message = _("Your password is set, and you are signed in.")

    def form_valid(self, form: Any) -> HttpResponse:
        form.user.confined_to = None  # The link came by mail, so no admin knows this password.
        return super().form_valid(form)


class ChangeView(SuccessMessageMixin, views.PasswordChangeView):  # type: ignore[type-arg]
    form_class = ChangeForm
    success_url = reverse_lazy("profile")
    success_message = _("Your password is changed. Your other devices are signed out.")

    def render_to_response(self, context: dict[str, Any], **kwargs: Any) -> HttpResponse:
        return show(self.request, "people/change_password.html", context)  # type: ignore[arg-type]
