sceneGroupId: SG-INTEGRATE
name: Integrate
description: Saves the draft. Unless told to wire roles and notices, a routing agent decides whether to.
humanPolicy: AUTO_HANDLE
activities:
  - *start
  - activityId: route
    name: Does it need roles and notices?
    activityType: LLM_AGENT
    config:
      prompt: Choose the way by whether the requirements call for reminders, notices or new roles.
      inputs: {requirements: requirements}
      maxRetry: 1
  - {<<: *integrate, activityId: plain, name: Save it as it is}
  - {activityId: wired, name: Add roles and notices, activityType: SUBPROCESS, config: {processDefId: business-integrate-subflow}}
  - activityId: end
    activityType: END
    config:
      taskSummary: "{{ reply }}"
      outputs: {reply: "trim(reply + '\\n' + notes)", draft: draft, faults: faults}
      phaseDeliverables: {draft: draft}
transitions:
  - {sourceId: start, targetId: wired, condition: wire}
  - {sourceId: start, targetId: route, default: true}
  - {sourceId: route, targetId: plain}
  - {sourceId: route, targetId: wired}
  - {sourceId: route, targetId: plain, trigger: error}
  - {sourceId: plain, targetId: end}
  - {sourceId: wired, targetId: end}
