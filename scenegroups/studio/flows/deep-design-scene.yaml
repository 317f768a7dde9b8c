processDefId: deep-design-scene
name: Refine a draft
description: Changes an existing draft over several rounds, and shows each change first.
classification: architect
roundType: multi
workMode: architect
activities:
  - *start
  - *open
  - *write
  - *quality
  - {<<: *compare, config: {inputs: {document: document, draft: draft}, outputs: {keep: true, message: "''"}}}
  - <<: *question
    activityId: review
    name: Keep these changes? Say what to change next, if anything
    config: {assignee: {requester: true}, form: {edit: [keep, message], hide: *internal}}
  - *save
  - <<: *begin
    activityId: drop
    name: Drop the changes
    config: {inputs: {draft: draft}, outputs: {reply: "'The last change was dropped.'"}}
  - {activityId: more, name: Anything else?, activityType: TASK, config: {maxRetry: 20}}
  - *end
transitions:
  - {sourceId: start, targetId: open}
  - {sourceId: open, targetId: end, <<: *failed}
  - {sourceId: open, targetId: write, default: true}
  - {sourceId: write, targetId: end, <<: *failed}
  - {sourceId: write, targetId: quality, default: true}
  - {sourceId: quality, targetId: compare}
  - {sourceId: compare, targetId: review}
  - {sourceId: review, targetId: save, condition: "default(keep, false)"}
  - {sourceId: review, targetId: drop, default: true}
  - {sourceId: save, targetId: more}
  - {sourceId: drop, targetId: more}
  - {sourceId: more, targetId: write, condition: "trim(default(message, '')) != ''", transitionType: BACKWARD}
  - {sourceId: more, targetId: end, default: true}
