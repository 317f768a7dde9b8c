"""SpiffWorkflow: --store memory, or postgres (its JSON saved at each wait and at the end)."""

import psycopg
from harness import BRANCHES, STEPS, bench
from SpiffWorkflow import TaskState
from SpiffWorkflow.bpmn import BpmnWorkflow
from SpiffWorkflow.bpmn.parser import BpmnParser
from SpiffWorkflow.bpmn.serializer import BpmnWorkflowSerializer


def build_spec(workload):
    if workload == "straight":
        kinds = {f"s{i}": "scriptTask" for i in range(STEPS)}
        edges = list(zip(["start", *kinds], [*kinds, "end"], strict=False))
    elif workload == "approval":
        kinds = {
            "s0": "scriptTask",
            "first": "userTask",
            "gate": "exclusiveGateway",
            "second": "userTask",
            "last": "scriptTask",
        }
        edges = [*zip(["start", *kinds], [*kinds, "end"], strict=False), ("gate", "end")]
    else:
        kinds = {f"b{i}": "scriptTask" for i in range(BRANCHES[workload])}
        edges = [
            ("start", "split"),
            *(("split", b) for b in kinds),
            *((b, "join") for b in kinds),
            ("join", "end"),
        ]
        kinds.update(split="parallelGateway", join="parallelGateway")
    conditions = {("gate", "second"): "approved", ("gate", "end"): "not approved"}
    xml = ""
    for name, kind in dict(start="startEvent", **kinds, end="endEvent").items():
        body = "".join(f"<incoming>{a}_{b}</incoming>" for a, b in edges if b == name)
        body += "".join(f"<outgoing>{a}_{b}</outgoing>" for a, b in edges if a == name)
        body += "<script>n = n + 1</script>" if kind == "scriptTask" else ""
        xml += f'<{kind} id="{name}">{body}</{kind}>'
    for a, b in edges:
        test = conditions.get((a, b))
        body = f"<conditionExpression>{test}</conditionExpression>" if test else ""
        xml += f'<sequenceFlow id="{a}_{b}" sourceRef="{a}" targetRef="{b}">{body}</sequenceFlow>'
    parser = BpmnParser()
    parser.add_bpmn_str(
        '<definitions xmlns="http://www.omg.org/spec/BPMN/20100524/MODEL">'
        f'<process id="p" isExecutable="true">{xml}</process></definitions>'
    )
    return parser.get_spec("p")


def main(run):
    durable = run.uses_postgres = run.args.store == "postgres"
    run.result["peer"] += f" ({run.args.store})"
    spec, serializer = build_spec(run.workload), BpmnWorkflowSerializer()
    db = psycopg.connect(run.url, autocommit=True)
    db.execute("CREATE TABLE instance (id bigserial PRIMARY KEY, state text NOT NULL)")

    def start():
        workflow = BpmnWorkflow(spec)
        workflow.get_next_task(state=TaskState.READY).set_data(n=0)
        workflow.do_engine_steps()
        if run.workload != "approval":
            # Each parallel branch has its own copy of n, so a fan-out ends with 1.
            assert workflow.is_completed()
            assert workflow.data["n"] == (STEPS if run.workload == "straight" else 1)
        if not durable:
            return workflow
        state = serializer.serialize_json(workflow)
        run.result["state_kb"] = len(state) / 1024
        return db.execute(
            "INSERT INTO instance (state) VALUES (%s) RETURNING id", [state]
        ).fetchone()[0]

    def decide(workflow, stage):
        task = workflow.get_next_task(state=TaskState.READY, manual=True)
        task.set_data(approved=True)
        task.run()
        workflow.do_engine_steps()
        assert stage == 1 or (workflow.is_completed() and workflow.data["n"] == 2)

    def load_decide_save(pk, stage):
        with db.transaction():
            row = db.execute("SELECT state FROM instance WHERE id = %s FOR UPDATE", [pk]).fetchone()
            workflow = serializer.deserialize_json(row[0])
            decide(workflow, stage)
            db.execute(
                "UPDATE instance SET state = %s WHERE id = %s",
                [serializer.serialize_json(workflow), pk],
            )

    if run.workload == "approval":
        run.measure_approval(start, load_decide_save if durable else decide)
    else:
        run.measure(start)


if __name__ == "__main__":
    with bench("SpiffWorkflow", "SpiffWorkflow", flags=[("--store", "postgres")]) as run:
        main(run)
