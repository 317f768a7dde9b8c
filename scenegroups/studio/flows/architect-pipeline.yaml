processDefId: architect-pipeline
name: Build a process, stage by stage
description: For a large process, where the architect wants to check the requirements and the design.
classification: architect
roundType: first
workMode: architect
variables:
  properties:
    requirements: {type: string, format: textarea, title: Requirements}
    plan: {type: string, format: textarea, title: Design}
activities:
  - {<<: *start, config: {outputs: {keep: true}}}
  - *begin
  - *understandGroup
  - <<: *question
    activityId: checkRequirements
    name: Check the requirements
    config: {assignee: {requester: true}, form: {edit: [requirements, keep], hide: *internal}}
  - *designGroup
  - <<: *question
    activityId: checkDesign
    name: Check the design
    config: {assignee: {requester: true}, form: {edit: [plan, keep], hide: *internal}}
  - *generateGroup
  - *qualityGroup
  - <<: *group
    activityId: integrate
    name: Integrate
    sceneGroupId: SG-INTEGRATE
    config: {sceneGroupContextInjection: {requirements: requirements, document: document, wire: false}}
  - *stopped
  - *end
transitions:
  - {sourceId: start, targetId: open}
  - {sourceId: open, targetId: end, <<: *failed}
  - {sourceId: open, targetId: understand, default: true}
  - {sourceId: understand, targetId: checkRequirements}
  - {sourceId: checkRequirements, targetId: design, condition: "default(keep, false)"}
  - {sourceId: checkRequirements, targetId: stopped, default: true}
  - {sourceId: design, targetId: checkDesign}
  - {sourceId: checkDesign, targetId: generate, condition: "default(keep, false)"}
  - {sourceId: checkDesign, targetId: stopped, default: true}
  - {sourceId: generate, targetId: quality}
  - {sourceId: quality, targetId: integrate}
  - {sourceId: integrate, targetId: end}
  - {sourceId: understand, targetId: stopped, trigger: error}
  - {sourceId: design, targetId: stopped, trigger: error}
  - {sourceId: generate, targetId: stopped, trigger: error}
  - {sourceId: quality, targetId: stopped, trigger: error}
  - {sourceId: integrate, targetId: stopped, trigger: error}
  - {sourceId: stopped, targetId: end}
