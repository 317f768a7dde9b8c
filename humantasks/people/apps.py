from datetime import timedelta

from django.apps import AppConfig


class PeopleConfig(AppConfig):
    name = "humantasks.people"

    def ready(self) -> None:
        from bpm.runtime.jobs import duties
        from bpm.tenants import leaving
        from humantasks.mail import outbox
        from humantasks.people import handover, invitations

        outbox.composers[invitations.INVITATION] = invitations.compose_invitation
        outbox.composers[invitations.RESET] = invitations.compose_reset
        leaving.on_handover.append(handover.hand_over)
        duties.register(handover.finish_handovers, every=timedelta(seconds=5))
