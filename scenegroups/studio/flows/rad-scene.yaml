processDefId: rad-scene
name: Build a form
description: Makes a new draft form, with no steps yet, from a description.
classification: architect
roundType: first
workMode: architect
activities: [*start, *begin, *form, *quality, *integrate, *end]
transitions:
  - {sourceId: start, targetId: open}
  - {sourceId: open, targetId: end, <<: *failed}
  - {sourceId: open, targetId: form, default: true}
  - {sourceId: form, targetId: end, <<: *failed}
  - {sourceId: form, targetId: quality, default: true}
  - {sourceId: quality, targetId: integrate}
  - {sourceId: integrate, targetId: end}
