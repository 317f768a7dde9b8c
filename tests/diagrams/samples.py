from tests.flows import (
    activity,
    approval,
    assign,
    back,
    edge,
    flow,
    gateway,
    graph,
    human,
    on_event,
    service,
    timer,
)


def countersign():
    return flow(
        "start>fill>boss>size",
        edge("size", "sign", "amount > 10000"),
        edge("size", "pay", default=True),
        "sign>pay>end",
        edge("sign", "fix", trigger="reject"),
        back("fix", "boss"),
        edge("boss", "fill", trigger="reject", transitionType="BACKWARD"),
        fill=human("ann")
        | {
            "swimLaneId": "staff",
            "name": "填写采购申请单并上传三家供应商的报价以及其他所有相关材料",
        },
        fix=human("ann") | {"swimLaneId": "staff", "name": "Correct the request"},
        boss=approval(assignee={"manager": 1})
        | {"swimLaneId": "managers", "name": "Manager approves"},
        size=gateway(splitMode="XOR_SPLIT") | {"name": "Large order?"},
        sign=approval("dan", "eve", "fay", signing={"quorum": 2}, timeout="P2D")
        | {"swimLaneId": "finance"},
        pay=service("https://erp.example/?key=hush") | {"swimLaneId": "finance"},
    ) | {
        "swimLanes": [
            {"swimLaneId": key, "name": key.title()} for key in ("staff", "managers", "finance")
        ]
    }


def nested():
    inner = graph("start2>wait>end2", start2=activity("START"), wait=timer("PT36H"))
    outer = graph(
        "start1>hook>ship>end1",
        on_event("hook", "refund"),
        "refund>end3",
        start1=activity("START"),
        hook=activity("AGENT_EVENT", eventName="cancelled"),
        ship=activity("SUBPROCESS", **inner),
        refund=assign(refund="amount"),
    )
    return flow("start>fulfil>end", fulfil=activity("SUBPROCESS", **outer))


def split(ways):
    steps = {f"check{n}": approval("bob") for n in range(ways)}
    paths = [f"fork>{name}>join" for name in steps]
    ends = {"fork": gateway(splitMode="AND_SPLIT"), "join": gateway(joinMode="AND_JOIN")}
    return flow("start>fork", *paths, "join>end", **ends, **steps)
