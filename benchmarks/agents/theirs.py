"""LangGraph's tool loop. Reads a number of rounds from each line, and prints the seconds."""

import os
import sys
import time
import uuid

os.environ.update(LANGSMITH_TRACING="false", LANGCHAIN_TRACING_V2="false")

from langchain_openai import ChatOpenAI
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition


def add_one(n: int) -> dict:
    """Add one."""
    return {"n": n + 1}


model = ChatOpenAI(model="instant", api_key="none", streaming=True).bind_tools([add_one])
builder = StateGraph(MessagesState)
builder.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
builder.add_node("tools", ToolNode([add_one]))
builder.add_edge(START, "model").add_edge("tools", "model")
builder.add_conditional_edges("model", tools_condition)

with PostgresSaver.from_conn_string(os.environ["DATABASE_URL"]) as saver:
    saver.setup()
    graph = builder.compile(checkpointer=saver)
    for rounds in map(str.strip, sys.stdin):
        config = {"configurable": {"thread_id": uuid.uuid4().hex}, "recursion_limit": 1000}
        started = time.perf_counter()
        state = graph.invoke({"messages": [("user", rounds)]}, config, durability="sync")
        print(time.perf_counter() - started, flush=True)
        assert state["messages"][-1].content == f'{{"n": {rounds}}}'
