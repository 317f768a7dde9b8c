processDefId: business-pipeline
name: Build a process, with roles and reminders
description: For someone who wants it complete, with new roles and notices, after one confirmation.
classification: business
roundType: first
workMode: business
variables:
  properties:
    requirements: {type: string, format: textarea, title: Requirements}
    plan: {type: string, format: textarea, title: Design}
activities:
  - {<<: *start, config: {outputs: {keep: true}}}
  - *begin
  - *understandGroup
  - *designGroup
  - *generateGroup
  - *qualityGroup
  - *compare
  - <<: *question
    activityId: confirm
    name: Is this what you meant?
    config: {assignee: {requester: true}, form: {edit: [keep], hide: *internal}}
  - <<: *group
    activityId: integrate
    name: Integrate
    sceneGroupId: SG-INTEGRATE
    config: {sceneGroupContextInjection: {requirements: requirements, document: document, wire: true}}
  - *stopped
  - *end
transitions:
  - {sourceId: start, targetId: open}
  - {sourceId: open, targetId: end, <<: *failed}
  - {sourceId: open, targetId: understand, default: true}
  - {sourceId: understand, targetId: design}
  - {sourceId: design, targetId: generate}
  - {sourceId: generate, targetId: quality}
  - {sourceId: quality, targetId: compare}
  - {sourceId: compare, targetId: confirm}
  - {sourceId: confirm, targetId: integrate, condition: "default(keep, false)"}
  - {sourceId: confirm, targetId: stopped, default: true}
  - {sourceId: integrate, targetId: end}
  - {sourceId: understand, targetId: stopped, trigger: error}
  - {sourceId: design, targetId: stopped, trigger: error}
  - {sourceId: generate, targetId: stopped, trigger: error}
  - {sourceId: quality, targetId: stopped, trigger: error}
  - {sourceId: integrate, targetId: stopped, trigger: error}
  - {sourceId: stopped, targetId: end}
