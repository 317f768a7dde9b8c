"""Filling a knowledge base, and searching the one that holds prior art."""

from django.utils.translation import gettext as _

from bpm.kernel.errors import Invalid
from bpm.kernel.values import Variables
from bpm.knowledge import services
from humantasks.seen import SeenInstance
from scenegroups.studio.skills.acting import attached, lines, step
from scenegroups.studio.skills.drafting import builder

PRIOR_ART = "patents"
"""Any member may ask for a review, so no input chooses the knowledge base."""
PASSAGES = 8


@step("add_documents")
def add_documents(request: SeenInstance, name: str, files: list[str | None]) -> Variables:
    """A file that cannot be read is named, and the others are added. Nothing is replaced."""
    caller = builder(request)
    if not any(files):
        raise Invalid(_("Attach the documents that it should hold."))
    base = services.create_base(caller.tenant_id, name)
    told, faults = [], []
    for file in filter(None, files):
        title, content = attached(request, file)
        if base.documents.filter(name=title).exists():
            faults.append(_("“%s” is there already, and was not replaced.") % title)
            continue
        try:
            services.add_document(base, title, content)
            told.append(_("“%(file)s” was added to “%(base)s”.") % {"file": title, "base": base})
        except Invalid as refusal:
            faults.append(str(refusal))
    return {"reply": lines(*told, *faults), "faults": faults}


@step("prior_art")
def prior_art(request: SeenInstance, claim: str) -> Variables:
    base = services.base_named(request.caller.tenant_id, PRIOR_ART)
    hits = services.search(base, claim[: services.MAX_QUERY], PASSAGES).hits
    if not hits:
        message = _("Nothing in “%(base)s” is like this, so there is no prior art to cite.")
        raise Invalid(message, base=base)
    return {"passages": [{"source": hit.source, "text": hit.text} for hit in hits]}
