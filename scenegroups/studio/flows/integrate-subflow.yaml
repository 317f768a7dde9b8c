processDefId: integrate-subflow
name: Save a draft
description: Saves a new draft. A change to an existing one is shown first, and saved only if kept.
classification: architect
roundType: first
workMode: architect
activities:
  - *start
  - {<<: *open, config: {<<: *opening, outputs: {keep: false}}}
  - *compare
  - <<: *question
    activityId: review
    name: Keep these changes?
    config: {assignee: {requester: true}, form: {edit: [keep], hide: *internal}}
  - *save
  - {<<: *script, activityId: drop, name: Drop the changes, config: {assign: {reply: "'The draft was left as it was.'"}}}
  - *endOfPart
transitions:
  - {sourceId: start, targetId: open}
  - {sourceId: open, targetId: end, <<: *failed}
  - {sourceId: open, targetId: compare, condition: draft != ''}
  - {sourceId: open, targetId: save, default: true}
  - {sourceId: compare, targetId: review, condition: "default(output.changed, false)"}
  - {sourceId: compare, targetId: end, default: true}
  - {sourceId: review, targetId: save, condition: "default(keep, false)"}
  - {sourceId: review, targetId: drop, default: true}
  - {sourceId: save, targetId: end}
  - {sourceId: drop, targetId: end}
