"""Saying something to the studio, and stopping it. Call these inside the tenant's scope."""

from uuid import UUID, uuid5

from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from bpm.definitions import exchange, versions
from bpm.definitions.models import Process
from bpm.kernel.errors import Conflict, Invalid
from bpm.kernel.values import Json
from bpm.kernel.vocabulary import Operation
from bpm.llm import endpoints
from bpm.llm.errors import ModelError
from bpm.tenants.directory import Caller
from humantasks import services
from humantasks.attachments.services import for_form
from scenegroups.chat.answers import Answer, answers_to
from scenegroups.chat.models import Conversation, Mode, Turn

MAX_TURNS = 50
TITLE_LENGTH = 80
FIRST_FLOWS = {
    Mode.WORK: "intent-dispatch",
    Mode.BUILD: "intent-dispatch",
    Mode.DESIGN: "deep-design-scene",
}


def conversations_of(caller: Caller) -> QuerySet[Conversation]:
    """An admin too has only their own."""
    mine = Conversation.objects.filter(owner=caller.username, mode__in=modes_for(caller))
    return mine.order_by("-last_said_at")


def modes_for(caller: Caller) -> list[Mode]:
    return list(Mode) if caller.person.is_admin else [Mode.WORK]


def is_installed(caller: Caller, mode: Mode) -> bool:
    return FIRST_FLOWS[mode] in versions.current_ids(caller.directory)


def model_trouble(caller: Caller) -> str:
    """Why no model can be called, if none can."""
    try:
        endpoints.resolve(caller.tenant_id)
    except ModelError as error:
        return str(error)
    return ""


def say(
    caller: Caller,
    conversation: Conversation,
    message: str,
    *,
    key: UUID,
    file: str = "",
    draft: str = "",
) -> Turn:
    """A new conversation is saved with its first turn. The same form sent twice makes one turn."""
    mode = Mode(conversation.mode)
    draft = draft or _carried_on(caller, conversation)
    given = {"message": message, "mode": mode.value, "file": file, "draft": draft}
    variables = {name: value for name, value in given.items() if value}
    file_name, before = _name_of(caller, file) if file else "", document_of_draft(draft)
    once = f"chat/{uuid5(key, repr(variables))}"
    started = services.start(caller, FIRST_FLOWS[mode], variables, idempotency_key=once)
    with transaction.atomic():
        conversation.title = conversation.title or Truncator(message).chars(TITLE_LENGTH)
        conversation.save()
        said = {"message": message, "file_name": file_name, "draft": draft, "before": before}
        turn, is_new = Turn.objects.get_or_create(
            {"conversation": conversation, **said}, instance_id=started.head.id
        )
        transaction.set_rollback(not is_new)
    return turn


def stop(caller: Caller, answer: Answer) -> None:
    """A called flow ends with its caller, but one that was handed over to is on its own."""
    stopping = {"operation": Operation.TERMINATE, "comment": _("Stopped in the chat.")}
    for flow in answer.running:
        if not ((call := flow.head.state.called_by) and call.awaited):
            services.operate_on_instance(caller, flow.id, stopping)


def document_of_draft(draft: str) -> Json:
    process = Process.objects.filter(process_def_id=draft).first() if draft else None
    return exchange.document_of(process, exchange.DRAFT) if process else None


def _carried_on(caller: Caller, conversation: Conversation) -> str:
    """The draft that the conversation has got to. Refuses if it can take no message now."""
    turns = Turn.objects.filter(conversation=conversation.pk).defer("before")
    if turns.count() >= MAX_TURNS:
        raise Conflict(_("This conversation is full. Start a new one."))
    if not (last := turns.last()):
        return ""
    [answer] = answers_to(caller, [last])
    if answer.running:
        raise Conflict(_("Your last message is still being answered. Wait for it, or stop it."))
    return answer.draft or last.draft


def _name_of(caller: Caller, file: str) -> str:
    if not (attachment := for_form(caller, [file], held=()).get(file)):
        raise Invalid("This is not a file that you uploaded. Attach it again.")
    return attachment.name
