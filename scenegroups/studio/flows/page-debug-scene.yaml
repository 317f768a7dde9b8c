processDefId: page-debug-scene
name: Find out why it is stuck
description: Explains why a request does not move, or why a draft or its form fails, and proposes the mend.
classification: architect,business
roundType: multi
workMode: business
activities:
  - *start
  - {<<: *skill, activityId: diagnose, name: Look at the request, skillId: studio.diagnose, config: {inputs: {message: message}}}
  - *open
  - <<: *skill
    activityId: check
    name: Look at the draft
    skillId: studio.check
    config: {inputs: {document: document}, outputs: {notes: "'' if len(faults) == 0 else 'What was found:\\n' + join(faults, '\\n')"}}
  - *quality
  - *integrate
  - {<<: *script, activityId: unmended, name: Say that nothing was mended, config: {assign: {notes: "''"}}}
  - *end
transitions:
  - {sourceId: start, targetId: open, condition: "draft != '' and not contains(message, '/requests/')"}
  - {sourceId: start, targetId: diagnose, default: true}
  - {sourceId: diagnose, targetId: end}
  - {sourceId: open, targetId: end, <<: *failed}
  - {sourceId: open, targetId: check, default: true}
  - {sourceId: check, targetId: quality, <<: *failed}
  - {sourceId: check, targetId: end, default: true}
  - {sourceId: quality, targetId: unmended, <<: *failed}
  - {sourceId: quality, targetId: integrate, default: true}
  - {sourceId: unmended, targetId: end}
  - {sourceId: integrate, targetId: end}
