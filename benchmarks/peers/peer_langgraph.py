"""LangGraph with its PostgreSQL checkpointer and durability="sync"."""

import operator
import os
import uuid
from typing import Annotated, TypedDict

os.environ.update(LANGSMITH_TRACING="false", LANGCHAIN_TRACING_V2="false")

from harness import BRANCHES, STEPS, bench
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt


class State(TypedDict):
    n: Annotated[int, operator.add]
    approved: bool


def add_one(state):
    return {"n": 1}


def human(state):
    return {"approved": interrupt("decide")}


def build_graph(workload):
    graph = StateGraph(State)
    if workload == "straight":
        graph.add_sequence([(f"s{i}", add_one) for i in range(STEPS)])
        graph.add_edge(START, "s0")
    elif workload == "approval":
        graph.add_sequence([("s0", add_one), ("first", human)])
        graph.add_sequence([("second", human), ("last", add_one)])
        graph.add_edge(START, "s0")
        graph.add_conditional_edges("first", lambda s: "second" if s["approved"] else END)
    else:
        names = [f"b{i}" for i in range(BRANCHES[workload])]
        for name in names:
            graph.add_node(name, add_one).add_edge(START, name)
        graph.add_node("join", lambda state: {}).add_edge(names, "join")
    return graph


def main(run):
    with PostgresSaver.from_conn_string(run.url) as saver:
        saver.setup()
        graph = build_graph(run.workload).compile(checkpointer=saver)

        def invoke(thread, value):
            return graph.invoke(value, {"configurable": {"thread_id": thread}}, durability="sync")

        def start():
            thread = uuid.uuid4().hex
            assert "__interrupt__" in invoke(thread, {"n": 0})
            return thread

        def complete(thread, stage):
            assert invoke(thread, Command(resume=True))["n"] == stage

        def whole():
            assert invoke(uuid.uuid4().hex, {"n": 0})["n"] == BRANCHES.get(run.workload, STEPS)

        if run.workload == "approval":
            run.measure_approval(start, complete)
        else:
            run.measure(whole)


if __name__ == "__main__":
    with bench("langgraph", "langgraph") as run:
        main(run)
