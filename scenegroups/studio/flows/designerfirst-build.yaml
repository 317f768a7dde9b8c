processDefId: designerfirst-build
name: Build from a drawn process
description: Gives the steps of an existing draft the form that they need.
classification: architect
roundType: first
workMode: architect
activities:
  - *start
  - *open
  - <<: *script
    activityId: nothing
    name: Ask for the process
    config: {assign: {reply: "'Choose the draft that you drew, or attach its file.'", faults: "[reply]"}}
  - *form
  - *quality
  - *integrate
  - *end
transitions:
  - {sourceId: start, targetId: open}
  - {sourceId: open, targetId: end, <<: *failed}
  - {sourceId: open, targetId: nothing, condition: len(document) == 0}
  - {sourceId: open, targetId: form, default: true}
  - {sourceId: nothing, targetId: end}
  - {sourceId: form, targetId: end, <<: *failed}
  - {sourceId: form, targetId: quality, default: true}
  - {sourceId: quality, targetId: integrate}
  - {sourceId: integrate, targetId: end}
