sceneGroupId: SG-UNDERSTAND
name: Understand
description: A routing agent turns away what is no process. The rest becomes requirements.
humanPolicy: AUTO_HANDLE
variables:
  properties:
    requirements: {type: string, default: ""}
activities:
  - *start
  - activityId: route
    name: Is it a process?
    activityType: LLM_AGENT
    config: {prompt: Choose the way by whether the message describes work that people pass on., inputs: {message: message}}
  - {activityId: process, name: It describes a process, activityType: SUBPROCESS, config: {processDefId: understand-subflow}}
  - activityId: other
    name: It is about something else
    activityType: END
    config: {taskStatus: failed, taskSummary: Describe who asks for what and who decides.}
  - {activityId: failed, activityType: END, config: {taskStatus: failed, taskSummary: "{{ reply }}"}}
  - activityId: end
    activityType: END
    config: {taskSummary: "{{ requirements }}", outputs: &made {requirements: requirements}, phaseDeliverables: *made}
transitions:
  - {sourceId: start, targetId: route}
  - {sourceId: route, targetId: process}
  - {sourceId: route, targetId: other}
  - {sourceId: process, targetId: failed, <<: *failed}
  - {sourceId: process, targetId: end, default: true}
