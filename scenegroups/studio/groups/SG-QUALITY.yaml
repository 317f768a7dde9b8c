sceneGroupId: SG-QUALITY
name: Quality
description: After validation and repair, two agents review the process and a third weighs their remarks.
humanPolicy: AUTO_HANDLE
activities:
  - *start
  - {<<: *quality, splitMode: AND_SPLIT}
  - activityId: coverage
    name: Compare it with the requirements
    activityType: LLM_AGENT
    config:
      prompt: List briefly the requirements that this process does not meet.
      inputs: &reviewed {requirements: requirements, document: document}
  - activityId: controls
    name: Look for gaps in its controls
    activityType: LLM_AGENT
    config: {prompt: List briefly the ways in which a request could avoid an approval., inputs: *reviewed}
  - activityId: coordinate
    name: Weigh the remarks
    activityType: LLM_AGENT
    joinMode: AND_JOIN
    config:
      prompt: Tell the author, in three sentences at most, which of these remarks hold.
      inputs: {<<: *reviewed, coverage: steps.coverage.result, controls: steps.controls.result}
      outputs: {notes: output.result}
  - activityId: end
    activityType: END
    config:
      taskSummary: "{{ reply }}"
      outputs: &made {document: document, faults: faults, notes: notes}
      phaseDeliverables: *made
transitions:
  - {sourceId: start, targetId: quality}
  - {sourceId: quality, targetId: coverage}
  - {sourceId: quality, targetId: controls}
  - {sourceId: coverage, targetId: coordinate}
  - {sourceId: controls, targetId: coordinate}
  - {sourceId: coordinate, targetId: end}
