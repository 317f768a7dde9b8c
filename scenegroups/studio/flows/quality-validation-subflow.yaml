processDefId: quality-validation-subflow
name: Check and repair
description: Validates a draft and tries it out. A model gets three rounds to mend its faults.
classification: all
roundType: multi
workMode: architect
activities:
  - *start
  - {<<: *open, config: {<<: *opening, outputs: {repairs: 0}}}
  - {<<: *skill, activityId: check, name: Validate and try it, skillId: studio.check, config: {inputs: {document: document}}}
  - <<: *agent
    activityId: repair
    name: Repair it
    config:
      prompt: Mend these faults, and change nothing else. Answer with the whole definition.
      inputs: {faults: faults, document: document, company: company}
      outputSchema: *definition
      outputs: {document: output.result}
      maxRetry: 1
  - {<<: *script, activityId: count, name: Count the round, config: {assign: {repairs: repairs + 1}, maxRetry: 100}}
  - *endOfPart
transitions:
  - {sourceId: start, targetId: open}
  - {sourceId: open, targetId: end, <<: *failed}
  - {sourceId: open, targetId: check, default: true}
  - {sourceId: check, targetId: repair, condition: "default(output.mendable, false) and repairs < 3"}
  - {sourceId: check, targetId: end, default: true}
  - {sourceId: repair, targetId: count}
  - {sourceId: repair, targetId: end, trigger: error}
  - {sourceId: count, targetId: check, transitionType: BACKWARD}
