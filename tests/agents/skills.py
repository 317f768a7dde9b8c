from bpm.skills import skill
from tests.flows import activity, flow

paid = []


@skill("agent_pay")
def pay(to: str, amount: int) -> dict:
    """Pay someone."""
    paid.append((to, amount))
    return {"receipt": f"R-{len(paid)}"}


@skill("agent_read")
def read(page: int) -> dict:
    """Read a page of the ledger."""
    return {"text": f"page {page} " + "word " * 150 + f"end of {page}"}


def agent(**fields):
    return activity("LLM_AGENT", **{"prompt": "Do it.", "retryDelay": "PT1S"} | fields)


def alone(**fields):
    return flow("start>ask>end", ask=agent(**fields))
