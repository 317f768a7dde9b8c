from datetime import timedelta

from django.apps import AppConfig


class MailConfig(AppConfig):
    name = "humantasks.mail"

    def ready(self) -> None:
        from bpm.runtime import writer
        from bpm.runtime.jobs import duties, running
        from humantasks.mail import composing, news, outbox, readers

        writer.before_commit.append(news.add_job)
        running.handlers[news.JOB_KIND] = readers.HANDLER
        outbox.composers.update(dict.fromkeys(news.News, composing.compose))
        duties.register(outbox.deliver_due, every=timedelta(seconds=2))
